"""When a running bot inspects its database: at its start, and after any unexpected fault."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from bot.db.database import Writer
from bot.errors import StorageUnavailableError
from bot.integrity.inspection import Formats, set_aside_damage
from bot.runtime.clock import cancel_all, repeat, wall_clock
from bot.runtime.workers import WorkerError

# Seconds. A database too large for this is looked through whole only when something fails.
LOOK_AT_START = 3
# A fault with another cause may keep coming, so it rests this many times as long as it looked.
REST = 20


class FaultWatcher(logging.Handler):
    """Reads the log, where every unexpected fault ends, whichever click or job met it."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.saw_fault = False

    def emit(self, record: logging.LogRecord) -> None:
        in_a_worker = any(isinstance(argument, WorkerError) for argument in record.args or ())
        if record.exc_info or in_a_worker:
            self.saw_fault = True


@asynccontextmanager
async def inspecting(database: Writer, formats: Callable[[], Formats]) -> AsyncIterator[None]:
    """Sets aside the damage that there is, and any that shows itself while the block runs."""
    watcher = FaultWatcher()

    async def look_after_a_fault() -> None:
        if not watcher.saw_fault:
            return
        watcher.saw_fault = False
        began = time.monotonic()
        try:
            found = await set_aside_damage(database, formats(), wall_clock())
        except StorageUnavailableError:
            watcher.saw_fault = True
            raise
        if not found:
            await asyncio.sleep(REST * (time.monotonic() - began))

    with suppress(TimeoutError):
        async with asyncio.timeout(LOOK_AT_START):
            await set_aside_damage(database, formats(), wall_clock())
    logging.getLogger().addHandler(watcher)
    task = asyncio.create_task(repeat("Looking for damaged rows", look_after_a_fault, 0.2))
    try:
        yield
    finally:
        logging.getLogger().removeHandler(watcher)
        await cancel_all([task])
