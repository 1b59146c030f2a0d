"""Keeping each shard connected to Discord's gateway.

This takes the place of discord.py's `connect`, which logs in again without limit, reconnects
without a pause, and gives up for good on a socket that closes before its HELLO.
"""

import asyncio
import logging
import time
from contextlib import suppress
from http import HTTPStatus

import discord

from bot.chat.client import Client
from bot.chat.faults import DISCORD_FAULTS, UnreachableError, unreachable
from bot.chat.internals import Socket, SocketEnded
from bot.chat.limits import BannedError
from bot.chat.logins import FailedLogins, budget_wait, wait_to_log_in
from bot.runtime.clock import wall_clock
from bot.runtime.retrying import Backoff, TryAgainError, retry

log = logging.getLogger(__name__)

RECONNECTING = Backoff(1, 30)
PASSING = UnreachableError, TryAgainError
# Seconds to open a socket, with the wait for a turn to log in, and then to be accepted.
CONNECT_TIMEOUT = 180
# Seconds after which a login has done some good, even if nobody has played. A day has 720 of them.
STEADY_AFTER = 120
# Tries to resume a session, before a login takes its place.
RESUME_TRIES = 3
# Codes with which to close a socket. The first ends its session, and the second leaves it open.
FOR_GOOD, TO_RESUME = 1000, 4000


class Shard:
    """One connection. The shards of a process share `login_turn`, and log in one at a time."""

    def __init__(
        self, client: Client, shard_id: int, failed_logins: FailedLogins, login_turn: asyncio.Lock
    ) -> None:
        self._client = client
        self._id = shard_id
        self._failed_logins = failed_logins
        self._login_turn = login_turn
        self._socket: Socket | None = None
        self._resumes_left = 0
        self._is_accepted = False

    async def stay_connected(self) -> None:
        """Raises `ConnectionClosed` or `LoginFailure` if trying again would not help."""
        name = f"Connecting shard {self._id}"
        try:
            while True:
                socket = await retry(name, self._connect, RECONNECTING, on=PASSING)
                connected_at = time.monotonic()
                await self._listen(socket)
                # A connection that keeps dropping at once must not become a busy loop.
                await asyncio.sleep(connected_at + RECONNECTING.first - time.monotonic())
        finally:
            await self._close_socket(FOR_GOOD)

    def note_clean_stop(self) -> None:
        """A login that Discord accepted, and that the host has ended, was no failure."""
        if self._is_accepted:
            self._failed_logins.clear()

    async def _connect(self) -> Socket:
        """Resumes the session if it can, or else logs in. Returns once Discord has accepted."""
        await self._client.limits.wait_out_ban()
        resuming = self._resumes_left > 0
        self._resumes_left -= 1
        try:
            socket = await self._resume() if resuming else await self._log_in()
            self._socket = socket
            async with asyncio.timeout(CONNECT_TIMEOUT):
                await self._client.read_until_accepted(socket)
            return socket
        except BannedError:
            raise TryAgainError from None
        except SocketEnded as end:
            await self._close_socket(TO_RESUME)
            if resuming and not end.resume:  # routine: the session has expired
                self._resumes_left = 0
                raise TryAgainError from None
            cause = "closed the connection" if end.resume else "refused the login (Invalid Session)"
            raise UnreachableError(f"Discord {cause}") from None
        except DISCORD_FAULTS as error:
            await self._close_socket(TO_RESUME)
            raise UnreachableError(str(unreachable(error))) from None

    async def _resume(self) -> Socket:
        async with asyncio.timeout(CONNECT_TIMEOUT):
            return await self._client.open_socket(self._id, resuming=self._socket)

    async def _log_in(self) -> Socket:
        """The waits come before the socket is opened, since Discord closes one that is idle."""
        failed = self._failed_logins
        reason = f"the last {failed.count} logins were refused or did not last"
        await wait_to_log_in(failed.wait(wall_clock()), reason)
        async with self._login_turn:
            limits = await self._fetch_limits()
            reason = f"only {limits.remaining} of today's logins are left"
            await wait_to_log_in(budget_wait(limits), reason)
            self._client.login_concurrency = limits.max_concurrency
            async with asyncio.timeout(CONNECT_TIMEOUT):
                return await self._client.open_socket(self._id)

    async def _fetch_limits(self) -> discord.SessionStartLimits:
        """Discord's own count of today's logins, which covers every process with this token."""
        try:
            return await self._client.fetch_session_start_limits()
        except discord.GatewayNotFound as error:  # it stands for any error that Discord sent
            cause = error.__cause__
            if isinstance(cause, discord.HTTPException) and cause.status == HTTPStatus.UNAUTHORIZED:
                raise discord.LoginFailure from None
            raise cause or error from None

    async def _listen(self, socket: Socket) -> None:
        """Hands events to the client, until the connection ends."""
        self._is_accepted = True
        steady = asyncio.get_running_loop().call_later(STEADY_AFTER, self._failed_logins.clear)
        try:
            while True:
                await socket.poll_event()
        except SocketEnded as end:
            self._resumes_left = RESUME_TRIES if end.resume else 0
        except DISCORD_FAULTS as error:
            log.warning("Shard %d lost its connection: %r", self._id, error)
            self._resumes_left = RESUME_TRIES
        finally:
            steady.cancel()
            self._client.dispatch("shard_disconnect", self._id)
        self._is_accepted = False
        await self._close_socket(TO_RESUME)

    async def _close_socket(self, code: int) -> None:
        if self._socket:
            with suppress(*DISCORD_FAULTS):
                await self._socket.close(code)
