"""`tinkertoe run`: logging in, the background chores, and stopping cleanly."""

import asyncio
import gc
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
from bot.chat.registration import add_commands, invite_link, register_commands
from bot.chores import repeat
from bot.clock import SECOND, wall_clock
from bot.config import Settings
from bot.errors import StorageUnavailableError, TinkertoeError, UsageError
from bot.games import GameService
from bot.learning.brains import Brains
from bot.learning.trainer import Trainer
from bot.metrics import Gauges, endpoint
from bot.storage.database import CLICK_PATIENCE, Database, Lease, connect
from bot.storage.games import Shards
from bot.storage.schema import open_database
from bot.storage.servers import note_membership, purge_removed_servers
from bot.storage.tallies import compact_tallies
from bot.storage.weights import count_lessons
from bot.workers import Worker

log = logging.getLogger(__name__)

REJECTED = "Discord rejected DISCORD_TOKEN. Reset the token on the developer portal's Bot page, and copy it again."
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
        service = GameService(database, brains, move_time, np.random.default_rng())
        client = self._client = Client(service, BUTTONS)
        add_commands(client)
        share = settings.self_play_cpu or REHEARSAL_SHARE
        self._worker = Worker("trainer", timeout=900, share=share, nice=10)
        lease = database.lease("trainer")
        stack.push_async_callback(lease.release)
        self._trainer = Trainer(lease, self._worker, self_play=settings.self_play_cpu > 0)
        if settings.metrics_port:
            await stack.enter_async_context(
                endpoint(settings.metrics_port, client.metrics, self._gauges)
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
            # What is loaded by now stays, so the collector need not look through it again.
            gc.freeze()
            await _first_of([client.connect(), *self._chores()])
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

    def _chores(self) -> list[Coroutine[Any, Any, None]]:
        client, trainer = self._client, self._trainer
        service = client.service
        registered = False

        async def register() -> None:
            nonlocal registered
            try:
                registered = registered or await register_commands(client)
            except DISCORD_FAULTS as error:
                raise TinkertoeError(str(error)) from None

        return [
            repeat("Registering the commands", register, 5, longest_rest=900),
            repeat("Watching the clock", client.timekeeper.watch, 0.5),
            repeat("Timing games", client.timekeeper.sweep, 0.5),
            repeat("Loading weights", lambda: service.brains.refresh(service.database), 1),
            repeat("Learning from games", trainer.learn_from_people, 0.5),
            repeat("Self-play", trainer.practise, 1, longest_rest=30),
            repeat("Noting servers", self._note_servers, 1),
            repeat("Tidying", self._tidy, 30),
        ]

    async def _note_servers(self) -> None:
        client = self._client
        if client.metrics.outcomes.total() or time.monotonic() - self._started > HEALTHY_AFTER:
            self._crashes.clear()
        if client.membership_changed and client.is_ready() and client.is_connected():
            client.membership_changed = False
            present = {guild.id for guild in client.guilds}
            try:
                await note_membership(
                    client.service.database, client.timekeeper.shards, present, wall_clock()
                )
            except StorageUnavailableError:
                client.membership_changed = True
                raise

    async def _tidy(self) -> None:
        client = self._client
        await client.display.forget_old_tokens()
        for worker in (self._worker, client.painter, client.solver):
            await worker.stop_if_idle()
        # Not before the servers are noted: one may have added the bot again while it was down.
        if self._trainer.leading and client.is_ready() and not client.membership_changed:
            await compact_tallies(client.service.database)
            if purged := await purge_removed_servers(client.service.database, wall_clock()):
                log.info("Deleted the data of %d servers that removed the bot", purged)

    async def _gauges(self) -> Gauges:
        gauges: Gauges = {
            "discord_up": self._client.is_connected(),
            "trains": self._trainer.leading,
        }
        try:
            async with self._client.service.database.transaction() as transaction:
                return gauges | {
                    "database_up": 1,
                    "games_to_learn": await count_lessons(transaction),
                }
        except TinkertoeError:
            return gauges | {"database_up": 0}

    async def _shut_down(self) -> None:
        client = self._client
        if client.is_connected():
            self._crashes.clear()
        await client.finish_in_hand(2.5)
        with suppress(TinkertoeError, TimeoutError):
            await asyncio.wait_for(client.timekeeper.save_seen(), 0.4)
        for worker in (self._worker, client.painter, client.solver):
            await worker.stop()
        # discord.py cannot close a sharded client that has never begun to log in.
        if self._logging_in:
            with suppress(TimeoutError):
                await asyncio.wait_for(client.close(), 0.4)


async def _pause(seconds: float, reason: str) -> None:
    if seconds:
        log.warning("Waiting %.0f s before logging in, because %s", seconds, reason)
        await asyncio.sleep(seconds)
