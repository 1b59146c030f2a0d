"""Opening the database, and its format: numbered migrations, each applied once."""

import logging
import re
import tempfile
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from functools import cache
from importlib.resources import files
from pathlib import Path

from bot.db.copies import candidates_to_restore, copy_to_restore
from bot.db.database import COMMAND_TIMEOUT, Database, Location, Transaction
from bot.db.files import count_games, readable
from bot.db.leases import PLAYING
from bot.db.ledger import NO_LEDGER, Ledger
from bot.db.locks import using
from bot.db.sqlite import Sqlite
from bot.errors import BadDatabaseError, DamagedError, TinkertoeError, UsageError
from bot.runtime.config import Purpose, Settings

log = logging.getLogger(__name__)

QUICK_TO_CHECK = 50 * 2**20
# Editors and file managers leave other files in the same folder.
MIGRATION_NAME = re.compile(r"[0-9]{3}_[a-z_]+\.sql")


@cache
def migrations() -> list[str]:
    """The scripts in order. A database's format is the number of them that it has had."""
    folder = files("bot.db") / "migrations"
    names = sorted(entry.name for entry in folder.iterdir() if MIGRATION_NAME.fullmatch(entry.name))
    return [(folder / name).read_text("utf-8") for name in names]


def _statements(script: str) -> list[str]:
    without_comments = re.sub("--.*", "", script)
    return [statement for statement in without_comments.split(";") if statement.strip()]


async def _format(transaction: Transaction, newest: int) -> int:
    tables = await transaction.table_names()
    if not tables:
        return 0
    rows = []
    if "format" in tables:
        rows = [row async for row in transaction.stream_as_stored("SELECT version FROM format")]
    if not rows:
        raise BadDatabaseError(
            "this database is not Tinkertoe's, and was left as it is. "
            "Point DATA_DIR or DATABASE_URL at an empty one."
        )
    version = rows[0][0]
    if not isinstance(version, int) or version < 1:
        raise DamagedError(
            f"the database is damaged (its format is {version!r:.20}) and was left as it is. "
            "Put a backup in its place."
        )
    if version > newest:
        raise BadDatabaseError(
            f"this database has format {version}, from a newer Tinkertoe; this one reads up to "
            f"{newest}. It was left as it is. Upgrade Tinkertoe, or `tinkertoe restore` a backup."
        )
    return version


async def stored_format(database: Database, newest: int | None = None) -> int:
    """0 for an empty database. Raises `BadDatabaseError` for one that cannot be used."""
    async with database.transaction(read_only=True) as transaction:
        return await _format(transaction, newest or len(migrations()))


async def _refuse_if_in_play(database: Database, version: int) -> None:
    """An older process would go on writing in its own format. A newer one has no lease yet."""
    if await database.any_leased(PLAYING):
        raise TinkertoeError(
            f"an older Tinkertoe is still running on this data, which has format {version}. "
            "Stop it, on every shard and in every terminal, and try again. Nothing was changed."
        )


async def migrate(database: Database, scripts: Sequence[str]) -> int:
    """Returns the format that it had."""
    version = await stored_format(database, len(scripts))
    await database.prepare(is_new=not version)
    if version == len(scripts):
        return version
    await database.check()
    async with database.transaction() as transaction:
        await transaction.wait_for_turn("migration")
        version = await _format(transaction, len(scripts))
        if version == len(scripts):
            return version
        if version:
            await _refuse_if_in_play(database, version)
            await database.back_up(version)
        else:
            await transaction.execute("CREATE TABLE format (version INTEGER NOT NULL)")
            await transaction.execute("INSERT INTO format VALUES (0)")
        for script in scripts[version:]:
            # One by one, because SQLite's executescript would commit the transaction first.
            for statement in _statements(script):
                await transaction.execute(statement)
        await transaction.execute("UPDATE format SET version = $1", len(scripts))
        # One may have started meanwhile.
        await _refuse_if_in_play(database, version)
    return version


@asynccontextmanager
async def open_database(
    settings: Settings, check: bool = False, alone: bool = False, or_empty: bool = False
) -> AsyncIterator[Database]:
    """The database in today's format. It is searched for damage if `check`, or if that is quick.

    Where there is none, a command whose purpose is to start one does so, one that asks for
    `or_empty` gets a temporary one, and any other fails. All fail if there are copies of one.
    """
    may_start = settings.purpose is Purpose.START
    if not has_database(settings):
        await _refuse_if_lost(settings)
    if may_start or has_database(settings):
        async with connect(settings, alone=alone) as database:
            if check or _is_quick_to_check(database):
                await database.check()
            is_new = not await stored_format(database)
            if is_new:
                await _refuse_if_lost(settings)
            if may_start or not is_new:
                await _bring_up_to_date(settings, database)
                yield database
                return
    if not or_empty:
        raise UsageError(settings.not_found)
    log.warning("%s", settings.not_found)
    with tempfile.TemporaryDirectory() as folder:
        async with connect_to(Path(folder, "tinkertoe.db")) as empty:
            await migrate(empty, migrations())
            yield empty


