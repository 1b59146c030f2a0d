"""The names of the leases. They tell who is at work on a database, in every release."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager

from bot.db.database import Database, Row, Transaction
from bot.runtime.config import MOST_SHARDS

TRAINER, TERMINAL, TIDIER = "trainer", "terminal", "tidier"
# A bot holds some of these from its start, and so does a game in a terminal.
PLAYING = [TRAINER, TERMINAL, *(f"shard-{shard}" for shard in range(MOST_SHARDS))]


class StandbyLease:
    """A terminal's lease on training. It gives way to a bot's, and never stands in its way."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lease = database.lease(TERMINAL)

    async def hold(self) -> bool:
        return await self._lease.hold() and not await self._database.any_leased([TRAINER])

    async def release(self) -> None:
        await self._lease.release()

    async def fetch(self, sql: str, *values: object) -> Sequence[Row]:
        return await self._lease.fetch(sql, *values)

    def transaction(self, read_only: bool = False) -> AbstractAsyncContextManager[Transaction]:
        return self._lease.transaction(read_only)
