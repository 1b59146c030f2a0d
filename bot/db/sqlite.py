"""SQLite: one connection that writes, and a few that read beside it, each in its own thread."""

import asyncio
import json
import re
import secrets
import sqlite3
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout

from bot.db.database import STREAMED_ROWS, Location, Row, Transaction
from bot.db.files import copy_database, damaged, keep_private, lease_file, unavailable, verify
from bot.db.locks import TAKE_ALONE, any_leased, open_lock
from bot.errors import BadDatabaseError, StorageUnavailableError, TinkertoeError
from bot.runtime.disk import create

Result = TypeVar("Result")

# The first with RETURNING.
OLDEST_VERSION = (3, 35)
READERS = 4
DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
# On macOS, a plain sync stops at the drive's own cache.
PRAGMAS = "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON"


@lru_cache(maxsize=256)
def _translate(sql: str) -> str:
    sql = re.sub(r"= ANY\((\$\d+)\)", r"IN (SELECT value FROM json_each(\1))", sql)
    sql = sql.replace(" FOR UPDATE", "").replace("/* WITHOUT ROWID */", "WITHOUT ROWID")
    # SQLite would take $2 as a name, and number it by where it first appears.
    return re.sub(r"\$(\d+)", r"?\1", sql)


def _bound(values: Sequence[object]) -> list[object]:
    return [json.dumps(value) if isinstance(value, list) else value for value in values]


class _Threaded:
    """Its methods are for `run`. While its thread is idle, `direct` may be used without it."""

    def __init__(self, path: Path, patience: float) -> None:
        self._path, self._patience = path, patience
        create(path, path)
        self.direct = sqlite3.connect(path, patience, isolation_level=None, check_same_thread=False)
        self._turn: sqlite3.Connection | None = None
        self._thread = ThreadPoolExecutor(1)

    def run(self, work: Callable[..., Result], *arguments: object) -> Awaitable[Result]:
        return asyncio.get_running_loop().run_in_executor(self._thread, work, *arguments)

    def fetch(self, sql: str, values: Row = ()) -> list[Row]:
        return self.direct.execute(sql, values).fetchall()

    def _take_turn(self) -> None:
        """Before 3.51.3, a write during another process's checkpoint can damage the file.

        SQLite's own lock ends before the checkpoint that follows a commit, and this one after it.
        See https://sqlite.org/wal.html#walresetbug.
        """
        self._turn = self._turn or open_lock(self._path, ".write.lock", self._patience)
        self._turn.executescript(TAKE_ALONE)

    def begin(self, read_only: bool) -> None:
        if not read_only:
            self._take_turn()
        self.direct.execute("BEGIN" if read_only else "BEGIN IMMEDIATE")

    def end(self, commit: bool) -> None:
        try:
            self.direct.commit() if commit else self.direct.rollback()
        finally:
            if self._turn:
                self._turn.rollback()

    def empty_log(self) -> bool:
        """Gives up at once on a long read, since every move would wait with it."""
        self._take_turn()
        try:
            self.fetch("PRAGMA busy_timeout = 10")
            ((busy, *_),) = self.fetch("PRAGMA wal_checkpoint(TRUNCATE)")
            return not busy
        finally:
            self.end(commit=False)
            self.fetch(f"PRAGMA busy_timeout = {int(self._patience * 1000)}")

    def close(self) -> None:
        self._thread.shutdown(wait=False)
        for connection in filter(None, (self._turn, self.direct)):
            with suppress(sqlite3.Error):
                connection.close()


class _Pool:
    """Lends the connection that was used last, so the others open only when they are needed."""

    def __init__(self, path: Path, patience: float, size: int) -> None:
        self._path = path
        self._patience = patience
        self._open: set[_Threaded] = set()
        self._free: list[_Threaded] = []
        self._queue = asyncio.Semaphore(size)

    @asynccontextmanager
    async def use(self) -> AsyncIterator[_Threaded]:
        async with self._queue:
            raw = None
            try:
                if self._free:
                    raw = self._free.pop()
                else:
                    self._open.add(raw := _Threaded(self._path, self._patience))
                    await asyncio.shield(raw.run(raw.direct.executescript, PRAGMAS))
                yield raw
            except (sqlite3.Error, OSError) as error:
                if getattr(error, "sqlite_errorcode", 0) & 0xFF in DAMAGE:
                    raise damaged(self._path, error) from error
                if not isinstance(error, sqlite3.OperationalError | OSError):
                    raise
                failure = unavailable(f"cannot use {self._path}", self._path, error)
                if raw:  # a file that was opened read-only would stay that way
                    await self._close(raw)
                raise failure from error
            finally:
                if raw in self._open:
                    self._free.append(raw)

    async def _close(self, raw: _Threaded) -> None:
        self._open.discard(raw)
        await asyncio.shield(raw.run(raw.close))

    async def close(self) -> None:
        self._free.clear()
        for raw in list(self._open):
            await self._close(raw)


