"""Sharing one worker's time between kinds of job, so that a flood of one holds up no other."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager

from bot.errors import RefusedError

# Of each kind. More are refused.
LONGEST_QUEUE = 200


class FairQueue:
    """Lets one job through at a time: the oldest of the kind that has taken the least time.

    A hundred slow replays soon take more time than a few charts, which then go first. The times
    are forgotten whenever the queue is empty.
    """

    def __init__(self) -> None:
        # Each job's signal to start, oldest first, with its kind. It stays here while it runs.
        self._jobs: dict[asyncio.Event, Hashable] = {}
        self._seconds_taken: defaultdict[Hashable, float] = defaultdict(float)

    @property
    def is_empty(self) -> bool:
        return not self._jobs

    @asynccontextmanager
    async def turn(self, kind: Hashable) -> AsyncIterator[None]:
        if list(self._jobs.values()).count(kind) >= LONGEST_QUEUE:
            raise RefusedError("refused.busy")
        start = asyncio.Event()
        if self.is_empty:
            start.set()
        self._jobs[start] = kind
        started_at = None
        try:
            await start.wait()
            started_at = time.monotonic()
            yield
        finally:
            if started_at is not None:
                self._seconds_taken[kind] += time.monotonic() - started_at
            del self._jobs[start]
            if start.is_set():  # even if it was cancelled just as its turn came
                self._start_next()

    def _start_next(self) -> None:
        if self.is_empty:
            self._seconds_taken.clear()
        else:
            min(self._jobs, key=lambda job: self._seconds_taken[self._jobs[job]]).set()
