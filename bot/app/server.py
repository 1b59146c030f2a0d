"""`tinkertoe run`: logging in, claiming shards, and stopping cleanly."""

import asyncio
import logging
import sys
from contextlib import AsyncExitStack, suppress

import discord

from bot.app.application import Application, Work, first_of, until_signal
from bot.chat.checkup import RejectedTokenError, advice, set_up_problems
from bot.chat.faults import DISCORD_FAULTS, unreachable
from bot.chat.gateway import PASSING, RECONNECTING, Shard
from bot.chat.limits import BannedError
from bot.chat.logins import FailedLogins, wait_to_log_in
from bot.chat.registration import invite_link
from bot.errors import StorageUnavailableError, TinkertoeError
from bot.games.store import count_finished
from bot.players.servers import Shards
from bot.runtime.clock import wall_clock
from bot.runtime.config import Settings
from bot.runtime.metrics import endpoint
from bot.runtime.retrying import TryAgainError, retry

log = logging.getLogger(__name__)

ALREADY_SERVED = (
    "another `tinkertoe run` is already serving this data on these shards. "
    "Stop it first, or give each process its own SHARD_IDS."
)
# Codes with which Discord closes the gateway for good.
AUTHENTICATION_FAILED, INVALID_SHARD, SHARDING_REQUIRED = 4004, 4010, 4011


async def serve(settings: Settings) -> None:
    """Serves until SIGINT or SIGTERM."""
    await until_signal(lambda stack: Server(settings, stack).run())


class Server:
    """The bot on Discord. Whatever `run` opens is closed by `stack`, in the reverse order."""

    def __init__(self, settings: Settings, stack: AsyncExitStack) -> None:
        self._settings = settings
        self._stack = stack
        self._app = Application(settings, stack, ALREADY_SERVED)
        self._logging_in = False
        self._shards: list[Shard] = []

    async def run(self) -> None:
        settings, stack, app = self._settings, self._stack, self._app
        await app.open()
        if settings.metrics_port:
            await stack.enter_async_context(
                endpoint(settings.metrics_port, app.metrics, app.periodic.gauges)
            )
        stack.push_async_callback(self._shut_down)
        try:
            await first_of([self._talk_to_discord(), self._keep_claims()])
        except asyncio.CancelledError:  # by a signal, and not by a crash
            for shard in self._shards:
                shard.note_clean_stop()
            raise

    async def _keep_claims(self) -> None:
        while True:
            await asyncio.sleep(1)
            for lease in set(self._app.claims.values()):
                with suppress(StorageUnavailableError):
                    if not await lease.hold():
                        raise TinkertoeError("another `tinkertoe run` has taken over these shards")

    async def _talk_to_discord(self) -> None:
        settings, client = self._settings, self._app.client
        self._logging_in = True
        recommended = await retry("Logging in", self._log_in, RECONNECTING, on=PASSING)
        total = settings.shard_count or recommended
        shards = Shards(total, settings.shard_ids or range(total))
        await self._app.claim(shards)
        client.take_shards(shards)
        await wall_clock.start(await client.outages.last_seen())
        await self._describe()
        print(f"Add the bot to a server: {invite_link(client)}", flush=True)
        try:
            await first_of([*self._connections(shards), *self._app.periodic.tasks()])
        except discord.LoginFailure:
            raise RejectedTokenError(settings.token) from None
        except discord.ConnectionClosed as error:
            raise self._explain(error.code) from None

    async def _log_in(self) -> int:
        """Has Discord check the token. Returns the number of shards that it recommends."""
        client, token = self._app.client, self._settings.token
        await client.limits.wait_out_ban()
        try:
            return await client.log_in(token)
        except discord.LoginFailure:
            raise RejectedTokenError(token) from None
        except BannedError:
            raise TryAgainError from None
        except discord.RateLimited as limit:
            await wait_to_log_in(limit.retry_after, "Discord says so")
            raise TryAgainError from None
        except (*DISCORD_FAULTS, discord.GatewayNotFound) as error:
            raise unreachable(error) from None

    def _connections(self, shards: Shards) -> list[Work]:
        settings, client = self._settings, self._app.client
        login_turn = asyncio.Lock()
        for shard in shards.ids:
            file = settings.data_dir / "locks" / f"crashes-{shard}.json"
            failed = client.failed_logins[shard] = FailedLogins(file, settings.token)
            self._shards.append(Shard(client, shard, failed, login_turn))
        return [shard.stay_connected() for shard in self._shards]

    def _explain(self, close_code: int) -> TinkertoeError:
        if close_code == AUTHENTICATION_FAILED:
            return RejectedTokenError(self._settings.token)
        message = f"Discord closed the connection with code {close_code}"
        if close_code in (INVALID_SHARD, SHARDING_REQUIRED):
            message += ": it wants another number of shards. Raise SHARD_COUNT, or leave it empty."
        return TinkertoeError(message)

    async def _describe(self) -> None:
        settings, client = self._settings, self._app.client
        games = await count_finished(client.context.database, 0, sys.maxsize)
        log.info("The data is in %s, with %s finished games", settings.place, f"{games:,}")
        for problem in set_up_problems(client) + advice(client):
            log.warning("%s", problem)

    async def _shut_down(self) -> None:
        await self._app.close()
        # discord.py cannot close a sharded client that has never begun to log in.
        if self._logging_in:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._app.client.close(), 0.4)
