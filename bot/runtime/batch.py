"""Requests that arrive together share one trip to the database, and one sync of the disk."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

from bot.errors import TinkertoeError

Request = TypeVar("Request")
Answer = TypeVar("Answer")

LARGEST_BATCH = 250


class Batcher(Generic[Request, Answer]):
    """No request waits for company: a batch is whatever came in while the last one ran."""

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
