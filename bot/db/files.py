"""Whole SQLite files: opening, checking, comparing and copying them."""

import asyncio
import os
import shutil
import sqlite3
import threading
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

import aiosqlite

from bot.db.database import COMMAND_TIMEOUT, Row
from bot.errors import DamagedError, StorageUnavailableError, TinkertoeError
from bot.runtime.disk import copy_access, free_space, obstacle, put_in_place, scratch_folder

MEGABYTE = 2**20
# A copy leaves this much of its disk free, so that games can still be stored.
SPARE_ROOM = 16 * MEGABYTE
# The files that SQLite keeps beside a database that is open, or was when its process died.
COMPANIONS = ("-wal", "-shm", "-journal")
# Games are never deleted, and these columns never change.
FIRST_GAME = "SELECT id, started_at, move_time FROM games ORDER BY rowid LIMIT 1"
# A game that was still open may have gone on since.
GAMES_LACKING = """
    SELECT COUNT(*) FROM main.games AS ours WHERE NOT EXISTS (
        SELECT 1 FROM other.games AS theirs WHERE theirs.id = ours.id AND (
            ours.status <> 'finished' OR theirs.status = 'finished' AND theirs.moves = ours.moves
        )
    )
"""
SIZE_IN_USE = """
    SELECT (page_count - freelist_count) * page_size
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size
"""
# A lean copy leaves out the earlier versions of the weights, which are most of a database.
WEIGHT_TABLES = ("weights", "weight_parts")
IS_EARLIER_VERSION = """
    version < (
        SELECT MAX(version) FROM source.weights AS newest
        WHERE newest.board = stored.board AND newest.kind = stored.kind
    )
"""


def with_companions(file: Path) -> list[Path]:
    return [Path(f"{file}{suffix}") for suffix in ("", *COMPANIONS)]


def lease_file(database_file: Path, name: str) -> Path:
    return database_file.parent / "locks" / f"{name}.lock"


def unavailable(failure: str, path: Path, error: Exception) -> StorageUnavailableError:
    """SQLite's own words, such as "disk I/O error", seldom name the cause."""
    cause = getattr(error, "strerror", None) or error
    return StorageUnavailableError(f"{failure}: {obstacle(path) or cause}")


def is_damage(error: Exception) -> bool:
    primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return primary_code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def damaged(path: Path, cause: object) -> DamagedError:
    return DamagedError(
        f"{path} is damaged ({cause}) and was left as it is. "
        "Put a backup in its place with `tinkertoe restore FILE`."
    )


def _uri(path: Path, mode: str) -> str:
    # Path.as_uri would make a Windows share the URI's host, which SQLite refuses.
    return f"file:{quote(os.fsencode(path), safe='')}?mode={mode}"


def _connection_to(uri: str, timeout: float) -> aiosqlite.Connection:
    """One that is yet to be opened, and whose thread cannot keep the process from ending.

    Ctrl-C can come at any point, and leave a connection unclosed. aiosqlite has no option to make
    its thread a daemon, but a thread is one if the thread that made it is.
    """
    made = []

    def make() -> None:
        made.append(aiosqlite.connect(uri, uri=True, timeout=timeout, isolation_level=None))

    maker = threading.Thread(target=make, daemon=True)
    maker.start()
    maker.join()
    return made[0]


async def open_file(
    path: Path, mode: str, timeout: float = COMMAND_TIMEOUT
) -> aiosqlite.Connection:
    """`mode` is "ro", "rw", or "rwc" to create it."""
    try:
        connection = await _connection_to(_uri(path, mode), timeout)
    except BaseException:
        await asyncio.sleep(0.02)  # aiosqlite's thread needs the event loop once more, to stop
        raise
    # By default, text that is not UTF-8 raises the same error as a disk that has failed.
    connection.text_factory = bytes.decode
    return connection


@asynccontextmanager
async def _opened(path: Path, mode: str = "ro") -> AsyncIterator[aiosqlite.Connection]:
    """For work on a whole file, which may be long: a task that is cancelled interrupts it."""
    connection = await open_file(path, mode)
    try:
        yield connection
    finally:
        await connection.interrupt()
        await connection.close()


async def _attach(connection: aiosqlite.Connection, path: Path, name: str) -> None:
    await connection.execute_fetchall(f"ATTACH ? AS {name}", [_uri(path, "ro")])


async def _first_value(connection: aiosqlite.Connection, query: str) -> Any:
    rows = list(await connection.execute_fetchall(query))
    return rows[0][0]


async def _rows_in(path: Path, query: str) -> list[Row]:
    async with _opened(path) as connection:
        return list(await connection.execute_fetchall(query))


async def verify(path: Path) -> None:
    """Raises `DamagedError` unless the file is whole."""
    try:
        ((verdict,),) = await _rows_in(path, "PRAGMA quick_check(1)")
    except sqlite3.OperationalError as error:
        raise unavailable(f"cannot read {path}", path, error) from error
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        verdict = str(error)
    if verdict != "ok":
        raise damaged(path, verdict.splitlines()[-1])


async def is_whole(path: Path) -> bool:
    """A file with no bytes is not, though SQLite takes it for a new database."""
    try:
        await verify(path)
    except TinkertoeError:
        return False
    return path.stat().st_size > 0


async def count_games(path: Path) -> int | None:
    """The finished ones. None if the file cannot tell."""
    try:
        ((count,),) = await _rows_in(path, "SELECT COUNT(*) FROM games WHERE status = 'finished'")
    except sqlite3.Error:
        return None
    return int(count)


