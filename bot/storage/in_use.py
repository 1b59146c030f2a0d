"""A lock that every command shares while it has an SQLite file open, and `restore` takes alone.

The lock is an empty database of its own: SQLite's locks can be shared, work on every platform,
and end with their process.
"""

import asyncio
import sqlite3
import time
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, closing
from pathlib import Path

from bot.errors import TinkertoeError
from bot.runtime.disk import create_file
from bot.storage.database import COMMAND_PATIENCE
from bot.storage.snapshots import unavailable

SHARE = "BEGIN; SELECT * FROM sqlite_master"
# Without a journal, it needs no space on the disk.
TAKE_ALONE = "PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE"


def _try(lock: sqlite3.Connection, script: str) -> bool:
    try:
        lock.executescript(script)
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        lock.rollback()
        return False
    return True


async def _take(lock: sqlite3.Connection, alone: bool) -> None:
    deadline = time.monotonic() + COMMAND_PATIENCE
    while not _try(lock, TAKE_ALONE if alone else SHARE):
        if alone:
            raise TinkertoeError(
                "the bot is running on this data, or another command has it open; "
                "stop it first. Nothing was changed."
            )
        if time.monotonic() > deadline:
            raise TinkertoeError("this data is being restored or moved; try again afterwards")
        await asyncio.sleep(0.1)


@asynccontextmanager
async def using(database_file: Path, alone: bool = False) -> AsyncIterator[None]:
    file = database_file.with_suffix(".lock")
    with ExitStack() as stack:
        try:
            create_file(file)
            await _take(stack.enter_context(closing(sqlite3.connect(file, timeout=0))), alone)
        except (OSError, sqlite3.Error) as error:
            # A directory that cannot be written can still be read, and cannot be restored into.
            if alone:
                raise unavailable(f"cannot lock {file}", file, error) from error
        yield
