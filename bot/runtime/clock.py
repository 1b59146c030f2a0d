"""Time is epoch milliseconds, read from a clock that is passed in. And periodic tasks."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from bot.errors import TinkertoeError

Clock = Callable[[], int]

SECOND = 1000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def wall_clock() -> int:
    return time.time_ns() // 1_000_000


def to_datetime(moment: int) -> datetime:
    return EPOCH + timedelta(milliseconds=moment)


def from_datetime(moment: datetime) -> int:
    return (moment - EPOCH) // timedelta(milliseconds=1)


log = logging.getLogger(__name__)

Task = Coroutine[Any, Any, None]


async def repeat(
    name: str, step: Callable[[], Awaitable[object]], every: float, longest_rest: float = 2
) -> None:
    """Runs `step` every so many seconds, or again at once if it returns something true.

    After a failure the pause doubles, up to `longest_rest`. A lasting failure is logged once.
    """
    failure, rest = "", every
    while True:
        try:
            more = await step()
        except Exception as error:
            if str(error) != failure:
                log.warning(
                    "%s failed: %s", name, error, exc_info=not isinstance(error, TinkertoeError)
                )
            failure, rest = str(error), max(every, min(2 * rest, longest_rest))
        else:
            if failure:
                log.info("%s works again", name)
            failure, rest = "", 0 if more else every
        await asyncio.sleep(rest)


async def cancel_all(tasks: Sequence[asyncio.Task[object]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks, timeout=0.5)
