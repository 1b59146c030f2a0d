"""People take turns at slow work, so that one person cannot make the others wait."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from bot.errors import RefusedError

MOST_AT_ONCE = 5


@dataclass
class _Queue:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    requests: Counter[Hashable] = field(default_factory=Counter)


class Turns:
    """Lets one request of each person through at a time.

    So in any first come, first served queue behind it, nobody has more than one place.
    """

    def __init__(self) -> None:
        self._queues: dict[str, _Queue] = {}

    @asynccontextmanager
    async def take(self, person: str, request: Hashable = None) -> AsyncIterator[None]:
        """Refuses a person who has too much waiting. Equal requests count as one."""
        queue = self._queues.setdefault(person, _Queue())
        if request not in queue.requests and len(queue.requests) >= MOST_AT_ONCE:
            raise RefusedError("refused.one_at_a_time")
        queue.requests[request] += 1
        try:
            async with queue.lock:
                yield
        finally:
            queue.requests -= Counter([request])
            if not queue.requests:
                del self._queues[person]
