"""What a running bot does besides answering: clocks, learning, and tidying up."""

import gc
import logging
from collections.abc import Coroutine, Sequence
from typing import Any

from bot.chat.client import Client
from bot.chat.exchange import DISCORD_FAULTS
from bot.chat.registration import register_commands
from bot.chores import repeat
from bot.clock import wall_clock
from bot.errors import StorageUnavailableError, TinkertoeError
from bot.learning.trainer import Trainer
from bot.metrics import Gauges
from bot.storage.servers import note_membership, purge_removed_servers
from bot.storage.tallies import compact_tallies
from bot.storage.weights import count_lessons
from bot.workers import Worker

log = logging.getLogger(__name__)


async def _collect_young_garbage() -> None:
    gc.collect(1)


class Upkeep:
    def __init__(self, client: Client, trainer: Trainer, workers: Sequence[Worker]) -> None:
        self._client = client
        self._database = client.service.database
        self._trainer = trainer
        self._workers = workers
        self._registered = False

    def chores(self) -> list[Coroutine[Any, Any, None]]:
        # Left to itself, the collector runs on every wave of clicks, finds nothing, and takes a
        # seventh of the time. So it skips what is loaded by now, and runs by the clock.
        gc.freeze()
        gc.set_threshold(200_000)
        timekeeper, brains = self._client.timekeeper, self._client.service.brains
        return [
            repeat("Registering the commands", self._register, 5, longest_rest=900),
            repeat("Watching the clock", timekeeper.watch, 0.5),
            repeat("Timing games", timekeeper.sweep, 0.5),
            repeat("Loading weights", lambda: brains.refresh(self._database), 1),
            repeat("Learning from games", self._trainer.learn_from_people, 0.5),
            repeat("Self-play", self._trainer.practise, 1, longest_rest=30),
            repeat("Noting servers", self._note_servers, 1),
            repeat("Collecting garbage", _collect_young_garbage, 1),
            repeat("Tidying", self._tidy, 30),
        ]

    async def gauges(self) -> Gauges:
        gauges: Gauges = {
            "discord_up": self._client.is_connected(),
            "trains": self._trainer.leading,
        }
        try:
            async with self._database.transaction() as transaction:
                waiting = await count_lessons(transaction)
        except TinkertoeError:
            return gauges | {"database_up": 0}
        return gauges | {"database_up": 1, "games_to_learn": waiting}

    async def _register(self) -> None:
        try:
            self._registered = self._registered or await register_commands(self._client)
        except DISCORD_FAULTS as error:
            raise TinkertoeError(str(error)) from None

    async def _note_servers(self) -> None:
        client = self._client
        if client.membership_changed and client.is_ready() and client.is_connected():
            client.membership_changed = False
            present, shards = {guild.id for guild in client.guilds}, client.timekeeper.shards
            try:
                await note_membership(self._database, shards, present, wall_clock())
            except StorageUnavailableError:
                client.membership_changed = True
                raise

    async def _tidy(self) -> None:
        client = self._client
        client.display.forget_old_tokens()
        gc.collect()
        for worker in self._workers:
            await worker.stop_if_idle()
        # Not before the servers are noted: one may have added the bot again while it was down.
        if self._trainer.leading and client.is_ready() and not client.membership_changed:
            await compact_tallies(self._database)
            if purged := await purge_removed_servers(self._database, wall_clock()):
                log.info("Deleted the data of %d servers that removed the bot", purged)
