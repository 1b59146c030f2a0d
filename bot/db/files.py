"""Whole SQLite files: checking, copying and replacing them."""

import os
import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from bot.errors import DamagedError, StorageUnavailableError
from bot.runtime.clock import to_datetime, wall_clock
from bot.runtime.disk import copy_access, make_private, obstacle, put_in_place, scratch_folder

# The files that SQLite keeps beside a database that is open, or was when its process died.
COMPANIONS = ("-wal", "-shm", "-journal")
# Games are never deleted, and these columns never change.
FIRST_GAME = "SELECT id, started_at, move_time FROM games ORDER BY rowid LIMIT 1"


def with_companions(file: Path) -> list[Path]:
    return [Path(f"{file}{suffix}") for suffix in ("", *COMPANIONS)]


def lease_file(database_file: Path, name: str) -> Path:
    return database_file.parent / "locks" / f"{name}.lock"


def unavailable(failure: str, path: Path, error: Exception) -> StorageUnavailableError:
    """SQLite's own words, such as "disk I/O error", seldom name the cause."""
    cause = getattr(error, "strerror", None) or error
    return StorageUnavailableError(f"{failure}: {obstacle(path) or cause}")


def damaged(path: Path, cause: object) -> DamagedError:
    return DamagedError(
        f"{path} is damaged ({cause}) and was left as it is. "
        "Put a backup in its place with `tinkertoe restore FILE`, or move it away to start afresh."
    )


def _read_only(path: Path) -> closing[sqlite3.Connection]:
    # Path.as_uri would make a Windows share the URI's host, which SQLite refuses.
    uri = f"file:{quote(os.fsencode(path), safe='')}?mode=ro"
    return closing(sqlite3.connect(uri, uri=True, timeout=60))


def _first_row(path: Path, query: str) -> tuple[object, ...]:
    with _read_only(path) as connection:
        return connection.execute(query).fetchone() or ()


def verify(path: Path) -> None:
    if not path.exists():
        return
    try:
        verdict = str(*_first_row(path, "PRAGMA quick_check(1)"))
    except sqlite3.OperationalError as error:
        raise unavailable(f"cannot read {path}", path, error) from error
    except sqlite3.DatabaseError as error:
        verdict = str(error)
    if verdict != "ok":
        raise damaged(path, verdict.splitlines()[-1])


def is_copy_of(file: Path, live: Path) -> bool:
    """A database is given a random `user_version` when it is started, and its copies keep that.

    One that was started before format 4 has none, and is known by its first game.
    """
    # From the header, so that a copy which has been damaged can still be replaced.
    with file.open("rb") as stream:
        header = stream.read(64)
    # A copy has no log. A file that has one is, or was, a database in use.
    if not header.startswith(b"SQLite format 3\0") or header[18:19] != b"\1":
        return False
    try:
        (ours,), theirs = _first_row(live, "PRAGMA user_version"), int.from_bytes(header[60:])
        if ours or theirs:
            return ours == theirs
        return _first_row(file, FIRST_GAME) in ((), _first_row(live, FIRST_GAME))
    except sqlite3.Error:
        return False


@contextmanager
def readable(file: Path, elsewhere: Path) -> Iterator[Path]:
    """The file, or a copy in `elsewhere` if need be: SQLite writes beside a file to read it."""
    with ExitStack() as stack:
        try:
            if obstacle(file):
                _first_row(file, "SELECT 1 FROM sqlite_master")
        except sqlite3.Error as error:
            try:
                folder = stack.enter_context(scratch_folder(elsewhere))
                # No other process can have it open either, so its bytes are consistent.
                for part in filter(Path.exists, with_companions(file)):
                    shutil.copyfile(part, folder / part.name)
                file = folder / file.name
            except OSError:
                raise unavailable(f"cannot read {file}", file, error) from error
        yield file


def copy_database(source: Path, target: Path, trim: str = "") -> None:
    """A consistent copy, even while `source` is written. `target` appears whole or not at all.

    `trim` is SQL that deletes from the copy what it can do without.
    """
    try:
        with scratch_folder(target.parent) as folder:
            with _read_only(source) as original:
                original.execute("VACUUM INTO ?", [str(copy := folder / "whole")])
            if trim:
                with closing(sqlite3.connect(copy)) as whole:
                    whole.executescript(f"PRAGMA journal_mode = OFF; {trim}")
                    whole.execute("VACUUM INTO ?", [str(copy := folder / "trimmed")])
            copy_access(source, copy)
            put_in_place(copy, target)
    except (sqlite3.Error, OSError) as error:
        raise unavailable(f"cannot copy {source} to {target}", target.parent, error) from error


def back_up(source: Path, target: Path, trim: str = "") -> None:
    """A damaged database must not take the place of a good copy."""
    verify(source)
    copy_database(source, target, trim)


def replace_database(live: Path, new: Path) -> Path | None:
    """At every step `live` is whole: the old one or the new. Returns where the old one is kept."""
    aside = live.with_name(f"{live.stem}-replaced-{to_datetime(wall_clock()):%Y%m%d-%H%M%S-%f}.db")
    copy_access(live, new)
    if had_one := live.exists():
        # The log must not meet the new file, so its moves go into the old one first.
        with suppress(sqlite3.Error), closing(sqlite3.connect(live)) as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        copy_access(live, old := shutil.copyfile(live, new.with_name("old")))
        put_in_place(old, aside)
    for suffix in COMPANIONS:
        with suppress(FileNotFoundError):
            Path(f"{live}{suffix}").rename(f"{aside}{suffix}")
    put_in_place(new, live)
    return aside if had_one else None


def copies_beside(live: Path) -> list[Path]:
    """Those that migrations and restores have left, with their logs."""
    name = re.compile(rf"{live.stem}-(format-\d+|replaced-[\d-]+)\.db({'|'.join(COMPANIONS)})?")
    return [file for file in live.parent.glob("*") if name.fullmatch(file.name)]


def keep_private(live: Path) -> None:
    """Earlier releases let every user of the machine read these."""
    for file in (*with_companions(live.resolve()), live.with_suffix(".lock"), *copies_beside(live)):
        make_private(file)