def _is_quick_to_check(database: Database) -> bool:
    file = database.location
    return isinstance(file, Path) and file.stat().st_size < QUICK_TO_CHECK


async def _bring_up_to_date(settings: Settings, database: Database) -> None:
    newest = len(migrations())
    found = await migrate(database, migrations())
    if not found:
        log.info("Started a new database at %s", settings.place)
    elif found < newest:
        log.info("Migrated %s from format %d to %d", settings.place, found, newest)
    if not await database.fetch("SELECT 1 FROM games LIMIT 1"):
        await _warn_if_emptied(settings)


async def _warn_if_emptied(settings: Settings) -> None:
    if settings.database_url:
        if await count_games(settings.database_file):
            log.warning(
                "%s has no games, but %s has. `tinkertoe move-to-postgres` moves them, into an "
                "empty database.",
                settings.place,
                settings.database_file,
            )
        return
    for copy in candidates_to_restore(settings):
        if await count_games(copy):
            log.warning("The database has no games. To get them back: tinkertoe restore %s", copy)
            return


def has_database(settings: Settings) -> bool:
    """Whether there is anything to connect to. A file with no bytes does not count."""
    file = settings.database_file
    return bool(settings.database_url) or (file.exists() and file.stat().st_size > 0)


def _is_lost(settings: Settings) -> bool:
    """Whether, with no database, there are copies to show that there was one."""
    return not settings.database_url and bool(candidates_to_restore(settings))


async def advice_to_restore(settings: Settings) -> str:
    if settings.database_url:
        return "Use pg_restore."
    copy = await copy_to_restore(settings)
    if copy is None:
        return f"{settings.backup_dir} has no good backup."
    return f"The newest good backup is {copy}"


async def why_no_database(settings: Settings) -> str:
    """What to tell a host who has none."""
    if not _is_lost(settings):
        return settings.not_found
    return (
        f"there is no database at {settings.place}, or it is empty, but there are copies of one. "
        f"Put one back with `tinkertoe restore FILE`, with {settings.data_dir} as DATA_DIR; or, to "
        f"start afresh, move them all out of there. {await advice_to_restore(settings)}"
    )


async def _refuse_if_lost(settings: Settings) -> None:
    if _is_lost(settings):
        raise BadDatabaseError(await why_no_database(settings))
    its_log = Path(f"{settings.database_file}-wal")
    if not has_database(settings) and its_log.exists() and its_log.stat().st_size:
        raise BadDatabaseError(
            f"there is no database at {settings.place}, or it is empty, but {its_log} has the "
            "latest games of one. Put the database back beside it; or, to start afresh, move it."
        )


@asynccontextmanager
async def connect(
    settings: Settings, timeout: float = COMMAND_TIMEOUT, alone: bool = False
) -> AsyncIterator[Database]:
    """The database as it is. Most callers want `open_database`."""
    async with AsyncExitStack() as stack:
        location = settings.database_url or settings.database_file
        if isinstance(location, Path) and settings.purpose is Purpose.READ:
            elsewhere = Path(tempfile.gettempdir())
            location = await stack.enter_async_context(readable(location, elsewhere))
        ledger = Ledger(settings.data_dir)
        yield await stack.enter_async_context(connect_to(location, timeout, alone, ledger))


@asynccontextmanager
async def connect_to(
    location: Location,
    timeout: float = COMMAND_TIMEOUT,
    alone: bool = False,
    ledger: Ledger = NO_LEDGER,
) -> AsyncIterator[Database]:
    """With `alone`, an SQLite file is refused if another command has it open."""
    database: Database
    async with AsyncExitStack() as stack:
        if isinstance(location, str):
            try:
                from bot.db.postgres import Postgres
            except ImportError:
                raise UsageError(
                    "DATABASE_URL needs the postgres extra: pip install '.[postgres]'"
                ) from None
            database = await Postgres.connect(location, timeout, ledger)
        else:
            database = Sqlite(location, timeout, ledger)
            await stack.enter_async_context(using(location, alone))
        stack.push_async_callback(database.close)
        yield database
