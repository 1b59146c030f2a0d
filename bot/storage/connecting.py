"""Opening the database that the settings name."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager

from bot.errors import UsageError
from bot.runtime.config import Settings
from bot.storage.database import COMMAND_PATIENCE, Database, Location
from bot.storage.in_use import using
from bot.storage.sqlite import Sqlite


def connect(
    settings: Settings, patience: float = COMMAND_PATIENCE, alone: bool = False
) -> AbstractAsyncContextManager[Database]:
    """The database as it is. Most callers want `schema.open_database`."""
    return connect_to(settings.database_url or settings.database_file, patience, alone)


@asynccontextmanager
async def connect_to(
    location: Location, patience: float = COMMAND_PATIENCE, alone: bool = False
) -> AsyncIterator[Database]:
    """With `alone`, an SQLite file is refused if another command has it open."""
    database: Database
    async with AsyncExitStack() as stack:
        if isinstance(location, str):
            try:
                from bot.storage.postgres import Postgres
            except ImportError:
                raise UsageError(
                    "DATABASE_URL needs the postgres extra: pip install '.[postgres]'"
                ) from None
            database = await Postgres.connect(location, patience)
        else:
            database = Sqlite(location, patience)
            await stack.enter_async_context(using(location, alone))
        stack.push_async_callback(database.close)
        yield database
