"""What a running bot does for its host."""

import logging

from bot.chat.client import Client
from bot.chat.faults import DISCORD_FAULTS
from bot.chat.registration import register_commands
from bot.errors import TinkertoeError
from bot.learning.background import BackgroundLearner
from bot.reports.training import learning_summary
from bot.runtime.clock import HOUR, MINUTE
from bot.runtime.config import Settings
from bot.runtime.metrics import Gauges
from bot.runtime.periodic import Task, repeat
from bot.runtime.workers import Worker
from bot.services.backups import back_up_if_due
from bot.storage.activity import count_finished
from bot.storage.lessons import count_lessons

log = logging.getLogger(__name__)


class Housekeeping:
    def __init__(self, settings: Settings, client: Client, learner: BackgroundLearner) -> None:
        self._settings = settings
        self._client = client
        self._database = client.services.database
        self._learner = learner
        self._clock = client.services.clock
        self._last_report = self._clock()
        self._report_every = MINUTE

    def tasks(self) -> list[Task]:
        tasks = [
            repeat("Registering the commands", self._register, 5, longest_rest=900),
            repeat("Reporting", self.report, 5),
            # For a deletion that came while a long read kept the log in use.
            repeat("Scrubbing", self._database.scrub, 600),
        ]
        if self._settings.backup_hours and self._settings.database_url:
            log.warning("BACKUP_HOURS is for SQLite; with DATABASE_URL, schedule pg_dump")
        elif self._settings.backup_hours:
            tasks.append(repeat("Backing up", self._back_up, 1, longest_rest=900))
        return tasks

    async def gauges(self) -> Gauges:
        gauges: Gauges = {
            "discord_up": self._client.is_connected(),
            "trains": self._learner.leading,
        }
        try:
            async with self._database.transaction() as transaction:
                waiting = await count_lessons(transaction)
        except TinkertoeError:
            return gauges | {"database_up": 0}
        return gauges | {"database_up": 1, "games_to_learn": waiting}

    async def _register(self) -> None:
        try:
            if self._client.commands_in_doubt and await register_commands(self._client):
                self._client.commands_in_doubt = False
        except DISCORD_FAULTS as error:
            raise TinkertoeError(str(error)) from None

    async def report(self) -> None:
        """A minute after the start, and then every hour."""
        since, now = self._last_report, self._clock()
        if abs(now - since) >= self._report_every:
            played = await count_finished(self._database, since, now)
            log.info(
                "Games finished in the last %d min: %d. So far, %s",
                abs(now - since) // MINUTE,
                played,
                await learning_summary(self._database),
            )
            self._last_report, self._report_every = now, HOUR

    async def _back_up(self) -> None:
        # The process that trains is the only one, and a worker can be ended at a shutdown.
        if self._learner.leading:
            worker = Worker("backup", timeout=3600, nice=10)
            try:
                await back_up_if_due(self._settings, worker, self._clock())
            finally:
                await worker.close()
