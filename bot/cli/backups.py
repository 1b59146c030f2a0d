"""`tinkertoe backup`, `restore` and `move-to-postgres`."""

import dataclasses
import shutil
import tempfile
from argparse import Namespace
from datetime import UTC, datetime
from pathlib import Path

from bot.db.files import back_up, using
from bot.db.schema import connect, open_database, stored_format
from bot.errors import BadDatabaseError, UsageError
from bot.features.operations.backups import move_everything
from bot.runtime.config import Settings
from bot.runtime.disk import copy_owner

# An open SQLite database is three files.
PARTS = ("", "-wal", "-shm")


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
    if target.is_dir() or str(target.resolve()) in (f"{live}{suffix}" for suffix in PARTS):
        raise UsageError(f"{target} is a directory, or the database itself; name a new file")
    async with using(settings.database_file):
        back_up(settings.database_file, target)
    print(f"Backed up to {target}")


async def restore(settings: Settings, arguments: Namespace) -> None:
    _require_sqlite(settings, "pg_restore")
    source, live = arguments.file, settings.database_file
    if not source.is_file():
        raise UsageError(f"there is no file {source}")
    async with using(live, alone=True):
        with tempfile.TemporaryDirectory(dir=settings.data_dir) as directory:
            staged = dataclasses.replace(settings, data_dir=Path(directory))
            try:
                back_up(source, staged.database_file)
                async with connect(staged) as database:
                    if not await stored_format(database):
                        raise BadDatabaseError
            except BadDatabaseError:
                raise BadDatabaseError(
                    f"{source} is damaged, not a backup, or from a newer Tinkertoe; "
                    "nothing was changed"
                ) from None
            # Root may be restoring for a service that has a user of its own.
            copy_owner(live if live.exists() else settings.data_dir, staged.database_file)
            if live.exists():
                shutil.copymode(live, staged.database_file)
            aside = f"tinkertoe-replaced-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.db"
            for suffix in PARTS:
                if (part := live.with_name(live.name + suffix)).exists():
                    part.rename(live.with_name(aside + suffix))
            staged.database_file.rename(live)
    kept = (
        f" The database that it replaced is {live.with_name(aside)}."
        if live.with_name(aside).exists()
        else ""
    )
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
