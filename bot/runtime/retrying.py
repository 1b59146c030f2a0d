"""The one way in which the bot tries something again: with pauses that double."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import NamedTuple, TypeVar

from bot.errors import TinkertoeError

log = logging.getLogger(__name__)

Result = TypeVar("Result")


class Backoff(NamedTuple):
    """The first pause and the longest, in seconds."""

    first: float
    longest: float

    def pause(self, failures: int) -> float:
        """The seconds to wait after this many failures in a row."""
        if failures < 1:
            return 0
        doublings = min(failures - 1, 64)  # more would only overflow
        return min(self.first * 2.0**doublings, self.longest)


class TryAgainError(TinkertoeError):
    """A failure whose cause is in the log already, so that `retry` says nothing of it."""


async def retry(
    name: str,
    attempt: Callable[[], Awaitable[Result]],
    backoff: Backoff,
    on: tuple[type[Exception], ...] = (Exception,),
) -> Result:
    """Runs `attempt` until it no longer raises `on`. A lasting failure is logged once."""
    failures = 0
    last_logged = None
    while True:
        try:
            result = await attempt()
        except on as error:
            failures += 1
            if not isinstance(error, TryAgainError) and str(error) != last_logged:
                is_unexpected = not isinstance(error, TinkertoeError)
                log.warning("%s failed: %s", name, error, exc_info=is_unexpected)
                last_logged = str(error)
        else:
            if last_logged is not None:
                log.info("%s works again", name)
            return result
        await asyncio.sleep(backoff.pause(failures))
