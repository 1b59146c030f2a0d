"""`tinkertoe run`: logging in, the background chores, and stopping cleanly."""

import asyncio
import logging
import signal
import time
from collections.abc import Coroutine, Sequence
from contextlib import AsyncExitStack, suppress
from typing import Any

import discord
import numpy as np

from bot.chat.client import Client
from bot.chat.commands import BUTTONS
from bot.chat.exchange import DISCORD_FAULTS
from bot.chat.logins import CrashCount, budget_wait
from bot.chat.registration import add_commands, invite_link
from bot.chat.upkeep import Upkeep
from bot.chores import repeat
from bot.clock import SECOND, wall_clock
from bot.config import Settings
from bot.errors import StorageUnavailableError, TinkertoeError, UsageError
from bot.games import GameService
from bot.learning.brains import Brains
from bot.learning.trainer import Trainer
from bot.metrics import endpoint
from bot.storage.database import CLICK_PATIENCE, Database, Lease, connect
from bot.storage.games import Shards
from bot.storage.schema import open_database
from bot.workers import Worker

log = logging.getLogger(__name__)

REJECTED = (
    "Discord rejected DISCORD_TOKEN. "
    "Reset the token on the developer portal's Bot page, and copy it again."
)
AUTHENTICATION_FAILED = 4004
# Rehearsal is learning from people, so it gets this share of a core when self-play is off.
REHEARSAL_SHARE = 0.25
HEALTHY_AFTER = 60.0


async def serve(settings: Settings) -> None:
    """Serves until SIGINT or SIGTERM."""
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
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
        brains = Brains()
        await brains.refresh(database)
        move_time = round(settings.move_timeout * SECOND)
        searcher = Worker("searcher", timeout=20)
        service = GameService(database, brains, move_time, np.random.default_rng(), search=searcher)
        client = self._client = Client(service, BUTTONS)
        add_commands(client)
        share = settings.self_play_cpu or REHEARSAL_SHARE
        training = Worker("trainer", timeout=900, share=share, nice=10)
        self._workers = training, searcher, client.painter, client.solver
        lease = database.lease("trainer")
        stack.push_async_callback(lease.release)
        trainer = Trainer(lease, training, self_play=settings.self_play_cpu > 0)
        self._upkeep = Upkeep(client, trainer, self._workers)
        if settings.metrics_port:
            await stack.enter_async_context(
                endpoint(settings.metrics_port, client.metrics, self._upkeep.gauges)
            )
        stack.push_async_callback(self._shut_down)
        await _first_of([self._talk_to_discord(), self._keep_claims()])

    async def _claim(self, database: Database, shards: Sequence[int]) -> None:
        lease = database.lease(*(f"shard-{shard}" for shard in shards))
        self._stack.push_async_callback(lease.release)
        if not await lease.hold():
            raise TinkertoeError(
                "another `tinkertoe run` is already serving this data on these shards. "
                "Stop it first, or give each process its own SHARD_IDS."
            )
        self._claims.append(lease)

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
            await _first_of([client.connect(), good_run, *self._upkeep.chores()])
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
        recommended, _, limit = await client.http.get_bot_gateway()
        count = settings.shard_count or recommended
        shards = Shards(count, settings.shard_ids or range(count))
        if not settings.shard_count and count > 1:
            await self._claim(client.service.database, range(1, count))
        client.serve_shards(shards, limit["max_concurrency"])
        wait = budget_wait(
            limit["total"], limit["remaining"], limit["reset_after"], len(shards.ids)
        )
        await _pause(wait, f"only {limit['remaining']} of today's logins are left")
        self._started = time.monotonic()

    async def _note_good_run(self) -> None:
        served = self._client.metrics.outcomes.total()
        if served or time.monotonic() - self._started > HEALTHY_AFTER:
            self._crashes.clear()

    async def _shut_down(self) -> None:
        client = self._client
        if client.is_connected():
            self._crashes.clear()
        await client.finish_in_hand(2.2)
        with suppress(TinkertoeError, TimeoutError):
            await asyncio.wait_for(client.timekeeper.save_seen(), 0.4)
        for worker in self._workers:
            await worker.close()
        # discord.py cannot close a sharded client that has never begun to log in.
        if self._logging_in:
            with suppress(TimeoutError):
                await asyncio.wait_for(client.close(), 0.4)


async def _pause(seconds: float, reason: str) -> None:
    if seconds:
        log.warning("Waiting %.0f s before logging in, because %s", seconds, reason)
        await asyncio.sleep(seconds)
