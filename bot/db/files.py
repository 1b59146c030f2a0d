"""Whole SQLite files: checking, copying and replacing them, and locking them meanwhile."""

import asyncio
import os
import shutil
import sqlite3
import time
from collections.abc import AsyncIterator, Collection
from contextlib import ExitStack, asynccontextmanager, closing, suppress
from datetime import UTC, datetime
from pathlib import Path

from bot.db.database import COMMAND_PATIENCE
from bot.db.leases import PLAYING
from bot.errors import BadDatabaseError, StorageUnavailableError, TinkertoeError
from bot.runtime.disk import clear_partial_files, create_file, is_full, is_locked, partial_file

# On macOS, a plain sync stops at the drive's own cache.
DURABLE = "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON"
# The files that SQLite keeps beside a database that is open, or was when its process died.
COMPANIONS = ("-wal", "-shm", "-journal")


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
    try:
        with partial_file(target.parent) as partial:
            with _read_only(source) as original, closing(sqlite3.connect(partial)) as copy:
                copy.executescript(DURABLE)
                original.backup(copy)
                # So that the copy is one file, and can be read from a read-only place.
                copy.execute("PRAGMA journal_mode = DELETE")
            partial.replace(target)
    except (sqlite3.Error, OSError) as error:
        short = source if is_full(source) else target
        raise unavailable(f"cannot copy {source} to {target}", short, error) from error


def back_up(source: Path, target: Path) -> None:
    """A damaged database must not take the place of a good copy."""
    verify(source)
    copy_database(source, target)


def replace_database(live: Path, new: Path) -> Path | None:
    """At every step `live` is whole: the old one or the new. Returns where the old one is kept."""
    aside = None
    name = f"{live.stem}-replaced-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.db"
    if live.exists():
        # The log must not meet the new file, so its moves go into the old one first.
        with suppress(sqlite3.Error), closing(sqlite3.connect(live)) as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        try:
            os.link(live, aside := live.with_name(name))
        except OSError:  # not every file system has hard links
            with partial_file(live.parent) as partial:
                shutil.copyfile(live, partial)
                aside = partial.replace(live.with_name(name))
    for suffix in COMPANIONS:
        with suppress(FileNotFoundError):
            Path(f"{live}{suffix}").rename(live.with_name(name + suffix))
    new.replace(live)
    return aside


def _clear_leftovers(live: Path) -> None:
    """Of a backup, a restore or a migration that was killed. They hold people's data."""
    clear_partial_files(live.parent)
    clear_partial_files(live.parent / "backups")
    for aside in live.parent.glob(f"{live.stem}-replaced-*.db"):
        with suppress(OSError):
            if os.path.samestat(aside.lstat(), live.lstat()):
                aside.unlink()
    # Earlier releases staged a restore in a folder. Only a database in use is in WAL mode.
    for staged in live.parent.glob("tmp????????") if live.exists() else ():
        with suppress(OSError):
            files = list(staged.iterdir())
            if files and all(f.name.startswith("tinkertoe.") and not _is_wal(f) for f in files):
                shutil.rmtree(staged)


def _is_wal(file: Path) -> bool:
    with file.open("rb") as stream:
        return file.suffix == ".db" and stream.read(19)[18:] == b"\x02"


def lease_file(database_file: Path, name: str) -> Path:
    return database_file.parent / "locks" / f"{name}.lock"


def any_leased(database_file: Path, names: Collection[str]) -> bool:
    made = (database_file.parent / "locks").glob("*.lock")
    return any(is_locked(file) for file in made if file.stem in names)


SHARE = "BEGIN; SELECT * FROM sqlite_master"
# Without a journal, it needs no space on the disk.
TAKE_ALONE = "PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE"
IN_USE = (
    "the bot is running on this data, or another command has it open; "
    "stop it first. Nothing was changed."
)


async def _take(lock: sqlite3.Connection, alone: bool) -> None:
    deadline = time.monotonic() + COMMAND_PATIENCE
    while time.monotonic() < deadline:
        try:
            lock.executescript(TAKE_ALONE if alone else SHARE)
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            if alone:
                raise TinkertoeError(IN_USE) from None
        lock.rollback()
        await asyncio.sleep(0.1)
    raise TinkertoeError("this data is being restored or moved; try again afterwards")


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
            # The first release's bot holds only its leases.
            if alone and any_leased(database_file, PLAYING):
                raise TinkertoeError(IN_USE)
            if not alone:  # the file that `restore` is reading may be a leftover
                _clear_leftovers(database_file)
        except (OSError, sqlite3.Error) as error:
            # A directory that cannot be written can still be read, and cannot be restored into.
            if alone:
                raise unavailable(f"cannot lock {file}", file, error) from error
        yield
