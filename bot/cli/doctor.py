"""`tinkertoe doctor`: a check of settings and data. Only `--mend` changes the data."""

from argparse import Namespace

from bot.app.wiring import load_extensions
from bot.cli.run import check_token
from bot.db.database import Database
from bot.db.leases import TIDIER
from bot.db.schema import connect, has_database, migrations, open_database, stored_format
from bot.errors import TinkertoeError
from bot.features.operations.backups import scheduled_backups
from bot.features.operations.recount import find_discrepancies, mend_discrepancies
from bot.players.deletions import being_erased
from bot.runtime.clock import HOUR, MINUTE, wall_clock
from bot.runtime.config import Settings
from bot.runtime.disk import can_write, free_space
from bot.training.queue_store import count_queued
from bot.training.store import Kind, load_versions
from bot.training.text import describe_champion
from learner.game.rules import BOARDS

LEAST_FREE_SPACE = 100 * 2**20
# A periodic job that is this late is not being done.
LATE = 10 * MINUTE


def _check_directory(settings: Settings) -> list[str]:
    free = free_space(settings.data_dir)
    print(f"Data directory: {settings.data_dir} ({free // 2**20:,} MB free)")
    paths = settings.data_dir, settings.database_file
    problems = [f"{path} is not writable" for path in paths if not can_write(path)][:1]
    return problems + ([] if free >= LEAST_FREE_SPACE else ["the disk is nearly full"])


async def _check_jobs(settings: Settings, database: Database) -> list[str]:
    due, problems = wall_clock() - LATE, []
    if waiting := await being_erased(database, due):
        problems.append(f"{len(waiting)} deletions of people's data wait for `tinkertoe run`")
    if settings.backup_hours and not settings.database_url and await database.any_leased([TIDIER]):
        newest = max(scheduled_backups(settings.backup_dir), default=0)
        if newest + settings.backup_hours * HOUR < due:
            problems.append("the scheduled backup is late; the bot's log says if it failed")
    return problems


async def _check_data(settings: Settings, database: Database) -> list[str]:
    await database.check()
    version = await stored_format(database)
    if version < len(migrations()):
        print(f"Database: format {version}; the next command will bring it up to date")
        return []
    waiting = await count_queued(database)
    print(f"Database: whole, format {version}, {waiting} games waiting to be learned")
    problems = []
    for name, rules in BOARDS.items():
        for kind in Kind:
            for stored in (await load_versions(database, rules, kind, 1)).values():
                if stored is None:
                    problems.append(
                        f"the {kind} weights of {name} are damaged; earlier ones stand in"
                    )
                elif kind is Kind.CHAMPION:
                    print(f"{name}: {describe_champion(stored.metadata)}")
    problems += [f"{each}: run `doctor --mend`" for each in await find_discrepancies(database)]
    return problems + await _check_jobs(settings, database)


async def _mend(settings: Settings) -> None:
    async with open_database(settings, check=True) as database:
        if found := await find_discrepancies(database):
            await mend_discrepancies(database)
            print("\n- ".join(["Mended:", *found]))


async def _check_discord(token: str) -> list[str]:
    from bot.chat.checkup import check_application

    summary, problems = await check_application(token, load_extensions())
    print(f"Discord: {summary}")
    return problems


async def doctor(settings: Settings, arguments: Namespace) -> None:
    if settings.token or arguments.discord:
        check_token(settings.token)
    print(
        "Settings: fine.",
        "A token is set." if settings.token else "No DISCORD_TOKEN, which only `run` needs.",
    )
    problems = _check_directory(settings)
    if has_database(settings):
        if arguments.mend:
            await _mend(settings)
        async with connect(settings) as database:
            problems += await _check_data(settings, database)
    else:
        print("Database: none yet")
    if arguments.discord:
        problems += await _check_discord(settings.token)
    if problems:
        raise TinkertoeError("\n- ".join(["found these problems:", *problems]))
    print("No problems found.")
