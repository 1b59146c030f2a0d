"""Keeping within Discord's limits on logins: 1,000 a day, and one in 5 s for each bucket."""

import asyncio
import hashlib
import json
from contextlib import suppress
from pathlib import Path

from bot.db.database import Writer
from bot.db.key_values import take_turn
from bot.errors import StorageUnavailableError
from bot.runtime.clock import SECOND, wall_clock
from bot.runtime.disk import create, write_whole

SPACING = 6000
FREE_FAILURES = 3
FIRST_WAIT, LONGEST_WAIT = 5.0, 900.0


class CrashCount:
    """Runs in a row that ended before doing any good. A file, as the database may be the cause."""

    def __init__(self, file: Path, token: str) -> None:
        self._file = file
        self._token = hashlib.sha256(token.encode()).hexdigest()[:8]
        self._pending = False

    def begin(self, now: int) -> float:
        """Counts this run as failed until `clear` is called. Returns the seconds to wait first."""
        failures, wait = 0, 0.0
        with suppress(OSError, ValueError, TypeError):
            token, count, last = json.loads(self._file.read_text())
            failures = int(count) if token == self._token else 0
            if failures >= FREE_FAILURES:
                due = min(FIRST_WAIT * 2 ** min(failures - FREE_FAILURES, 20), LONGEST_WAIT)
                wait = max(0, due - max(0, now - last) / SECOND)
        with suppress(OSError):
            create(self._file, self._file.parent)
            write_whole(self._file, json.dumps([self._token, failures + 1, now]).encode())
        self._pending = True
        return wait

    def clear(self) -> None:
        if self._pending:
            self._pending = False
            with suppress(OSError):
                self._file.unlink()


def budget_wait(total: int, remaining: int, reset_after: int, shards: int) -> float:
    """Once half of the day's logins are gone, the rest are spread over what is left of the day."""
    if 2 * remaining > total:
        return 0
    return reset_after / SECOND * min(1, shards / (remaining + 1))


async def wait_for_turn(database: Writer, bucket: int) -> None:
    """The turns are kept in the database, so they hold over every process of the bot."""
    try:
        while not await take_turn(database, f"login {bucket}", wall_clock(), SPACING):
            await asyncio.sleep(0.25)
    except StorageUnavailableError:
        await asyncio.sleep(SPACING / SECOND)
