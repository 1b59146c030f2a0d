"""Checking and copying whole SQLite files."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from bot.errors import BadDatabaseError, StorageUnavailableError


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
        raise StorageUnavailableError(f"cannot read {path}: {error}") from error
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
            original.backup(copy)
            # So that the copy is one file, and can be read from a read-only place.
            copy.execute("PRAGMA journal_mode = DELETE")
        partial.replace(target)
    except (sqlite3.Error, OSError) as error:
        cause = getattr(error, "strerror", error)
        raise StorageUnavailableError(f"cannot copy {source} to {target}: {cause}") from error
    finally:
        if partial.exists():
            partial.unlink()
