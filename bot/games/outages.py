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
LONGEST_GAP = 5.0
# After an outage that they may have noticed, players have at least this long to come back.
GRACE = 5 * MINUTE
# How often each shard stores that it is up, so that the next run knows how long it was down.
HEARTBEAT = MINUTE


class Reading(NamedTuple):
    """The process's own clock in seconds, the wall clock, and the failures of storage so far."""

    uptime: float
    moment: int
    storage_failures: int


class Debt(NamedTuple):
    """The time that a shard's games are owed, and the least that each must then have left."""

    time: int = 0
    grace: int = 0


class Outages:
    """Notices outages, and makes up for them. One shard can be away while the others play on."""

    def __init__(
        self, service: GameService, monotonic: Callable[[], float] = time.monotonic
    ) -> None:
        self.shards = Shards()
        self._service = service
        self._monotonic = monotonic
        self._up: set[int] = set()
        self._debts: dict[int, Debt] = {}
        self._heartbeats: dict[int, int] = {}
        self._last = self._read()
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
        before, now = self._last, self._read()
        self._last = now
        seconds, away = now.uptime - before.uptime, now.moment - before.moment
        paused = seconds > LONGEST_GAP
        clock_stepped = abs(away / SECOND - seconds) > LONGEST_GAP
        broken = paused or clock_stepped or now.storage_failures != before.storage_failures
        for shard in self.shards.ids:
            if broken or shard not in self._up:
                owed = self._debts.get(shard, Debt())
                self._debts[shard] = Debt(owed.time + away, GRACE if broken else owed.grace)

    @property
    def running(self) -> Shards:
        """The shards whose clocks run: they are up, and are owed no time."""
        self.watch()
        ready = (self._up & self._heartbeats.keys()) - self._debts.keys()
        return self.shards._replace(ids=sorted(ready))

    async def repay(self) -> None:
        """Extends the clocks of the shards that are back."""
        async with self._repaying:
            self.watch()
            for shard in sorted(self._up):
                await self._repay(shard)

    async def _repay(self, shard: int) -> None:
        database, now = self._service.database, self._service.clock()
        key = self._heartbeat_key(shard)
        noted = self._debts.get(shard)
        if shard not in self._heartbeats:  # the bot was down until now
            last_heartbeat = int(await load_value(database, key) or 0)
            due: Debt | None = Debt(now - last_heartbeat, GRACE)
        elif noted or abs(now - self._heartbeats[shard]) >= HEARTBEAT:
            due = noted
        else:
            return
        async with database.transaction() as transaction:
            if due:
                this_shard = self.shards._replace(ids=[shard])
                await extend_clocks(transaction, this_shard, due.time, due.grace, now)
            await save_value(transaction, key, str(now))
        self._heartbeats[shard] = now
        if noted:
            latest = self._debts.pop(shard)
            if latest is not noted:  # the debt grew while it was being paid
                self._debts[shard] = latest._replace(time=latest.time - noted.time)

    def _heartbeat_key(self, shard: int) -> str:
        return f"shard {shard} of {self.shards.total} was up"

    async def last_seen(self) -> int | None:
        """When an earlier run was last up."""
        stored = await load_value(self._service.database, self._heartbeat_key(self.shards.ids[0]))
        return int(stored) if stored else None

    def _read(self) -> Reading:
        return Reading(self._monotonic(), self._service.clock(), self._service.storage_failures)
