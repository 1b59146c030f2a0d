"""SQLite: one connection that writes, and a few that read beside it.

No statement runs on the event loop. Each is a trip to a thread, so the way to speed is fewer.
"""

import asyncio
import json
import re
import secrets
import sqlite3
import traceback
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from functools import lru_cache
from pathlib import Path

import aiosqlite
from filelock import FileLock, Timeout

from bot.db.copies import copy_before_migration, keep_private
from bot.db.database import (
    STORED_ROWS,
    STREAMED_ROWS,
    BadText,
    Column,
    Location,
    Row,
    Transaction,
    describe_column,
)
from bot.db.files import lease_file, unavailable, verify
from bot.db.ledger import Ledger
from bot.db.locks import any_leased
from bot.db.sqlite_pool import Pool, WriterPool, roll_back
from bot.errors import BadDatabaseError, StorageUnavailableError, TinkertoeError
from bot.runtime.disk import create

# The first with RETURNING.
OLDEST_VERSION = (3, 35)
READERS = 4


@lru_cache(maxsize=512)
def _translate(sql: str) -> str:
    """From PostgreSQL's dialect."""
    sql = re.sub(r"= ANY\((\$\d+)\)", r"IN (SELECT value FROM json_each(\1))", sql)
    return sql.replace(" FOR UPDATE", "").replace("/* WITHOUT ROWID */", "WITHOUT ROWID")


def _named(values: Iterable[object]) -> dict[str, object]:
    """To SQLite, $1 is a parameter with the name "1". A list goes as JSON, for `json_each`."""
    return {
        str(number): json.dumps(value) if isinstance(value, list) else value
        for number, value in enumerate(values, 1)
    }


def _text_as_stored(data: bytes) -> str | BadText:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return BadText(data)


class _Statements:
    """What can be asked of one connection. Text that is not UTF-8 raises `UnicodeDecodeError`."""

    def __init__(self, connection: aiosqlite.Connection) -> None:
        self._connection = connection
        self._streams: set[aiosqlite.Cursor] = set()

    async def fetch(self, sql: str, *values: object) -> Sequence[Row]:
        try:
            return list(await self._connection.execute_fetchall(_translate(sql), _named(values)))
        except UnicodeDecodeError as error:
            # The traceback holds the unfinished cursor, which would keep later reads in the past.
            traceback.clear_frames(error.__traceback__)
            raise

    def stream(self, sql: str, *values: object) -> AsyncIterator[Row]:
        return self._stream(sql, values, STREAMED_ROWS, bytes.decode)

    def stream_as_stored(self, sql: str) -> AsyncIterator[Row]:
        return self._stream(sql, (), STORED_ROWS, _text_as_stored)

    async def _stream(
        self, sql: str, values: Row, at_a_time: int, decode: Callable[[bytes], object]
    ) -> AsyncIterator[Row]:
        cursor = await self._connection.execute(_translate(sql), _named(values))
        self._streams.add(cursor)
        while cursor in self._streams:
            self._connection.text_factory = decode
            try:
                rows = list(await cursor.fetchmany(at_a_time))
            finally:
                self._connection.text_factory = bytes.decode
            if len(rows) < at_a_time:
                self._streams.remove(cursor)
            for row in rows:
                yield row

    async def close_streams(self) -> None:
        """One that is left unfinished would outlive its transaction."""
        for cursor in self._streams:
            await cursor.close()

    async def execute(self, sql: str, *values: object) -> None:
        await self.fetch(sql, *values)

    async def execute_many(self, sql: str, rows: Iterable[Row]) -> None:
        parameters = [_named(row) for row in rows]
        if parameters:
            await self._connection.executemany(_translate(sql), parameters)

    async def wait_for_turn(self, *names: str) -> None:
        """SQLite has only one writer at a time."""

    async def table_names(self) -> list[str]:
        rows = await self.fetch("SELECT name FROM sqlite_master WHERE type = 'table'")
        return [name for (name,) in rows if not name.startswith("sqlite_")]

    async def column_names(self, table: str) -> list[str]:
        return [column.name for column in await self.columns(table)]

    async def columns(self, table: str) -> list[Column]:
        query = 'SELECT name, type, "notnull", dflt_value, pk FROM pragma_table_info($1)'
        return [describe_column(*row) for row in await self.fetch(query, table)]


