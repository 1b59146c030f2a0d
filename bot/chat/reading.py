"""Keeping a flood of reports from taking the database's connections away from the moves."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from functools import partial
from typing import NamedTuple

from bot.db.database import Row, Transaction, Writer
from bot.runtime.queues import PersonLimiter

# Of the same statement. The pools have at least twice as many connections.
MOST_AT_ONCE = 2


class SharedReading:
    """Each person reads one statement at a time, and each statement has only a few connections."""

    def __init__(self, database: Writer) -> None:
        self.database = database
        self._people = PersonLimiter()
        self._statements = defaultdict[str, asyncio.Semaphore](
            partial(asyncio.Semaphore, MOST_AT_ONCE)
        )

    async def fetch(self, person: str, sql: str, values: Sequence[object]) -> Sequence[Row]:
        async with self._people.take(person), self._statements[sql]:
            return await self.database.fetch(sql, *values)


class PersonalShare(NamedTuple):
    """The database as one person's requests use it."""

    shared: SharedReading
    person: str

    async def fetch(self, sql: str, *values: object) -> Sequence[Row]:
        return await self.shared.fetch(self.person, sql, values)

    def transaction(self, read_only: bool = False) -> AbstractAsyncContextManager[Transaction]:
        return self.shared.database.transaction(read_only)
