"""Time in which players could not move, which their clocks are given back."""

import asyncio
import time
from collections.abc import Callable
from typing import NamedTuple

from bot.db.key_values import load_value, save_value
from bot.games.clocks import extend_clocks
from bot.games.service import GameService
from bot.players.servers import Shards
from bot.runtime.clock import MINUTE, SECOND

# A step of the clock, or a pause of the process, longer than this many seconds is an outage.
JOLT = 5.0
# After an outage that they may have noticed, players have at least this long to come back.
GRACE = 5 * MINUTE
SIGN_OF_LIFE = MINUTE


class Look(NamedTuple):
    uptime: float
    moment: int
    storage_failures: int


class Debt(NamedTuple):
    time: int = 0
    grace: int = 0


class Outages:
    """Kept for each shard, since one can be away while the others play on."""

    def __init__(
        self, service: GameService, monotonic: Callable[[], float] = time.monotonic
    ) -> None:
        self.shards = Shards()
        self._service = service
        self._monotonic = monotonic
        self._up: set[int] = set()
        self._debts: dict[int, Debt] = {}
        self._signs_of_life: dict[int, int] = {}
        self._last = self._look()
        self._repaying = asyncio.Lock()

    @property
    def all_up(self) -> bool:
        return self._up == set(self.shards.ids)

    def shard_up(self, shard: int) -> None:
        self.watch()
        self._up.add(shard)

    def shard_down(self, shard: int) -> None:
        self.watch()
        self._up.discard(shard)

    def watch(self) -> None:
        """Looks for signs of an outage. Call it every second or so."""
        before = self._last
        now = self._last = self._look()
        passed, away = now.uptime - before.uptime, now.moment - before.moment
        jolted = passed > JOLT or abs(away / SECOND - passed) > JOLT
        broken = jolted or now.storage_failures != before.storage_failures
        for shard in self.shards.ids:
            if broken or shard not in self._up:
                owed = self._debts.get(shard, Debt())
                self._debts[shard] = Debt(owed.time + away, GRACE if broken else owed.grace)

    @property
    def running(self) -> Shards:
        """The shards whose clocks run: they are up, and are owed no time."""
        self.watch()
        ready = self._up & self._signs_of_life.keys() - self._debts.keys()
        return self.shards._replace(ids=sorted(ready))

    async def repay(self) -> None:
        """Extends the clocks of the shards that are back."""
        async with self._repaying:
            self.watch()
            for shard in sorted(self._up):
                await self._repay(shard)

    async def _repay(self, shard: int) -> None:
        database, now = self._service.database, self._service.clock()
        name, owed = self._sign_of_life(shard), self._debts.get(shard)
        due = owed
        if shard not in self._signs_of_life:  # the bot was down until now
            due = Debt(now - int(await load_value(database, name) or 0), GRACE)
        elif not owed and abs(now - self._signs_of_life[shard]) < SIGN_OF_LIFE:
            return
        async with database.transaction() as transaction:
            if due:
                await extend_clocks(transaction, self.shards._replace(ids=[shard]), *due, now)
            await save_value(transaction, name, str(now))
        self._signs_of_life[shard] = now
        if owed and (latest := self._debts.pop(shard)) is not owed:
            self._debts[shard] = latest._replace(time=latest.time - owed.time)

    def _sign_of_life(self, shard: int) -> str:
        return f"shard {shard} of {self.shards.total} was up"

    async def last_seen(self) -> int | None:
        """When an earlier run was last up."""
        sign = await load_value(self._service.database, self._sign_of_life(self.shards.ids[0]))
        return int(sign) if sign else None

    def _look(self) -> Look:
        return Look(self._monotonic(), self._service.clock(), self._service.storage_failures)
