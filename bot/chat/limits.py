"""Watching every request to Discord, so that the bot waits whenever it is told to.

discord.py waits out a short rate limit by itself. It forgets a long one, and a ban of the address,
as soon as it has raised an error.
"""

import asyncio
import logging
import time
from collections.abc import Callable
from http import HTTPStatus

import aiohttp
import discord

log = logging.getLogger(__name__)

# Seconds: the length of a ban that does not say, and the longest wait that is believed.
UNSTATED_BAN, LONGEST_WAIT = 60, 24 * 3600
# discord.py sleeps through a rate limit of up to this many seconds, and raises on a longer one.
LONGEST_SLEEP = 30
# The API is taken to be down after this many failures in a row, and for so many seconds.
FAILURES_OF_AN_OUTAGE, OUTAGE_MEMORY = 5, 60


class BannedError(aiohttp.ClientError):
    """The request came to nothing, since the address is banned. The log has said so already."""

    def __init__(self) -> None:
        super().__init__("Discord has banned this address for now")


def is_from_discord(response: aiohttp.ClientResponse) -> bool:
    """Discord's own errors are JSON. Any other comes from a proxy in front of it."""
    return response.content_type == "application/json"


def is_ban(response: aiohttp.ClientResponse) -> bool:
    """An ordinary rate limit comes from Discord itself, and has a `Via` header."""
    is_ordinary = is_from_discord(response) and "Via" in response.headers
    return response.status == HTTPStatus.TOO_MANY_REQUESTS and not is_ordinary


def ban_seconds(response: aiohttp.ClientResponse) -> float:
    try:
        told = float(response.headers["Retry-After"])
    except (KeyError, ValueError):
        return UNSTATED_BAN
    return min(told, LONGEST_WAIT) if told > 0 else UNSTATED_BAN


def describe_ban(seconds: float) -> str:
    return (
        f"Discord has banned this machine's address for {seconds:.0f} s, for too many requests. "
        "On a shared host, another program may have made them"
    )


class Limits:
    """Give `trace` to the client. It refuses, unsent, any request that would come too soon."""

    def __init__(
        self, on_ban_change: Callable[[], None], on_global_limit: Callable[[float], None]
    ) -> None:
        self._on_ban_change = on_ban_change
        self._on_global_limit = on_global_limit
        self._unbanned = asyncio.Event()
        self._unbanned.set()
        # Times are by `time.monotonic`. A route is a method and a path.
        self._global_limit_ends = 0.0
        self._route_limit_ends: dict[tuple[str, str], float] = {}
        self._failures_in_a_row = 0
        self._last_failure = 0.0
        self.trace = aiohttp.TraceConfig()
        self.trace.on_request_start.append(self._before_request)
        self.trace.on_request_end.append(self._after_response)
        self.trace.on_request_exception.append(self._after_error)

    @property
    def is_banned(self) -> bool:
        return not self._unbanned.is_set()

    @property
    def is_globally_limited(self) -> bool:
        return time.monotonic() < self._global_limit_ends

    @property
    def is_failing(self) -> bool:
        """Whether the latest requests have all failed, as when Discord's API is down."""
        is_recent = time.monotonic() - self._last_failure < OUTAGE_MEMORY
        return is_recent and self._failures_in_a_row >= FAILURES_OF_AN_OUTAGE

    async def wait_out_ban(self) -> None:
        await self._unbanned.wait()

    async def _before_request(
        self, _session: object, _context: object, request: aiohttp.TraceRequestStartParams
    ) -> None:
        if self.is_banned:
            raise BannedError
        limit_ends = self._route_limit_ends.get((request.method, request.url.path), 0)
        if time.monotonic() < limit_ends:
            raise discord.RateLimited(limit_ends - time.monotonic())

    async def _after_response(
        self, _session: object, _context: object, request: aiohttp.TraceRequestEndParams
    ) -> None:
        response = request.response
        if is_ban(response):
            self._begin_ban(ban_seconds(response))
            response.close()
            raise BannedError
        if response.status == HTTPStatus.TOO_MANY_REQUESTS:
            limit = await response.json()
            seconds = min(limit.get("retry_after", 0), LONGEST_WAIT)
            if limit.get("global"):
                self._global_limit_ends = time.monotonic() + seconds
                self._on_global_limit(seconds)
            elif seconds > LONGEST_SLEEP:
                self._limit_route((request.method, request.url.path), seconds)
        is_blocked = not response.ok and not is_from_discord(response)
        if is_blocked or response.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            self._note_failure()
        else:
            self._failures_in_a_row = 0

    async def _after_error(
        self, _session: object, _context: object, request: aiohttp.TraceRequestExceptionParams
    ) -> None:
        if isinstance(request.exception, aiohttp.ClientConnectionError | OSError):
            self._note_failure()

    def _note_failure(self) -> None:
        self._failures_in_a_row += 1
        self._last_failure = time.monotonic()

    def _limit_route(self, route: tuple[str, str], seconds: float) -> None:
        now = time.monotonic()
        running = {other: end for other, end in self._route_limit_ends.items() if end > now}
        self._route_limit_ends = running | {route: now + seconds}

    def _begin_ban(self, seconds: float) -> None:
        if self.is_banned:  # this request was already on its way
            return
        log.error("%s. The bot waits until then.", describe_ban(seconds))
        self._unbanned.clear()
        self._on_ban_change()
        asyncio.get_running_loop().call_later(seconds, self._end_ban)

    def _end_ban(self) -> None:
        log.info("The wait is over, and the bot tries Discord again")
        self._unbanned.set()
        self._on_ban_change()
