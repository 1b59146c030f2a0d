"""Checking and copying whole SQLite files."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from bot.errors import BadDatabaseError, StorageUnavailableError
from bot.runtime.disk import is_full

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
