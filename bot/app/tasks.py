"""What a running bot does besides answering."""

import logging
from collections.abc import Awaitable, Callable
from functools import partial

from bot.app.teaching import teaching_tasks
from bot.app.wiring import Learning
from bot.chat.client import Client
from bot.chat.faults import DISCORD_FAULTS
from bot.chat.limits import BannedError
from bot.chat.registration import register_commands
from bot.chat.reminders import Reminders
from bot.db.leases import TIDIER
from bot.errors import StorageUnavailableError, TinkertoeError
from bot.features.operations.backups import Backups, backup_age_seconds
from bot.games.deadlines import Timekeeper
from bot.games.store import count_finished
from bot.players.servers import note_membership, purge_removed_servers
from bot.ratings.ageing import age_standings
from bot.runtime.clock import HOUR, MINUTE, Task, repeat, wall_clock
from bot.runtime.config import Settings
from bot.runtime.metrics import Gauges
from bot.training.queue import count_queued
from bot.training.text import learning_summary

log = logging.getLogger(__name__)


async def _register(client: Client) -> None:
    try:
        if client.commands_in_doubt and await register_commands(client):
            client.commands_in_doubt = False
    except BannedError:
        raise
    except DISCORD_FAULTS as error:
        raise TinkertoeError(str(error)) from None


class PeriodicTasks:
    def __init__(
        self,
        settings: Settings,
        client: Client,
        timekeeper: Timekeeper,
        learning: Learning,
    ) -> None:
        self._settings = settings
        self._client = client
        self._timekeeper = timekeeper
        self._learning = learning
        self._backups = Backups(settings)
        self._database = client.context.database
        self._clock = client.context.clock
        # Only a bot asks for this lease, so no other command can keep its jobs from being done.
        self.lease = self._database.lease(TIDIER)
        self._last_report = self._clock()
        self._report_every = MINUTE

    def tasks(self) -> list[Task]:
        tasks = [
            *self._timekeeper.tasks(),
            *self._learning.tasks(),
            *teaching_tasks(self._client),
            repeat("Reminding players", Reminders(self._client).tend, 0.5),
            repeat("Registering the commands", partial(self._unless_banned, _register), 5, 900),
            repeat("Noting servers", self._note_servers, 1),
            repeat("Forgetting old tokens", self._forget_old_tokens, 30),
            repeat("Reporting", self.report, 5),
            self._in_one_process("Tidying the records", self._client.context.tidy, 5),
            self._in_one_process("Ageing ratings", self._age, 5),
            self._in_one_process("Deleting removed servers", self._purge, 5),
            repeat("Scrubbing", self._scrub, 600),
        ]
        for extension in self._client.extensions:
            for name, step in extension.every_second.items():
                tasks.append(repeat(name, partial(self._unless_banned, step), 1))
        if not self._settings.database_url:
            tasks.append(self._in_one_process("Backing up", self._back_up, 1, longest_rest=900))
        return tasks

    async def gauges(self) -> Gauges:
        gauges: Gauges = {
            "discord_up": self._client.is_connected() and not self._client.limits.is_failing,
            "trains": self._learning.background.leading,
        }
        if not self._settings.database_url:
            gauges["backup_age_seconds"] = backup_age_seconds(self._settings, self._clock())
        try:
            async with self._database.transaction() as transaction:
                waiting = await count_queued(transaction)
        except TinkertoeError:
            return gauges | {"database_up": 0}
        return gauges | {"database_up": 1, "games_to_learn": waiting}

    async def _unless_banned(self, step: Callable[[Client], Awaitable[object]]) -> object:
        """For a task that talks to Discord, and could only fill the log during a ban."""
        await self._client.limits.wait_out_ban()
        try:
            return await step(self._client)
        except BannedError:
            return False

    async def report(self) -> None:
        """Logs what was played and learned: a minute after the start, and then every hour."""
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

    def _in_one_process(
        self, name: str, job: Callable[[], Awaitable[object]], every: float, longest_rest: float = 2
    ) -> Task:
        async def step() -> object:
            return await self.lease.hold() and await job()

        return repeat(name, step, every, longest_rest)

    async def _back_up(self) -> None:
        await self._backups.tend(self._clock())

    async def _scrub(self) -> None:
        """For a deletion that came while a long read kept the log in use."""
        if not await self._database.scrub():
            raise TinkertoeError("a long read keeps deleted rows in the database's log")

    async def _note_servers(self) -> None:
        """Stores which servers have added or removed the bot."""
        client = self._client
        if client.membership_changed and client.is_ready() and client.is_connected():
            client.membership_changed = False
            present = {guild.id for guild in client.guilds}
            try:
                await note_membership(self._database, client.own_shards, present, wall_clock())
            except StorageUnavailableError:
                client.membership_changed = True
                raise

    async def _forget_old_tokens(self) -> None:
        self._client.display.forget_old()

    async def _age(self) -> bool:
        return await age_standings(self._database, self._clock())

    async def _purge(self) -> None:
        # Not before the servers are noted: one may have added the bot again while it was down.
        noted = self._client.is_ready() and not self._client.membership_changed
        if not noted:
            return
        purged = await purge_removed_servers(self._database, wall_clock())
        if purged:
            log.info("Deleted the data of %d servers that removed the bot", purged)
