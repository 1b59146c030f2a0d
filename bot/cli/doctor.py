"""`tinkertoe doctor`: a check of settings and data. Only `--mend` changes the data."""

import math
import os
import sys
from argparse import Namespace
from contextlib import AsyncExitStack
from dataclasses import replace

from bot.app.wiring import load_extensions, load_formats
from bot.cli.run import check_token
from bot.db.database import Database
from bot.db.schema import (
    connect,
    has_database,
    migrations,
    open_database,
    stored_format,
    why_no_database,
)
from bot.errors import TinkertoeError
from bot.features.operations.backup_checks import LATE, check_backups
from bot.features.operations.recount import find_discrepancies, mend_discrepancies
from bot.games.store import count_finished
from bot.integrity.inspection import (
    find_damage,
    list_set_aside,
    rebuild_set_aside,
    set_aside_damage,
)
from bot.players.deletions import being_erased
from bot.runtime.clock import wall_clock
from bot.runtime.config import Purpose, Settings
from bot.runtime.disk import free_space, obstacle
from bot.runtime.env_file import settings_file
from bot.training.queue import count_queued
from bot.training.store import Kind, kinds_of, load_versions
from bot.training.text import describe_champion
from learner.game.rules import BOARDS

LEAST_FREE_SPACE = 100 * 2**20
READABLE_BY_OTHERS = 0o044


class Checkup:
    """Prints facts as it finds them. With only `warnings`, the bot works all the same."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.warnings: list[str] = []
        self.problems: list[str] = []

    def check_directory(self) -> None:
        settings = self._settings
        free = free_space(settings.data_dir)
        print(f"Data directory: {settings.data_dir} ({free // 2**20:,} MB free)")
        for path in (settings.database_file, settings.backup_dir, settings.data_dir / "locks"):
            if why := obstacle(path):
                self.problems.append(f"cannot write {path}: {why}")
                return
        if free < LEAST_FREE_SPACE:
            self.problems.append("the disk is nearly full")

    def check_secrets(self) -> None:
        file = settings_file(os.environ)
        has_secret = (self._settings.token or self._settings.database_url) and file.is_file()
        if has_secret and sys.platform != "win32" and file.stat().st_mode & READABLE_BY_OTHERS:
            self.warnings.append(f"other users can read {file.absolute()}: chmod 600 {file}")

    async def check_database(self, database: Database, version: int) -> None:
        place = self._settings.place
        if version < len(migrations()):
            print(f"Database: {place}, format {version}; `run` will bring it up to date")
            return
        damaged = list(map(str, await find_damage(database, load_formats())))
        print(f"Database: {place}, {'damaged' if damaged else 'whole'}, format {version}")
        if damaged:  # the other checks would trip over it
            self._to_mend(damaged)
            return
        await self._check_records(database)
        await self._check_weights(database)
        backups = await check_backups(self._settings, database, wall_clock())
        for fact in backups.facts:
            print(fact)
        self.warnings += backups.warnings
        self.problems += backups.problems

    async def _check_records(self, database: Database) -> None:
        games, waiting = await count_finished(database, 0, 2**62), await count_queued(database)
        print(f"Games: {games:,} finished, {waiting:,} waiting to be learned")
        self._to_mend(await list_set_aside(database))
        self._to_mend(await find_discrepancies(database))
        erasing = await being_erased(database, wall_clock() - LATE)
        if erasing:
            self.problems.append(
                f"{len(erasing)} deletions of people's data wait for `tinkertoe run`"
            )

    async def _check_weights(self, database: Database) -> None:
        for name, rules in BOARDS.items():
            for kind in kinds_of(rules):
                for newest in (await load_versions(database, rules, kind, 1)).values():
                    if newest is None:
                        self.problems.append(
                            f"the {kind} weights of {name} are damaged; earlier ones stand in"
                        )
                    elif kind is Kind.CHAMPION:
                        print(f"{name}: {describe_champion(newest.metadata)}")

    async def check_discord(self, database: Database | None) -> None:
        from bot.chat.checkup import check_application

        token = self._settings.token
        summary, problems = await check_application(token, load_extensions(), database)
        print(f"Discord: {summary}")
        self.problems += problems

    def _to_mend(self, problems: list[str]) -> None:
        self.problems += [f"{problem}: run `doctor --mend`" for problem in problems]


async def _mend(settings: Settings) -> None:
    async with open_database(replace(settings, purpose=Purpose.CHANGE), check=True) as database:
        formats = load_formats()
        await set_aside_damage(database, formats, wall_clock(), most_removed=math.inf)
        damaged = await list_set_aside(database)
        await rebuild_set_aside(database, formats)
        miscounted = await find_discrepancies(database)
        if miscounted:
            await mend_discrepancies(database)
        if damaged or miscounted:
            print("\n- ".join(["Mended:", *damaged, *miscounted]))


async def doctor(settings: Settings, arguments: Namespace) -> None:
    if settings.token or arguments.discord:
        check_token(settings.token)
    token = "A token is set." if settings.token else "No DISCORD_TOKEN, which only `run` needs."
    print(f"Settings: fine. {token}")
    checkup, version, database = Checkup(settings), 0, None
    checkup.check_directory()
    checkup.check_secrets()
    async with AsyncExitStack() as stack:
        if has_database(settings):
            if arguments.mend:
                await _mend(settings)
            database = await stack.enter_async_context(connect(settings))
            await database.check()
            version = await stored_format(database)
        if database and version:
            await checkup.check_database(database, version)
        else:
            checkup.problems.append(await why_no_database(settings))
        if arguments.discord:
            await checkup.check_discord(database if version else None)
    for warning in checkup.warnings:
        print(f"Warning: {warning}")
    if checkup.problems:
        raise TinkertoeError("\n- ".join(["found these problems:", *checkup.problems]))
    print("Nothing else was found." if checkup.warnings else "No problems found.")
