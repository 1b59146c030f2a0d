"""The running bot, put together: the same for `run` and `demo`."""

import asyncio
import logging
import signal
from collections.abc import Callable, Coroutine, Sequence
from contextlib import AsyncExitStack, suppress
from typing import Any

from bot.app.tasks import PeriodicTasks
from bot.app.wiring import Learning, build_context, load_extensions, load_formats
from bot.chat.client import Client
from bot.db.database import CLICK_TIMEOUT, Lease
from bot.db.schema import connect, open_database
from bot.errors import TinkertoeError
from bot.games.deadlines import Timekeeper
from bot.games.outages import Outages
from bot.games.receipts import Receipts
from bot.integrity.inspector import inspecting
from bot.players.servers import Shards
from bot.runtime.clock import SECOND, cancel_all
from bot.runtime.config import Settings
from bot.runtime.metrics import Metrics
from bot.runtime.worker_main import return_freed_weights
from bot.runtime.workers import Worker

log = logging.getLogger(__name__)

Work = Coroutine[Any, Any, object]


async def until_signal(serve: Callable[[AsyncExitStack], Work]) -> None:
    """Serves until SIGINT or SIGTERM, and then closes what `serve` has put on the stack."""
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    async with AsyncExitStack() as stack:
        await first_of([serve(stack), stop.wait()])
    log.info("Stopped")


async def first_of(work: Sequence[Work]) -> None:
    """Runs them all until one returns or raises, and then cancels the others."""
    tasks = [asyncio.create_task(coroutine) for coroutine in work]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        done.pop().result()
    finally:
        await cancel_all(tasks)


class Application:
    """The database, the workers and the client.

    `open` it, log `client` in, run `periodic.tasks()`, and `close` it. `stack` closes the rest.
    """

    def __init__(self, settings: Settings, stack: AsyncExitStack, if_served: str) -> None:
        """`if_served` is what to say if another process serves the same data and shards."""
        self._settings, self._stack, self._if_served = settings, stack, if_served
        self.claims: dict[int, Lease] = {}
        self.metrics = Metrics()

    async def open(self) -> None:
        """Checks and migrates the database, connects with a click's short timeout, and wires up."""
        settings, stack = self._settings, self._stack
        return_freed_weights()
        async with open_database(settings, check=True):
            pass
        database = await stack.enter_async_context(connect(settings, CLICK_TIMEOUT))
        self._database = database
        await self.claim(Shards(ids=settings.shard_ids or range(settings.shard_count or 1)))
        await stack.enter_async_context(inspecting(database, load_formats))
        learning = Learning(settings, database, stack)
        await learning.load()
        # Each that loads numba costs 70 MB or more, so there are few, and idle ones end.
        workers = {
            "searcher": Worker("searcher", timeout=180),  # it may have to compile the search
            "solver": learning.learner,  # one of its own would take 90 MB more
            "learner": learning.learner,
            "painter": Worker("painter", timeout=30, nice=5, idle=30),
            "packer": Worker("packer", timeout=3600, nice=10, idle=1),
        }
        self._workers = learning.trainer, *workers.values()
        move_time = round(settings.move_timeout * SECOND)
        context = build_context(database, learning.in_play, move_time, workers=workers)
        self._receipts, outages = Receipts(database), Outages(context.games)
        self.client = client = Client(
            load_extensions(), context, self._receipts, outages, self.metrics
        )
        timekeeper = Timekeeper(context.games, client.display, self._receipts, outages)
        self.periodic = PeriodicTasks(settings, client, timekeeper, learning)
        stack.push_async_callback(self.periodic.lease.release)

    async def claim(self, shards: Shards) -> None:
        """Takes the leases of these shards, so that no other process serves them."""
        wanted = sorted(set(shards.ids) - self.claims.keys())
        if wanted:
            lease = self._database.lease(*(f"shard-{shard}" for shard in wanted))
            self._stack.push_async_callback(lease.release)
            if not await lease.hold():
                raise TinkertoeError(self._if_served)
            self.claims |= dict.fromkeys(wanted, lease)

    async def close(self) -> None:
        await self.client.finish_in_hand(2.2)
        with suppress(TinkertoeError, TimeoutError):
            await asyncio.wait_for(self._receipts.save(), 0.4)
        for worker in self._workers:
            await worker.close()
