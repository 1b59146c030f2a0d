"""`tinkertoe run`: logging in, claiming shards, and stopping cleanly."""

import asyncio
import logging
import sys
import time
from contextlib import AsyncExitStack, suppress

import aiohttp
import discord

from bot.app.application import Application, first_of, until_signal
from bot.chat.checkup import RejectedTokenError, advice, set_up_problems
from bot.chat.faults import DISCORD_FAULTS, is_refusal, unreachable
from bot.chat.logins import CrashCount, budget_wait
from bot.chat.registration import invite_link
from bot.errors import StorageUnavailableError, TinkertoeError
from bot.games.store import count_finished
from bot.players.servers import Shards
from bot.runtime.clock import repeat, wall_clock
from bot.runtime.config import Settings
from bot.runtime.metrics import endpoint

log = logging.getLogger(__name__)

ALREADY_SERVED = (
    "another `tinkertoe run` is already serving this data on these shards. "
    "Stop it first, or give each process its own SHARD_IDS."
)
AUTHENTICATION_FAILED = 4004
HEALTHY_AFTER = 60.0
# Seconds between two tries, while Discord is out of reach.
FIRST_RETRY, LONGEST_RETRY = 1.0, 30.0


async def serve(settings: Settings) -> None:
    """Serves until SIGINT or SIGTERM."""
    await until_signal(lambda stack: Server(settings, stack).run())


class Server:
    """Whatever `run` opens is closed by `stack`, in the reverse order."""

    def __init__(self, settings: Settings, stack: AsyncExitStack) -> None:
        self._settings = settings
        self._stack = stack
        self._app = Application(settings, stack, ALREADY_SERVED)
        self._logging_in = False
        self._started = time.monotonic()
        first_shard = (settings.shard_ids or [0])[0]
        self._crashes = CrashCount(
            settings.data_dir / "locks" / f"crashes-{first_shard}.json", settings.token
        )

    async def run(self) -> None:
        settings, stack, app = self._settings, self._stack, self._app
        await app.open()
        if settings.metrics_port:
            await stack.enter_async_context(
                endpoint(settings.metrics_port, app.metrics, app.periodic.gauges)
            )
        stack.push_async_callback(self._shut_down)
        await first_of([self._talk_to_discord(), self._keep_claims()])

    async def _keep_claims(self) -> None:
        while True:
            await asyncio.sleep(1)
            for lease in set(self._app.claims.values()):
                with suppress(StorageUnavailableError):
                    if not await lease.hold():
                        raise TinkertoeError("another `tinkertoe run` has taken over these shards")

    async def _talk_to_discord(self) -> None:
        client = self._app.client
        try:
            await self._log_in()
            await self._describe()
            print(f"Add the bot to a server: {invite_link(client)}", flush=True)
            good_run = repeat("Noting a good run", self._note_good_run, 0.1)
            await first_of([client.connect(), good_run, *self._app.periodic.tasks()])
        except discord.ConnectionClosed as error:
            if error.code == AUTHENTICATION_FAILED:
                raise RejectedTokenError(self._settings.token) from None
            raise TinkertoeError(f"Discord closed the connection with code {error.code}") from None

    async def _log_in(self) -> None:
        settings, client = self._settings, self._app.client
        await _pause(self._crashes.begin(wall_clock()), "the last runs ended early")
        self._logging_in = True
        recommended, limits = await self._reach_discord()
        total = settings.shard_count or recommended
        await self._app.claim(shards := Shards(total, settings.shard_ids or range(total)))
        client.take_shards(shards)
        client.login_concurrency = limits.max_concurrency
        wait = budget_wait(limits.total, limits.remaining, limits.reset_after, len(shards.ids))
        await _pause(wait, f"only {limits.remaining} of today's logins are left")
        await wall_clock.start(await client.outages.last_seen())
        self._started = time.monotonic()

    async def _reach_discord(self) -> tuple[int, discord.SessionStartLimits]:
        """Waits for as long as the fault may pass by itself, as when the network is not up yet."""
        token, wait = self._settings.token, FIRST_RETRY
        while True:
            try:
                return await self._app.client.log_in(token)
            except discord.LoginFailure:
                raise RejectedTokenError(token) from None
            except (*DISCORD_FAULTS, discord.GatewayNotFound) as error:
                if is_refusal(error) or isinstance(error, aiohttp.ClientConnectorCertificateError):
                    raise unreachable(error) from None
                self._crashes.clear()
                limited = error.retry_after if isinstance(error, discord.RateLimited) else 0
                await _pause(max(wait, limited), f"it {unreachable(error)}")
                wait = min(2 * wait, LONGEST_RETRY)

    async def _describe(self) -> None:
        settings, client = self._settings, self._app.client
        games = await count_finished(client.context.database, 0, sys.maxsize)
        log.info("The data is in %s, with %s finished games", settings.place, f"{games:,}")
        for problem in set_up_problems(client) + advice(client):
            log.warning("%s", problem)

    async def _note_good_run(self) -> None:
        served = self._app.metrics.outcomes.total()
        if served or time.monotonic() - self._started > HEALTHY_AFTER:
            self._crashes.clear()

    async def _shut_down(self) -> None:
        client = self._app.client
        if client.is_connected():
            self._crashes.clear()
        await self._app.close()
        # discord.py cannot close a sharded client that has never begun to log in.
        if self._logging_in:
            with suppress(TimeoutError):
                await asyncio.wait_for(client.close(), 0.4)


async def _pause(seconds: float, reason: str) -> None:
    if seconds:
        log.warning("Waiting %.0f s before logging in, because %s", seconds, reason)
        await asyncio.sleep(seconds)
