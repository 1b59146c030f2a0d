"""`tinkertoe run`: logging in, the periodic tasks, and stopping cleanly."""

import asyncio
import logging
import signal
import time
from collections.abc import Coroutine, Sequence
from contextlib import AsyncExitStack, suppress
from typing import Any

import discord

from bot.chat.client import Client
from bot.chat.display import Display
from bot.chat.faults import DISCORD_FAULTS
from bot.chat.features import FEATURES
from bot.chat.logins import CrashCount, budget_wait
from bot.chat.registration import invite_link
from bot.errors import StorageUnavailableError, TinkertoeError, UsageError
from bot.runtime.clock import SECOND, wall_clock
from bot.runtime.config import Settings
from bot.runtime.metrics import Metrics, endpoint
from bot.runtime.periodic import repeat
from bot.runtime.workers import Worker
from bot.services.outages import Outages
from bot.services.sightings import Sightings
from bot.storage.clocks import Shards
from bot.storage.connecting import connect
from bot.storage.database import CLICK_PATIENCE, Database, Lease
from bot.storage.schema import open_database
from bot.wiring.housekeeping import Housekeeping
from bot.wiring.learning import Learning
from bot.wiring.services import build_services
from bot.wiring.upkeep import Upkeep

log = logging.getLogger(__name__)

REJECTED = (
    "Discord rejected DISCORD_TOKEN. "
    "Reset the token on the developer portal's Bot page, and copy it again."
)
AUTHENTICATION_FAILED = 4004
HEALTHY_AFTER = 60.0


async def serve(settings: Settings) -> None:
    """Serves until SIGINT or SIGTERM."""
    logging.getLogger("discord.client").addFilter(lambda record: "voice" not in record.msg)
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    async with AsyncExitStack() as stack:
        await _first_of([Server(settings, stack).run(), stop.wait()])
    log.info("Stopped")


async def _first_of(work: Sequence[Coroutine[Any, Any, object]]) -> None:
    tasks = [asyncio.create_task(coroutine) for coroutine in work]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        done.pop().result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks, timeout=0.5)


class Server:
    """Whatever `run` opens is closed by `stack`, in the reverse order."""

    def __init__(self, settings: Settings, stack: AsyncExitStack) -> None:
        self._settings = settings
        self._stack = stack
        self._claims: list[Lease] = []
        self._claimed: set[int] = set()
        self._metrics = Metrics()
        self._logging_in = False
        self._started = time.monotonic()
        first_shard = (settings.shard_ids or [0])[0]
        self._crashes = CrashCount(
            settings.data_dir / "locks" / f"crashes-{first_shard}.json", settings.token
        )

    async def run(self) -> None:
        settings, stack = self._settings, self._stack
        async with open_database(settings, check=True):
            pass
        database = await stack.enter_async_context(connect(settings, CLICK_PATIENCE))
        await self._claim(database, settings.shard_ids or range(settings.shard_count or 1))
        learning = Learning(settings, database, stack)
        await learning.load()
        self._wire(database, learning)
        if settings.metrics_port:
            await stack.enter_async_context(
                endpoint(settings.metrics_port, self._metrics, self._housekeeping.gauges)
            )
        stack.push_async_callback(self._shut_down)
        await _first_of([self._talk_to_discord(), self._keep_claims()])

    def _wire(self, database: Database, learning: Learning) -> None:
        settings = self._settings
        solver = Worker("solver", timeout=60, nice=5)
        painter = Worker("painter", timeout=30, nice=5)
        packer = Worker("packer", timeout=120, nice=10)
        services = build_services(
            database,
            learning.in_play,
            round(settings.move_timeout * SECOND),
            search=learning.search,
            solve=solver,
            paint=painter,
            pack=packer,
            measure=learning.measure,
        )
        sightings, outages = Sightings(database.brief), Outages(services.games)
        display = Display(lambda key: self._client.get_partial_messageable(key), sightings)

        async def claim(shards: Shards) -> None:
            await self._claim(database, shards.ids)

        client = Client(FEATURES, services, display, outages, self._metrics, claim)
        client.shard_count = settings.shard_count  # type: ignore[assignment]
        client.shard_ids = list(settings.shard_ids) if settings.shard_ids else None
        workers = *learning.workers, solver, painter, packer
        self._client: Client = client
        self._learning = learning
        self._upkeep = Upkeep(client, display, sightings, outages, learning.background, workers)
        self._housekeeping = Housekeeping(settings, client, learning.background)

    async def _claim(self, database: Database, shards: Sequence[int]) -> None:
        if not (wanted := sorted(set(shards) - self._claimed)):
            return
        lease = database.lease(*(f"shard-{shard}" for shard in wanted))
        self._stack.push_async_callback(lease.release)
        if not await lease.hold():
            raise TinkertoeError(
                "another `tinkertoe run` is already serving this data on these shards. "
                "Stop it first, or give each process its own SHARD_IDS."
            )
        self._claims.append(lease)
        self._claimed.update(wanted)

    async def _keep_claims(self) -> None:
        while True:
            await asyncio.sleep(1)
            for lease in self._claims:
                with suppress(StorageUnavailableError):
                    if not await lease.hold():
                        raise TinkertoeError("another `tinkertoe run` has taken over these shards")

    async def _talk_to_discord(self) -> None:
        client = self._client
        try:
            await self._log_in()
            print(f"Add the bot to a server: {invite_link(client)}", flush=True)
            good_run = repeat("Noting a good run", self._note_good_run, 0.1)
            tasks = *self._upkeep.tasks(), *self._learning.tasks(), *self._housekeeping.tasks()
            await _first_of([client.connect(), good_run, *tasks])
        except discord.LoginFailure:
            raise UsageError(REJECTED) from None
        except discord.ConnectionClosed as error:
            if error.code == AUTHENTICATION_FAILED:
                raise UsageError(REJECTED) from None
            raise TinkertoeError(f"Discord closed the connection with code {error.code}") from None
        except (*DISCORD_FAULTS, discord.GatewayNotFound) as error:
            raise TinkertoeError(f"cannot reach Discord: {error}") from None

    async def _log_in(self) -> None:
        client, settings = self._client, self._settings
        await _pause(self._crashes.begin(wall_clock()), "the last runs ended early")
        self._logging_in = True
        await client.login(settings.token)
        limits = await client.fetch_session_start_limits()
        client.login_concurrency = limits.max_concurrency
        wait = budget_wait(limits.total, limits.remaining, limits.reset_after, len(self._claimed))
        await _pause(wait, f"only {limits.remaining} of today's logins are left")
        self._started = time.monotonic()

    async def _note_good_run(self) -> None:
        served = self._metrics.outcomes.total()
        if served or time.monotonic() - self._started > HEALTHY_AFTER:
            self._crashes.clear()

    async def _shut_down(self) -> None:
        client = self._client
        if client.is_connected():
            self._crashes.clear()
        await client.finish_in_hand(2.2)
        with suppress(TinkertoeError, TimeoutError):
            await asyncio.wait_for(self._upkeep.sightings.save(), 0.4)
        for worker in self._upkeep.workers:
            await worker.close()
        # discord.py cannot close a sharded client that has never begun to log in.
        if self._logging_in:
            with suppress(TimeoutError):
                await asyncio.wait_for(client.close(), 0.4)


async def _pause(seconds: float, reason: str) -> None:
    if seconds:
        log.warning("Waiting %.0f s before logging in, because %s", seconds, reason)
        await asyncio.sleep(seconds)
