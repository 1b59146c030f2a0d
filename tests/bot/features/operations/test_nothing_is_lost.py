"""Any history of a host's, on real files: no game's last copy goes, and nobody deleted returns."""

import asyncio
import os
import shutil
import sqlite3
import tempfile
from argparse import Namespace
from contextlib import ExitStack, closing
from pathlib import Path
from unittest.mock import patch

from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from bot.cli.backups import backup, restore
from bot.cli.safeguards import run_command
from bot.db.copies import all_copies
from bot.db.database import write
from bot.db.files import with_companions
from bot.db.schema import has_database, open_database
from bot.errors import BadDatabaseError
from bot.features.operations.backups import Backups
from bot.features.privacy import FEATURE as PRIVACY
from bot.players.person import Person
from bot.runtime.clock import DAY, MINUTE, SECOND, WEEK
from bot.runtime.config import Settings
from tests.support.table import Table, forget

IDS = ["101010101", "202020202"]
PEOPLE = st.sampled_from(IDS)
RIVAL = Person("303030303", "Rival", "Rival")


def games_in(file):
    """Each game's id, with the name of its first player."""
    if not (file.exists() and file.stat().st_size):
        return {}
    with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as connection:
        return dict(connection.execute("SELECT id, x_name FROM games"))


def bytes_of(file):
    return b"".join(part.read_bytes() for part in with_companions(file) if part.exists())


class Host(RuleBasedStateMachine):
    """Someone who deletes their data comes back under a new name, so each name has one fate."""

    def __init__(self):
        super().__init__()
        self.stack = ExitStack()
        self.folder = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        self.wait_for = self.stack.enter_context(asyncio.Runner()).run
        self.now = 1_800_000_000_000
        for module in ("bot.db.copies", "bot.cli.backups"):
            self.stack.enter_context(patch(f"{module}.wall_clock", lambda: self.now))
        self.names = {player: f"Name{player}-first" for player in IDS}
        self.deleted = {}  # names, with the time
        self.played = {}  # games, with the name
        self.must_survive = set()
        self.hosts_copies = []

    def teardown(self):
        self.stack.close()

    @initialize(keep=st.sampled_from([1, 7]), hours=st.sampled_from([24, 0]))
    def install(self, keep, hours):
        self.settings = Settings(self.folder / "data", backup_keep=keep, backup_hours=hours)
        self.live = self.settings.database_file
        self.stop()
        for player in IDS:
            self.play(player)
        self.take_a_copy_away()
        self.run_for(0)

    def own_copies(self):
        return list(all_copies(self.settings, self.now))

    def games_on_disk(self):
        return {game for file in (self.live, *self.own_copies()) for game in games_in(file)}

    def with_table(self, work):
        """As a command would. It is refused if, and only if, the database has been lost."""

        async def command(settings, _):
            async with open_database(settings) as database:
                table = Table(database)
                table.now = self.now
                await work(table)

        self.now += MINUTE
        is_lost = not has_database(self.settings) and self.own_copies()
        try:
            self.wait_for(run_command(command, self.settings, Namespace(command="run")))
        except BadDatabaseError as refusal:
            assert is_lost and any(str(copy) in str(refusal) for copy in self.own_copies())
            assert not has_database(self.settings)
        else:
            assert not is_lost

    @rule(player=PEOPLE)
    def play(self, player):
        async def work(table):
            table._ids = iter([self.now])
            person = Person(player, self.names[player], self.names[player])
            game = await table.duel([0], person, RIVAL)
            await table.service.resign(game.id, RIVAL)
            self.played[game.id] = person.name

        self.with_table(work)

    @rule(player=PEOPLE)
    def delete_data(self, player):
        async def work(table):
            await forget(table.service, Person(player, ""))
            self.deleted[self.names[player]] = self.now
            self.names[player] = f"Name{player}-{self.now}"

        self.with_table(work)

    @rule()
    def stop(self):
        self.backups = Backups(self.settings)

    @rule(days=st.sampled_from([0, 1, 8, 100]))
    def run_for(self, days):
        async def work(table):
            await PRIVACY.tidy(table.context)
            await self.backups.tend(self.now)
            overdue = [name for name, when in self.deleted.items() if self.now - when > WEEK]
            for copy in self.own_copies():
                assert not any(name.encode() in bytes_of(copy) for name in overdue)

        self.now += days * DAY
        self.with_table(work)

    @rule(how=st.sampled_from(["delete", "truncate", "delete the games", "start afresh"]))
    def lose_the_database(self, how):
        self.stop()
        if how == "delete the games":
            self.with_table(lambda table: write(table.database, "DELETE FROM games"))
        else:
            for part in with_companions(self.live):
                part.unlink(missing_ok=True)
        if how == "truncate":
            self.live.touch()
        if how == "start afresh":  # as an earlier release did, in silence
            with patch("bot.db.schema.candidates_to_restore", lambda _: []):
                self.wait_for(self._start())
        self.must_survive = self.games_on_disk()

    async def _start(self):
        async def command(settings, _):
            async with open_database(settings):
                pass

        await run_command(command, self.settings, Namespace(command="run"))

    @rule()
    def take_a_copy_away(self):
        if has_database(self.settings):
            self.now += SECOND
            self.hosts_copies.append(self.folder / f"{self.now}.db")
            self.wait_for(backup(self.settings, Namespace(file=self.hosts_copies[-1])))

    @rule(choice=st.integers(0, 99), by_hand=st.booleans())
    def restore_a_copy(self, choice, by_hand):
        copies = self.hosts_copies + self.own_copies()
        copy, before = copies[choice % len(copies)], set(self.own_copies())
        self.stop()
        self.now += MINUTE
        if by_hand:
            for part in with_companions(self.live):
                part.unlink(missing_ok=True)
            shutil.copyfile(copy, self.live)
            self.must_survive = self.games_on_disk()
            self.wait_for(self._start())
        else:
            self.wait_for(restore(self.settings, Namespace(file=copy)))
        for aside in set(self.own_copies()) - before:
            os.utime(aside, (self.now / SECOND,) * 2)
        assert games_in(self.live).keys() == games_in(copy).keys()

    @invariant()
    def no_game_loses_its_last_copy(self):
        on_disk = self.games_on_disk()
        assert self.must_survive <= on_disk
        self.must_survive = on_disk

    @invariant()
    def the_deleted_stay_deleted_and_nobody_else_is(self):
        assert not any(name.encode() in bytes_of(self.live) for name in self.deleted)
        for game, name in games_in(self.live).items():
            assert name == ("" if self.played[game] in self.deleted else self.played[game])


TestHost = Host.TestCase
TestHost.settings = hypothesis_settings(max_examples=15, stateful_step_count=20)
