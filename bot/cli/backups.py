"""`tinkertoe backup`, `restore` and `move-to-postgres`."""

import dataclasses
import tempfile
from argparse import Namespace
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from pathlib import Path

from bot.errors import BadDatabaseError, TinkertoeError, UsageError
from bot.runtime.config import Settings
from bot.storage.connecting import connect
from bot.storage.database import COMMAND_PATIENCE
from bot.storage.moving import move_everything
from bot.storage.schema import open_database, stored_format
from bot.storage.snapshots import copy_database, verify
from bot.storage.sqlite import Sqlite

# An open SQLite database is three files.
PARTS = ("", "-wal", "-shm")


def _require_sqlite(settings: Settings, tool: str) -> None:
    if settings.database_url:
        raise UsageError(f"this is for SQLite; with DATABASE_URL, use PostgreSQL's {tool}")


def _require_database_file(settings: Settings) -> None:
    if not settings.database_file.exists():
        raise UsageError(f"there is no database at {settings.database_file}")


@asynccontextmanager
async def _bot_stopped(settings: Settings) -> AsyncIterator[None]:
    """Holds every shard's lock, so that no `run` is serving or can start."""
    shards = {"shard-0", *(lock.stem for lock in settings.data_dir.glob("locks/shard-*.lock"))}
    lease = Sqlite(settings.database_file, COMMAND_PATIENCE).lease(*shards)
    if not await lease.hold():
        raise TinkertoeError("the bot is running on this data; stop it first")
    try:
        yield
    finally:
        await lease.release()


async def backup(settings: Settings, arguments: Namespace) -> None:
    _require_sqlite(settings, "pg_dump")
    _require_database_file(settings)
    target: Path = arguments.file
    live = settings.database_file.resolve()
    if target.is_dir() or str(target.resolve()) in (f"{live}{suffix}" for suffix in PARTS):
        raise UsageError(f"{target} is a directory, or the database itself; name a new file")
    # A damaged database must not replace a good backup.
    verify(settings.database_file)
    copy_database(settings.database_file, target)
    print(f"Backed up to {target}")


async def restore(settings: Settings, arguments: Namespace) -> None:
    _require_sqlite(settings, "pg_restore")
    source, live = arguments.file, settings.database_file
    if not source.is_file():
        raise UsageError(f"there is no file {source}")
    async with _bot_stopped(settings):
        with tempfile.TemporaryDirectory(dir=settings.data_dir) as directory:
            staged = dataclasses.replace(settings, data_dir=Path(directory))
            try:
                verify(source)
                copy_database(source, staged.database_file)
                async with connect(staged) as database:
                    if not await stored_format(database):
                        raise BadDatabaseError
            except BadDatabaseError:
                raise BadDatabaseError(
                    f"{source} is damaged, not a backup, or from a newer Tinkertoe; "
                    "nothing was changed"
                ) from None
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
        _bot_stopped(local),
        open_database(local, check=True) as source,
        connect(settings) as target,
    ):
        counts = await move_everything(source, target)
    for table, count in counts.items():
        print(f"{table}: {count:,}")
    print(f"Moved, and every count matches. {settings.database_file} is left as it was.")
