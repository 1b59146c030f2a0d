"""What Discord's errors mean for the bot, and trying again after those that pass."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Hashable
from contextlib import suppress

import aiohttp
import discord

from bot.errors import StorageUnavailableError, TinkertoeError
from bot.games.deadlines import Delivery

log = logging.getLogger(__name__)

Attempt = Callable[[], Awaitable[Delivery]]

DISCORD_FAULTS = (discord.HTTPException, discord.RateLimited, aiohttp.ClientError, OSError)
UNKNOWN_CHANNEL, UNKNOWN_MESSAGE, TOO_LATE, ALREADY_ANSWERED = 10003, 10008, 10062, 40060
MISSING_ACCESS, ARCHIVED_THREAD = 50001, 50083
TOO_MANY_REQUESTS = 429
# Seconds. The pauses add up to about a day.
LONGEST_REQUEST = 20
PAUSES = [1.5**attempt for attempt in range(26)]


def code_of(error: Exception) -> int:
    return error.code if isinstance(error, discord.HTTPException) else 0


def is_refusal(error: Exception) -> bool:
    """Whether Discord understood the request and said no, so that it would say no again."""
    status = error.status if isinstance(error, discord.HTTPException) else 0
    return 400 <= status < 500 and status != TOO_MANY_REQUESTS


def leaves_unanswered(error: Exception) -> bool:
    """Too large, blocked by a filter, or malformed: the interaction can take another answer."""
    return is_refusal(error) and code_of(error) not in (TOO_LATE, ALREADY_ANSWERED)


def unreachable(error: Exception) -> TinkertoeError:
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return TinkertoeError(
            f"cannot verify Discord's certificate: {error.certificate_error}. On macOS, run "
            "`Install Certificates.command` in Python's folder under Applications. Elsewhere, "
            "install the package ca-certificates, and check the system's date."
        )
    return TinkertoeError(f"cannot reach Discord: {error}")


async def deliver(request: Awaitable[object], what: str) -> tuple[Delivery, int]:
    """How it went, and Discord's code for a failure."""
    try:
        async with asyncio.timeout(LONGEST_REQUEST):
            await request
    except DISCORD_FAULTS as error:
        log.warning("Could not %s: %s", what, error)
        if (code := code_of(error)) == ARCHIVED_THREAD:
            return Delivery.ARCHIVED, code
        return Delivery.GONE if is_refusal(error) else Delivery.FAILED, code
    return Delivery.SHOWN, 0


class Retries:
    """Work that Discord could not take just now. It is kept in memory, by what it changes."""

    def __init__(self) -> None:
        self._tasks: dict[Hashable, asyncio.Task[None]] = {}

    def keys(self) -> set[Hashable]:
        return set(self._tasks)

    def start(self, key: Hashable, attempt: Attempt, at_once: bool = False) -> None:
        """It takes the place of any earlier work with this key."""
        self.cancel(key)
        pauses = [0, *PAUSES] if at_once else PAUSES
        self._tasks[key] = asyncio.create_task(self._keep_trying(key, attempt, pauses))

    def cancel(self, key: Hashable) -> None:
        if task := self._tasks.pop(key, None):
            task.cancel()

    def cancel_all(self) -> None:
        for key in self.keys():
            self.cancel(key)

    async def _keep_trying(self, key: Hashable, attempt: Attempt, pauses: list[float]) -> None:
        for pause in pauses:
            await asyncio.sleep(pause)
            with suppress(StorageUnavailableError):
                if (await attempt()).is_final:
                    break
        del self._tasks[key]
