"""Whole SQLite files: checking them, copying them, and locking them against a restore."""

import asyncio
import os
import sqlite3
import time
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, closing
from pathlib import Path

from bot.db.database import COMMAND_PATIENCE
from bot.errors import BadDatabaseError, StorageUnavailableError, TinkertoeError
from bot.runtime.disk import create_file, is_full

# On macOS, a plain sync stops at the drive's own cache.
DURABLE = "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON"


def unavailable(failure: str, path: Path, error: Exception) -> StorageUnavailableError:
    """SQLite reports most failures on a full disk as "disk I/O error"."""
    cause = getattr(error, "strerror", None) or error
    if is_full(path):
        cause = f"the disk is full ({cause}); free some space, and try again"
    return StorageUnavailableError(f"{failure}: {cause}")


def damaged(path: Path, cause: object) -> BadDatabaseError:
    return BadDatabaseError(
        f"{path} is damaged ({cause}) and was left as it is. "
        "Put a backup in its place with `tinkertoe restore FILE`, or move it away to start afresh."
    )


def _read_only(path: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True, timeout=60))


def verify(path: Path) -> None:
    if not path.exists():
        return
    try:
        with _read_only(path) as connection:
            (verdict,) = connection.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.OperationalError as error:
        raise unavailable(f"cannot read {path}", path, error) from error
    except sqlite3.DatabaseError as error:
        verdict = str(error)
    if verdict != "ok":
        raise damaged(path, verdict.splitlines()[-1])


def copy_database(source: Path, target: Path) -> None:
    """A consistent copy, even while `source` is written. `target` appears whole or not at all."""
    partial = target.with_name(f"{target.name}.{os.getpid()}.partial")
    try:
        partial.touch(mode=0o600)
        with _read_only(source) as original, closing(sqlite3.connect(partial)) as copy:
            copy.executescript(DURABLE)
            original.backup(copy)
            # So that the copy is one file, and can be read from a read-only place.
            copy.execute("PRAGMA journal_mode = DELETE")
        partial.replace(target)
    except (sqlite3.Error, OSError) as error:
        short = source if is_full(source) else target
        raise unavailable(f"cannot copy {source} to {target}", short, error) from error
    finally:
        if partial.exists():
            partial.unlink()


def back_up(source: Path, target: Path) -> None:
    """A damaged database must not take the place of a good copy."""
    verify(source)
    copy_database(source, target)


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
    """A lock that every command shares while it has the file open, and `restore` takes alone.

    It is an empty database of its own: SQLite's locks can be shared, work on every platform, and
    end with their process.
    """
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