class Sqlite:
    def __init__(self, path: Path, timeout: float, ledger: Ledger) -> None:
        """`timeout` is the seconds to wait for another process that is writing."""
        if sqlite3.sqlite_version_info < OLDEST_VERSION:
            raise TinkertoeError(
                f"this Python has SQLite {sqlite3.sqlite_version}, and Tinkertoe needs "
                f"{'.'.join(map(str, OLDEST_VERSION))} or later. Use a Python with a newer one, "
                "such as conda-forge's, or set DATABASE_URL to use PostgreSQL."
            )
        try:
            create(path, path)
        except OSError as error:
            raise unavailable(f"cannot use {path}", path, error) from error
        self.path = path
        self.location: Location = path
        self.ledger = ledger
        self._timeout = timeout
        self._writer = WriterPool(path, timeout)
        self._readers = Pool(path, timeout, READERS)

    async def fetch(self, sql: str, *values: object) -> Sequence[Row]:
        async with self._readers.connection() as connection:
            return await _Statements(connection).fetch(sql, *values)

    @asynccontextmanager
    async def transaction(self, read_only: bool = False) -> AsyncIterator[Transaction]:
        pool = self._readers if read_only else self._writer
        async with pool.connection() as connection:
            statements = _Statements(connection)
            try:
                await statements.execute("BEGIN" if read_only else "BEGIN IMMEDIATE")
                try:
                    yield statements
                finally:
                    await statements.close_streams()
                await connection.commit()
            except BaseException:
                await roll_back(connection)
                raise

    def lease(self, *names: str) -> "FileLease":
        return FileLease(self, names)

    async def any_leased(self, names: Sequence[str]) -> bool:
        return any_leased(self.path, names)

    async def back_up(self, version: int) -> None:
        await copy_before_migration(self.path, version)

    async def prepare(self, is_new: bool) -> None:
        keep_private(self.path)
        if await self.fetch("PRAGMA journal_mode") != [("wal",)]:
            await self._start_log()
        if is_new:
            async with self.transaction() as transaction:  # see `same_database`
                await transaction.execute(f"PRAGMA user_version = {secrets.randbits(30) + 1}")

    async def _start_log(self) -> None:
        """Changing the journal does not wait for other processes, as statements do."""
        async with self._writer.connection() as connection:
            for _ in range(100):
                with suppress(sqlite3.OperationalError):
                    await connection.execute_fetchall("PRAGMA journal_mode = WAL")
                    return
                await asyncio.sleep(0.02)
            await connection.execute_fetchall("PRAGMA journal_mode = WAL")

    async def check(self) -> None:
        await verify(self.path)

    async def scrub(self) -> bool:
        with suppress(StorageUnavailableError, BadDatabaseError):
            for _ in range(20):
                if await self._empty_log():
                    return True
                await asyncio.sleep(0.05)
        return False

    async def _empty_log(self) -> bool:
        """Gives up at once on a long read, since every move would wait with it."""
        async with self._writer.connection() as connection:
            statements = _Statements(connection)
            try:
                await statements.execute("PRAGMA busy_timeout = 10")
                ((busy, *_),) = await statements.fetch("PRAGMA wal_checkpoint(TRUNCATE)")
                return not busy
            finally:
                await statements.execute(f"PRAGMA busy_timeout = {int(self._timeout * 1000)}")

    async def close(self) -> None:
        try:
            await self._readers.close()
        finally:
            await self._writer.close()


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
