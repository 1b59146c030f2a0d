"""Background loops that survive their own failures."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from bot.errors import TinkertoeError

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