class _Statements:
    def __init__(self, raw: _Threaded) -> None:
        self._raw = raw

    async def fetch(self, sql: str, *values: object) -> Sequence[Row]:
        return await self._raw.run(self._raw.fetch, _translate(sql), _bound(values))

    async def stream(self, sql: str, *values: object) -> AsyncIterator[Row]:
        cursor = await self._raw.run(self._raw.direct.execute, _translate(sql), values)
        while rows := await self._raw.run(cursor.fetchmany, STREAMED_ROWS):
            for row in rows:
                yield row

    async def execute(self, sql: str, *values: object) -> None:
        await self.fetch(sql, *values)

    async def execute_many(self, sql: str, rows: Iterable[Row]) -> None:
        if rows := list(rows):
            await self._raw.run(self._raw.direct.executemany, _translate(sql), rows)

    async def wait_for_turn(self, *names: str) -> None:
        """SQLite has only one writer at a time."""

    async def table_names(self) -> list[str]:
        rows = await self.fetch("SELECT name FROM sqlite_master WHERE type = 'table'")
        return [name for (name,) in rows if not name.startswith("sqlite_")]

    async def column_names(self, table: str) -> list[str]:
        rows = await self.fetch("SELECT name FROM pragma_table_info($1)", table)
        return [name for (name,) in rows]


class _Access:
    """Waiting for the lock and syncing the disk are always left to the connection's thread."""

    def __init__(self, writer: _Pool, reader: _Pool, statements: type[_Statements]) -> None:
        self._writer = writer
        self._reader = reader
        self._statements = statements

    async def fetch(self, sql: str, *values: object) -> Sequence[Row]:
        async with self._reader.use() as raw:
            return await self._statements(raw).fetch(sql, *values)

    @asynccontextmanager
    async def transaction(self, read_only: bool = False) -> AsyncIterator[Transaction]:
        async with (self._reader if read_only else self._writer).use() as raw:
            try:
                await raw.run(raw.begin, read_only)
                yield self._statements(raw)
                await raw.run(raw.end, True)
            except BaseException:
                # Covers BEGIN too: a task cancelled there still leaves it running in the thread.
                await asyncio.shield(raw.run(raw.end, False))
                raise


class Sqlite(_Access):
    def __init__(self, path: Path, patience: float) -> None:
        if sqlite3.sqlite_version_info < OLDEST_VERSION:
            raise TinkertoeError(
                f"this Python has SQLite {sqlite3.sqlite_version}, and Tinkertoe needs "
                f"{'.'.join(map(str, OLDEST_VERSION))} or later. Use a Python with a newer one, "
                "such as conda-forge's, or set DATABASE_URL to use PostgreSQL."
            )
        self.path = path
        self.location: Location = path
        super().__init__(_Pool(path, patience, 1), _Pool(path, patience, READERS), _Statements)

    def lease(self, *names: str) -> "FileLease":
        return FileLease(self, names)

    async def any_leased(self, names: Sequence[str]) -> bool:
        return any_leased(self.path, names)

    async def back_up(self, version: int) -> None:
        backup = self.path.with_name(f"{self.path.stem}-format-{version}.db")
        await asyncio.to_thread(copy_database, self.path, backup)

    async def prepare(self, is_new: bool) -> None:
        keep_private(self.path)
        async with self._writer.use() as raw:
            # Changing the journal does not wait for other processes as statements do.
            for _ in range(100):
                with suppress(sqlite3.OperationalError):
                    await raw.run(raw.fetch, "PRAGMA journal_mode = WAL")
                    break
                await asyncio.sleep(0.02)
            await raw.run(raw.fetch, "PRAGMA journal_mode = WAL")
        if is_new:
            async with self.transaction() as transaction:  # see `is_copy_of`
                await transaction.execute(f"PRAGMA user_version = {secrets.randbits(30) + 1}")

    async def check(self) -> None:
        await asyncio.to_thread(verify, self.path)

    async def scrub(self) -> bool:
        with suppress(StorageUnavailableError, BadDatabaseError):
            for _ in range(20):
                async with self._writer.use() as raw:
                    if await raw.run(raw.empty_log):
                        return True
                await asyncio.sleep(0.05)
        return False

    async def close(self) -> None:
        for pool in (self._reader, self._writer):
            await pool.close()


class FileLease:
    """Locks on files, which the system drops when the process ends, however it ends."""

    def __init__(self, database: Sqlite, names: Sequence[str]) -> None:
        self._database = database
        self._locks = [FileLock(lease_file(database.path, name)) for name in names]

    async def hold(self) -> bool:
        try:
            for lock in self._locks:
                if not lock.is_locked:
                    create(Path(lock.lock_file), self._database.path)
                    lock.acquire(blocking=False)
        except Timeout:
            await self.release()
            return False
        except OSError as error:
            raise unavailable("cannot take a lock", Path(lock.lock_file), error) from error
        return True

    async def release(self) -> None:
        for lock in self._locks:
            lock.release(force=True)

    async def fetch(self, sql: str, *values: object) -> Sequence[Row]:
        return await self._database.fetch(sql, *values)

    def transaction(self, read_only: bool = False) -> AbstractAsyncContextManager[Transaction]:
        if not all(lock.is_locked for lock in self._locks):
            raise StorageUnavailableError("another process holds the lease")
        return self._database.transaction(read_only)
