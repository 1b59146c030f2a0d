"""Opening the database that the settings name."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bot.errors import UsageError
from bot.runtime.config import Settings
from bot.storage.database import COMMAND_PATIENCE, Database


@asynccontextmanager
async def connect(
    settings: Settings, patience: float = COMMAND_PATIENCE
) -> AsyncIterator[Database]:
    """The database as it is. Most callers want `schema.open_database`."""
    database: Database
    if settings.database_url:
        try:
            from bot.storage.postgres import Postgres
        except ImportError:
            raise UsageError(
                "DATABASE_URL needs the postgres extra: pip install '.[postgres]'"
            ) from None
        database = await Postgres.connect(settings.database_url, patience)
    else:
        from bot.storage.sqlite import Sqlite

        database = Sqlite(settings.database_file, patience)
    try:
        yield database
    finally:
        await database.close()
