"""What a running bot does besides answering and learning: clocks, events and tidying up."""

import gc
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from bot.chat.client import Client
from bot.chat.display import Display
from bot.chat.events import announce_ended
from bot.errors import StorageUnavailableError
from bot.learning.background import BackgroundLearner
from bot.runtime.clock import wall_clock
from bot.runtime.periodic import Task, repeat
from bot.runtime.workers import Worker
from bot.services.deadlines import Timekeeper
from bot.services.outages import Outages
from bot.services.privacy import tidy_deletions
from bot.services.ratings import age_standings
from bot.services.sightings import Sightings
from bot.storage.servers import note_membership, purge_removed_servers
from bot.storage.tallies import compact_tallies

log = logging.getLogger(__name__)


@dataclass
class Upkeep:
    client: Client
    display: Display
    sightings: Sightings
    outages: Outages
    learner: BackgroundLearner
    workers: Sequence[Worker]

    def tasks(self) -> list[Task]:
        # Left to itself, the collector runs on every wave of clicks, finds nothing, and takes a
        # seventh of the time. So it skips what is loaded by now, and runs by the clock.
        gc.freeze()
        gc.set_threshold(200_000)
        games = self.client.services.games
        timekeeper = Timekeeper(games, self.display, self.sightings, self.outages)
        return [
            repeat("Watching the clock", self._watch, 0.5),
            repeat("Noting boards", self.sightings.save, 0.2),
            repeat("Timing games", timekeeper.sweep, 0.5),
            repeat("Reminding players", timekeeper.remind, 0.5),
            repeat("Ending events", partial(announce_ended, self.client), 1),
            repeat("Noting servers", self._note_servers, 1),
            repeat("Collecting garbage", self._collect_young_garbage, 1),
            repeat("Tidying", self._tidy, 30),
            repeat("Tidying the records", self._tidy_records, 5),
        ]

    async def _watch(self) -> None:
        self.outages.watch()

    async def _collect_young_garbage(self) -> None:
        gc.collect(1)

    async def _note_servers(self) -> None:
        client = self.client
        if client.membership_changed and client.is_ready() and client.is_connected():
            client.membership_changed = False
            database, present = client.services.database, {guild.id for guild in client.guilds}
            try:
                await note_membership(database, client.own_shards, present, wall_clock())
            except StorageUnavailableError:
                client.membership_changed = True
                raise

    async def _tidy(self) -> None:
        self.display.forget_old()
        gc.collect()
        for worker in self.workers:
            await worker.stop_if_idle()

    async def _tidy_records(self) -> None:
        client, database = self.client, self.client.services.database
        # Not before the servers are noted: one may have added the bot again while it was down.
        if self.learner.leading and client.is_ready() and not client.membership_changed:
            await tidy_deletions(client.services.games)
            while await age_standings(database, wall_clock()):
                pass
            await compact_tallies(database)
            if purged := await purge_removed_servers(database, wall_clock()):
                log.info("Deleted the data of %d servers that removed the bot", purged)
