"""What Discord's errors mean for the bot, and trying again after those that pass."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Hashable
from contextlib import suppress
from http import HTTPStatus

import aiohttp
import discord

from bot.chat.limits import BannedError, Limits, ban_seconds, describe_ban, is_ban, is_from_discord
from bot.errors import RefusedError, TinkertoeError
from bot.games.deadlines import Delivery
from bot.runtime.logs import without_web_page
from bot.runtime.retrying import Backoff, TryAgainError, retry

log = logging.getLogger(__name__)

Attempt = Callable[[], Awaitable[Delivery]]

DISCORD_FAULTS = (discord.HTTPException, discord.RateLimited, aiohttp.ClientError, OSError)
UNKNOWN_CHANNEL, UNKNOWN_MESSAGE, TOO_LATE, ALREADY_ANSWERED = 10003, 10008, 10062, 40060
MISSING_ACCESS, ARCHIVED_THREAD = 50001, 50083
# Seconds.
LONGEST_REQUEST = 20
RETRYING = Backoff(1, 900)
GIVE_UP_AFTER = 24 * 3600


class UnreachableError(TinkertoeError):
    """Discord cannot be used just now, for a reason that may pass by itself."""


def code_of(error: Exception) -> int:
    return error.code if isinstance(error, discord.HTTPException) else 0


def is_refusal(error: Exception) -> bool:
    """Whether Discord understood the request and said no, so that it would say no again."""
    status = error.status if isinstance(error, discord.HTTPException) else 0
    return 400 <= status < 500 and status != HTTPStatus.TOO_MANY_REQUESTS


def leaves_unanswered(error: Exception) -> bool:
    """Too large, blocked by a filter, or malformed: the interaction can take another answer."""
    return is_refusal(error) and code_of(error) not in (TOO_LATE, ALREADY_ANSWERED)


def unreachable(error: Exception) -> TinkertoeError:
    """Says in one line why Discord cannot be used. If that may pass, it is `UnreachableError`."""
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return TinkertoeError(
            f"cannot verify Discord's certificate: {error.certificate_error}. On macOS, run "
            "`Install Certificates.command` in Python's folder under Applications. Elsewhere, "
            "install the package ca-certificates, and check the system's date."
        )
    message = f"cannot reach Discord: {without_web_page(str(error)) or 'it did not answer'}"
    response = error.response if isinstance(error, discord.HTTPException) else None
    if isinstance(response, aiohttp.ClientResponse):
        if is_ban(response):
            return UnreachableError(describe_ban(ban_seconds(response)))
        if is_refusal(error) and is_from_discord(response):
            return TinkertoeError(message)
    return UnreachableError(message)


async def deliver(request: Awaitable[object], what: str) -> tuple[Delivery, int]:
    """Makes a request. Returns how it went, and Discord's code for a failure."""
    try:
        async with asyncio.timeout(LONGEST_REQUEST):
            await request
    except BannedError:
        return Delivery.FAILED, 0
    except DISCORD_FAULTS as error:
        log.warning("Could not %s: %s", what, error)
        code = code_of(error)
        if code == ARCHIVED_THREAD:
            return Delivery.ARCHIVED, code
        return Delivery.GONE if is_refusal(error) else Delivery.FAILED, code
    return Delivery.SHOWN, 0


class Retries:
    """Work that Discord could not take just now. It is kept in memory, by what it changes."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._tasks: dict[Hashable, asyncio.Task[None]] = {}

    def keys(self) -> set[Hashable]:
        return set(self._tasks)

    def start(self, key: Hashable, attempt: Attempt, at_once: bool = False) -> None:
        """Repeats `attempt` until its delivery is final, in place of any work with this key."""
        self.cancel(key)
        self._tasks[key] = asyncio.create_task(self._keep_trying(key, attempt, at_once))

    def cancel(self, key: Hashable) -> None:
        if task := self._tasks.pop(key, None):
            task.cancel()

    def cancel_all(self) -> None:
        for key in self.keys():
            self.cancel(key)

    async def _keep_trying(self, key: Hashable, attempt: Attempt, at_once: bool) -> None:
        async def try_once() -> None:
            await self._limits.wait_out_ban()
            with suppress(RefusedError):  # what it was about has been deleted
                if not (await attempt()).is_final:
                    raise TryAgainError

        if not at_once:
            await asyncio.sleep(RETRYING.first)
        with suppress(TimeoutError):
            async with asyncio.timeout(GIVE_UP_AFTER):
                await retry("Delivering to Discord", try_once, RETRYING)
        if self._tasks.get(key) is asyncio.current_task():
            del self._tasks[key]
