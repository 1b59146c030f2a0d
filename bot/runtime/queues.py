"""Sharing slow work: requests go in batches, and people take turns."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from bot.errors import RefusedError, TinkertoeError

Request = TypeVar("Request")
Answer = TypeVar("Answer")

LARGEST_BATCH = 250


class Batcher(Generic[Request, Answer]):
    """Requests that arrive together share one trip to the database, and one sync of the disk.

    None waits for company: a batch is whatever came in while the last one ran.
    """

    def __init__(self, handle: Callable[[list[Request]], Awaitable[Sequence[Answer]]]) -> None:
        self._handle = handle
        self._waiting: list[tuple[Request, asyncio.Future[Answer]]] = []
        self._task: asyncio.Task[None] | None = None

    async def __call__(self, request: Request) -> Answer:
        future: asyncio.Future[Answer] = asyncio.get_running_loop().create_future()
        self._waiting.append((request, future))
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._drain())
        return await future

    async def _drain(self) -> None:
        while batch := self._waiting[:LARGEST_BATCH]:
            del self._waiting[:LARGEST_BATCH]
            await self._answer(batch)

    async def _answer(self, batch: list[tuple[Request, asyncio.Future[Answer]]]) -> None:
        try:
            answers = await self._handle([request for request, _ in batch])
        except Exception as error:
            if len(batch) > 1 and not isinstance(error, TinkertoeError):
                # One bad request must not fail those that came with it.
                for alone in batch:
                    await self._answer([alone])
            for _, future in batch:
                if not future.done():
                    future.set_exception(error)
        else:
            for (_, future), answer in zip(batch, answers, strict=True):
                if not future.done():
                    future.set_result(answer)


MOST_AT_ONCE = 5


@dataclass
class _Queue:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    requests: Counter[Hashable] = field(default_factory=Counter)


class PersonLimiter:
    """Lets one request of each person through at a time.

    So in any first come, first served queue behind it, nobody has more than one place.
    """

    def __init__(self, most: int = MOST_AT_ONCE, refusal: str = "refused.one_at_a_time") -> None:
        self._most = most
        self._refusal = refusal
        self._queues: dict[str, _Queue] = {}

    @asynccontextmanager
    async def take(self, person: str, request: Hashable = None) -> AsyncIterator[None]:
        """Refuses a person who has too much waiting. Equal requests count as one."""
        queue = self._queues.setdefault(person, _Queue())
        if request not in queue.requests and len(queue.requests) >= self._most:
            raise RefusedError(self._refusal)
        queue.requests[request] += 1
        try:
            async with queue.lock:
                yield
        finally:
            queue.requests -= Counter([request])
            if not queue.requests:
                del self._queues[person]