async def games_lacking(copy: Path, other: Path) -> int | None:
    """How many of the copy's games the other lacks. None if either cannot tell."""
    try:
        async with _opened(copy) as connection:
            await _attach(connection, other, "other")
            return int(await _first_value(connection, GAMES_LACKING))
    except sqlite3.Error:
        return None


def _header(file: Path) -> bytes:
    """Never of a database that this process has open: closing the file would drop its locks."""
    with file.open("rb") as stream:
        return stream.read(64)


async def same_database(copy: Path, other: Path) -> bool:
    """A database is given a random `user_version` when it is started, and its copies keep that.

    One that was started before format 4 has none, and is known by its first game.
    """
    # From the header, so that a copy which has been damaged can still be replaced.
    identity = int.from_bytes(_header(copy)[60:64])
    try:
        ((others_identity,),) = await _rows_in(other, "PRAGMA user_version")
        if identity or others_identity:
            return bool(identity == others_identity)
        first_game = await _rows_in(copy, FIRST_GAME)
        return not first_game or first_game == await _rows_in(other, FIRST_GAME)
    except (sqlite3.Error, UnicodeDecodeError):
        return False


async def is_copy_of(file: Path, live: Path) -> bool:
    """A copy has no log. A file that has one is, or was, a database in use."""
    header = _header(file)
    has_no_log = header.startswith(b"SQLite format 3\0") and header[18:19] == b"\1"
    return has_no_log and await same_database(file, live)


@asynccontextmanager
async def readable(file: Path, elsewhere: Path) -> AsyncIterator[Path]:
    """The file, or a copy in `elsewhere` if need be: SQLite writes beside a file to read it."""
    with ExitStack() as stack:
        try:
            if obstacle(file):
                await _rows_in(file, "SELECT 1 FROM sqlite_master")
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


async def size_of_copy(source: Path, lean: bool) -> int:
    try:
        async with _opened(source) as connection:
            size = await _first_value(connection, SIZE_IN_USE)
            if lean:
                await _attach(connection, source, "source")
                for table in WEIGHT_TABLES:
                    size -= await _first_value(
                        connection,
                        f"SELECT TOTAL(LENGTH(data)) FROM {table} AS stored "
                        f"WHERE {IS_EARLIER_VERSION}",
                    )
    except sqlite3.Error as error:
        raise unavailable(f"cannot read {source}", source, error) from error
    return int(size)


def require_room(folder: Path, size: int) -> None:
    needed = size + SPARE_ROOM
    if free_space(folder) < needed:
        raise StorageUnavailableError(
            f"the disk of {folder} is too full: a copy of the database needs "
            f"{needed // MEGABYTE + 1:,} MB there, with some to spare; free some space"
        )


async def _write_whole_copy(source: Path, copy: Path) -> None:
    async with _opened(source) as connection:
        await connection.execute_fetchall("VACUUM INTO ?", [str(copy)])


async def _write_lean_copy(source: Path, copy: Path) -> None:
    """Table by table, since deleting from a whole copy would need room for both."""
    async with _opened(copy, "rwc") as connection:
        run = connection.execute_fetchall
        await connection.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        await _attach(connection, source, "source")
        await run("BEGIN")
        identity = await _first_value(connection, "PRAGMA source.user_version")
        await run(f"PRAGMA user_version = {identity}")
        schema = await run(
            "SELECT type, name, sql FROM source.sqlite_master "
            "WHERE type IN ('table', 'index') AND name NOT LIKE 'sqlite%' ORDER BY rowid"
        )
        for _, _, definition in schema:
            await run(definition)
        for table in [name for kind, name, _ in schema if kind == "table"]:
            wanted = f"WHERE ({IS_EARLIER_VERSION}) IS NOT TRUE" if table in WEIGHT_TABLES else ""
            await run(f'INSERT INTO "{table}" SELECT * FROM source."{table}" AS stored {wanted}')
        await connection.commit()


async def copy_database(source: Path, target: Path, lean: bool = False) -> None:
    """A consistent copy, even while `source` is written. `target` appears whole or not at all."""
    write_copy = _write_lean_copy if lean else _write_whole_copy
    try:
        require_room(target.parent, await size_of_copy(source, lean))
        with scratch_folder(target.parent) as folder:
            copy = folder / "copy"
            await write_copy(source, copy)
            copy_access(source, copy)
            await asyncio.to_thread(put_in_place, copy, target)
    except (sqlite3.Error, OSError) as error:
        raise unavailable(f"cannot copy {source} to {target}", target.parent, error) from error


async def back_up(source: Path, target: Path, lean: bool = False) -> None:
    """A damaged database must not take the place of a good copy."""
    await verify(source)
    await copy_database(source, target, lean)


async def empty_log(path: Path) -> None:
    """Moves what is in the log into the file itself, as far as damage allows."""
    with suppress(sqlite3.Error):
        async with _opened(path, "rw") as connection:
            await connection.execute_fetchall("PRAGMA wal_checkpoint(TRUNCATE)")


async def stop_log(path: Path) -> None:
    """Or else every reader would leave a log beside it. A damaged file is left as it is."""
    if await is_whole(path):
        async with _opened(path, "rw") as connection:
            await connection.execute_fetchall("PRAGMA journal_mode = DELETE")
