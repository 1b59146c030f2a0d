"""`tinkertoe backup`, `restore` and `move-to-postgres`."""

import dataclasses
import shutil
from argparse import Namespace
from pathlib import Path

from bot.db.database import COMMAND_PATIENCE
from bot.db.files import COMPANIONS, back_up, replace_database, using
from bot.db.schema import connect, open_database, stored_format
from bot.db.sqlite import Sqlite
from bot.errors import BadDatabaseError, UsageError
from bot.features.operations.backups import move_everything
from bot.runtime.config import Settings
from bot.runtime.disk import copy_owner, partial_file


def _require_sqlite(settings: Settings, tool: str) -> None:
    if settings.database_url:
        raise UsageError(f"this is for SQLite; with DATABASE_URL, use PostgreSQL's {tool}")


def _require_database_file(settings: Settings) -> None:
    if not settings.database_file.exists():
        raise UsageError(f"there is no database at {settings.database_file}")


async def backup(settings: Settings, arguments: Namespace) -> None:
    _require_sqlite(settings, "pg_dump")
    _require_database_file(settings)
    target: Path = arguments.file
    live = settings.database_file.resolve()
    if target.is_dir() or str(target.resolve()) in (f"{live}{end}" for end in ("", *COMPANIONS)):
        raise UsageError(f"{target} is a directory, or the database itself; name a new file")
    async with using(settings.database_file):
        back_up(settings.database_file, target)
    print(f"Backed up to {target}")


async def _stage(source: Path, staged: Path) -> None:
    copy = Sqlite(staged, COMMAND_PATIENCE)
    try:
        back_up(source, staged)
        if not await stored_format(copy):
            raise BadDatabaseError
    except BadDatabaseError:
        raise BadDatabaseError(
            f"{source} is damaged, not a backup, or from a newer Tinkertoe; nothing was changed"
        ) from None
    finally:
        await copy.close()


async def restore(settings: Settings, arguments: Namespace) -> None:
    _require_sqlite(settings, "pg_restore")
    source, live = arguments.file, settings.database_file
    if not source.is_file():
        raise UsageError(f"there is no file {source}")
    async with using(live, alone=True):
        with partial_file(settings.data_dir) as staged:
            await _stage(source, staged)
            # Root may be restoring for a service that has a user of its own.
            copy_owner(live if live.exists() else settings.data_dir, staged)
            if live.exists():
                shutil.copymode(live, staged)
            aside = replace_database(live, staged)
    kept = f" The database that it replaced is {aside}." if aside else ""
    print(f"Restored {source}.{kept}")


async def move_to_postgres(settings: Settings, arguments: Namespace) -> None:
    if not settings.database_url:
        raise UsageError("set DATABASE_URL to the PostgreSQL database to move to")
    _require_database_file(settings)
    local = dataclasses.replace(settings, database_url="")
    async with (
        open_database(local, check=True, alone=True) as source,
        connect(settings) as target,
    ):
        counts = await move_everything(source, target)
    for table, count in counts.items():
        print(f"{table}: {count:,}")
    print(f"Moved, and every count matches. {settings.database_file} is left as it was.")
