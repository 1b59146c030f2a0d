"""The names of the leases. They tell who is at work on a database, in every release."""

from bot.db.database import Database
from bot.runtime.config import MOST_SHARDS

TRAINER, TERMINAL, TIDIER = "trainer", "terminal", "tidier"
# A bot holds some of these from its start, and so does a game in a terminal.
PLAYING = [TRAINER, TERMINAL, *(f"shard-{shard}" for shard in range(MOST_SHARDS))]


class Understudy:
    """A terminal's lease on training. It gives way to a bot's, and never stands in its way."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lease = lease = database.lease(TERMINAL)
        self.fetch, self.transaction, self.release = lease.fetch, lease.transaction, lease.release

    async def hold(self) -> bool:
        return await self._lease.hold() and not await self._database.any_leased([TRAINER])
