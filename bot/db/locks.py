"""Locks beside an SQLite file. The system drops them when their process ends, however it ends."""

import asyncio
import sqlite3
import time
from collections.abc import AsyncIterator, Collection
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

import aiosqlite

from bot.db.database import COMMAND_TIMEOUT
from bot.db.files import open_file, unavailable
from bot.errors import TinkertoeError
from bot.runtime.disk import clear_scratch, create, is_locked

SHARE = "BEGIN; SELECT * FROM sqlite_master"
# With its journal in memory, it needs no space on the disk.
TAKE_ALONE = "PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE"
IN_USE = (
    "the bot is running on this data, or another command has it open; "
    "stop it first. Nothing was changed."
)


def any_leased(database_file: Path, names: Collection[str]) -> bool:
    made = (database_file.parent / "locks").glob("*.lock")
    return any(is_locked(file) for file in made if file.stem in names)


async def open_lock(database_file: Path, suffix: str, timeout: float) -> aiosqlite.Connection:
    """An empty database of its own: SQLite's locks can be shared, and work on every platform."""
    file = database_file.with_suffix(suffix)
    create(file, database_file)
    return await open_file(file, "rw", timeout)


async def _take(lock: aiosqlite.Connection, alone: bool) -> None:
    deadline = time.monotonic() + COMMAND_TIMEOUT
    while time.monotonic() < deadline:
        try:
            await lock.executescript(TAKE_ALONE if alone else SHARE)
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            if alone:
                raise TinkertoeError(IN_USE) from None
        await lock.rollback()
        await asyncio.sleep(0.1)
    raise TinkertoeError("this data is being restored or moved; try again afterwards")


@asynccontextmanager
async def using(database_file: Path, alone: bool = False) -> AsyncIterator[None]:
    """A lock that every command shares while it has the file open, and `restore` takes alone."""
    async with AsyncExitStack() as stack:
        try:
            lock = await open_lock(database_file, ".lock", timeout=0)
            stack.push_async_callback(lock.close)
            await _take(lock, alone)
            clear_scratch(database_file.parent)
            clear_scratch(database_file.parent / "backups")
        except (OSError, sqlite3.Error) as error:
            # A directory that cannot be written can still be read, and cannot be restored into.
            if alone:
                raise unavailable(f"cannot lock {database_file}", database_file, error) from error
        yield
