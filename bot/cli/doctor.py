"""`tinkertoe doctor`: a check of settings and data. Only `--mend` changes the data."""

import os
import sys
from argparse import Namespace
from contextlib import AsyncExitStack
from dataclasses import replace

from bot.app.wiring import load_extensions, load_formats
from bot.cli.run import check_token
from bot.db.database import Database
from bot.db.leases import TIDIER
from bot.db.schema import connect, has_database, migrations, open_database, stored_format
from bot.errors import TinkertoeError
from bot.features.operations.backups import expired_copies, scheduled_backups
from bot.features.operations.recount import find_discrepancies, mend_discrepancies
from bot.games.store import count_finished
from bot.integrity.inspection import (
    find_damage,
    list_set_aside,
    rebuild_set_aside,
    set_aside_damage,
)
from bot.players.deletions import being_erased
from bot.runtime.clock import HOUR, MINUTE, wall_clock
from bot.runtime.config import Purpose, Settings
from bot.runtime.disk import free_space, obstacle
from bot.runtime.env_file import settings_file
from bot.training.queue import count_queued
from bot.training.store import Kind, kinds_of, load_versions
from bot.training.text import describe_champion
from learner.game.rules import BOARDS

LEAST_FREE_SPACE = 100 * 2**20
# A periodic job that is this late is not being done.
LATE = 10 * MINUTE


def _check_directory(settings: Settings) -> list[str]:
    free = free_space(settings.data_dir)
    print(f"Data directory: {settings.data_dir} ({free // 2**20:,} MB free)")
    paths = settings.database_file, settings.backup_dir, settings.data_dir / "locks"
    problems = [f"cannot write {path}: {why}" for path in paths if (why := obstacle(path))][:1]
    return problems or ([] if free >= LEAST_FREE_SPACE else ["the disk is nearly full"])


def _advice(settings: Settings, has_data: bool, now: int) -> list[str]:
    """What a host should know, though the bot works all the same."""
    advice = [] if has_data else [settings.not_found]
    env_file = settings_file(os.environ)
    has_secret = (settings.token or settings.database_url) and env_file.is_file()
    if has_secret and sys.platform != "win32" and env_file.stat().st_mode & 0o044:
        advice.append(f"other users can read {env_file.absolute()}: chmod 600 {env_file}")
    if has_data and not (settings.database_url or scheduled_backups(settings, now)):
        mend = "`tinkertoe run` makes one" if settings.backup_hours else "BACKUP_HOURS is 0"
        advice.append(f"there is no backup in {settings.backup_dir}; {mend}")
    for file in expired_copies(settings, now - LATE):
        advice.append(f"{file} has expired, and may hold deleted people: delete it, or start `run`")
    return advice


async def _check_backups(settings: Settings, database: Database) -> list[str]:
    if settings.database_url:
        print("Backups: none are made of PostgreSQL; schedule pg_dump")
        return []
    for file, age in list(scheduled_backups(settings, wall_clock()).items())[:1]:
        print(f"Newest backup: {age / HOUR:,.1f} hours old, {file}")
        is_late = 0 < settings.backup_hours * HOUR < age - LATE
        if is_late and await database.any_leased([TIDIER]):
            return ["the scheduled backup is late; the bot's log says if it failed"]
    return []


async def _check_data(settings: Settings, database: Database, version: int) -> list[str]:
    if version < len(migrations()):
        print(f"Database: {settings.place}, format {version}; `run` will bring it up to date")
        return []
    if damage := [str(each) async for each in find_damage(database, load_formats())]:
        # The other checks would trip over it.
        print(f"Database: {settings.place}, format {version}")
        return [f"{each}: run `doctor --mend`" for each in damage]
    games, waiting = await count_finished(database, 0, 2**62), await count_queued(database)
    print(f"Database: {settings.place}, whole, format {version}")
    print(f"Games: {games:,} finished, {waiting:,} waiting to be learned")
    problems = []
    for name, rules in BOARDS.items():
        for kind in kinds_of(rules):
            for stored in (await load_versions(database, rules, kind, 1)).values():
                if stored is None:
                    problems.append(
                        f"the {kind} weights of {name} are damaged; earlier ones stand in"
                    )
                elif kind is Kind.CHAMPION:
                    print(f"{name}: {describe_champion(stored.metadata)}")
    mendable = await list_set_aside(database) + await find_discrepancies(database)
    problems += [f"{each}: run `doctor --mend`" for each in mendable]
    if erasing := await being_erased(database, wall_clock() - LATE):
        problems.append(f"{len(erasing)} deletions of people's data wait for `tinkertoe run`")
    return problems


async def _mend(settings: Settings) -> None:
    async with open_database(settings, check=True) as database:
        formats = load_formats()
        await set_aside_damage(database, formats, wall_clock())
        damaged = await list_set_aside(database)
        await rebuild_set_aside(database, formats)
        miscounted = await find_discrepancies(database)
        if miscounted:
            await mend_discrepancies(database)
        if damaged or miscounted:
            print("\n- ".join(["Mended:", *damaged, *miscounted]))


async def _check_discord(token: str, database: Database | None) -> list[str]:
    from bot.chat.checkup import check_application

    summary, problems = await check_application(token, load_extensions(), database)
    print(f"Discord: {summary}")
    return problems


async def doctor(settings: Settings, arguments: Namespace) -> None:
    if settings.token or arguments.discord:
        check_token(settings.token)
    print(
        "Settings: fine.",
        "A token is set." if settings.token else "No DISCORD_TOKEN, which only `run` needs.",
    )
    problems, version, database = _check_directory(settings), 0, None
    async with AsyncExitStack() as stack:
        if has_database(settings):
            if arguments.mend:
                await _mend(replace(settings, purpose=Purpose.CHANGE))
            database = await stack.enter_async_context(connect(settings))
            await database.check()
            if version := await stored_format(database):
                problems += await _check_data(settings, database, version)
                problems += await _check_backups(settings, database)
        if arguments.discord:
            problems += await _check_discord(settings.token, database if version else None)
    for note in (advice := _advice(settings, version > 0, wall_clock())):
        print(f"Warning: {note}")
    if problems:
        raise TinkertoeError("\n- ".join(["found these problems:", *problems]))
    print("Nothing else was found." if advice else "No problems found.")
