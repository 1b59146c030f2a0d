"""`tinkertoe run`: logging in, claiming shards, and stopping cleanly."""

import asyncio
import logging
import time
from contextlib import AsyncExitStack, suppress

import discord

from bot.app.application import Application, first_of, until_signal
from bot.chat.faults import DISCORD_FAULTS
from bot.chat.logins import CrashCount, budget_wait
from bot.chat.registration import invite_link
from bot.errors import StorageUnavailableError, TinkertoeError, UsageError
from bot.runtime.clock import repeat, wall_clock
from bot.runtime.config import Settings
from bot.runtime.metrics import endpoint

log = logging.getLogger(__name__)

REJECTED = (
    "Discord rejected DISCORD_TOKEN. "
    "Reset the token on the developer portal's Bot page, and copy it again."
)
ALREADY_SERVED = (
    "another `tinkertoe run` is already serving this data on these shards. "
    "Stop it first, or give each process its own SHARD_IDS."
)
AUTHENTICATION_FAILED = 4004
HEALTHY_AFTER = 60.0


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
        app.client.shard_count = settings.shard_count  # type: ignore[assignment]
        app.client.shard_ids = list(settings.shard_ids) if settings.shard_ids else None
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
            print(f"Add the bot to a server: {invite_link(client)}", flush=True)
            good_run = repeat("Noting a good run", self._note_good_run, 0.1)
            await first_of([client.connect(), good_run, *self._app.periodic.tasks()])
        except discord.LoginFailure:
            raise UsageError(REJECTED) from None
        except discord.ConnectionClosed as error:
            if error.code == AUTHENTICATION_FAILED:
                raise UsageError(REJECTED) from None
            raise TinkertoeError(f"Discord closed the connection with code {error.code}") from None
        except (*DISCORD_FAULTS, discord.GatewayNotFound) as error:
            raise TinkertoeError(f"cannot reach Discord: {error}") from None

    async def _log_in(self) -> None:
        client, shards = self._app.client, len(self._app.claims)
        await _pause(self._crashes.begin(wall_clock()), "the last runs ended early")
        self._logging_in = True
        await client.login(self._settings.token)
        limits = await client.fetch_session_start_limits()
        client.login_concurrency = limits.max_concurrency
        wait = budget_wait(limits.total, limits.remaining, limits.reset_after, shards)
        await _pause(wait, f"only {limits.remaining} of today's logins are left")
        self._started = time.monotonic()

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
