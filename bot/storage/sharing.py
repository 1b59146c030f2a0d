"""The database as one person's commands see it: they read with one connection at a time."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from typing import NamedTuple

from bot.runtime.turns import Turns
from bot.storage.database import Row, Transaction, Writer


class PersonalShare(NamedTuple):
    """However many reports `person` asks for at once, the other connections stay free."""

    database: Writer
    turns: Turns
    person: str

    async def fetch(self, sql: str, *values: object) -> Sequence[Row]:
        async with self.turns.take(self.person):
            return await self.database.fetch(sql, *values)

    def transaction(self, read_only: bool = False) -> AbstractAsyncContextManager[Transaction]:
        return self.database.transaction(read_only)
