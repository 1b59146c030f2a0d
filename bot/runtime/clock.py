"""Time is epoch milliseconds, read from a clock that is passed in. And periodic tasks."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from bot.runtime.retrying import Backoff, retry

log = logging.getLogger(__name__)

Clock = Callable[[], int]

SECOND = 1000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
WEEK = 7 * DAY
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

# The system's clock may gain or lose this much between two readings. More is a jump.
DRIFT = 2 * SECOND
# A jump is believed once it has lasted this share of its size: a night's sleep soon, a year late.
PROBATION, SHORTEST_PROBATION, LONGEST_PROBATION = 1 / 10_000, 30 * SECOND, HOUR
# Seconds in which a machine that has just booted can still set its clock.
BEING_SET = 10


class SteadyClock:
    """The system's time, without the jumps that do not last. Meanwhile it counts on by itself."""

    def __init__(
        self,
        system: Clock = lambda: time.time_ns() // 1_000_000,
        uptime: Clock = lambda: time.monotonic_ns() // 1_000_000,
    ) -> None:
        self._system, self._uptime = system, uptime
        self._believe()

    def _believe(self) -> None:
        # Each offset is from the uptime: the one that is believed, and the system's latest.
        self._jumped_at = self._uptime()
        self._offset = self._latest = self._system() - self._jumped_at

    def __call__(self) -> int:
        uptime = self._uptime()
        offset = self._system() - uptime
        if abs(offset - self._latest) > DRIFT:
            self._jumped_at = uptime
        self._latest, jump = offset, abs(offset - self._offset)
        probation = min(max(jump * PROBATION, SHORTEST_PROBATION), LONGEST_PROBATION)
        if jump <= DRIFT or uptime - self._jumped_at >= probation:
            self._offset = offset
        return uptime + self._offset

    async def start(self, last_seen: int | None) -> None:
        """Sets it, for a bot that was last up then. After a long gap, the system may be wrong."""
        if last_seen and abs(gap := self._system() - last_seen) > DAY:
            log.info("The last run is %d days off, so the clock gets time to be set", gap // DAY)
            await asyncio.sleep(BEING_SET)
        self._believe()


wall_clock = SteadyClock()


def to_datetime(moment: int) -> datetime:
    return EPOCH + timedelta(milliseconds=moment)


def from_datetime(moment: datetime) -> int:
    return (moment - EPOCH) // timedelta(milliseconds=1)


Task = Coroutine[Any, Any, None]


async def repeat(
    name: str, step: Callable[[], Awaitable[object]], every: float, longest_rest: float = 2
) -> None:
    """Runs `step` every so many seconds, or again at once if it returns something true.

    After a failure the pause doubles, up to `longest_rest`. A lasting failure is logged once.
    """
    backoff = Backoff(every, max(every, longest_rest))
    while True:
        more = await retry(name, step, backoff)
        await asyncio.sleep(0 if more else every)


async def cancel_all(tasks: Sequence[asyncio.Task[object]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks, timeout=0.5)
