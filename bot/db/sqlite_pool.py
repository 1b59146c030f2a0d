"""Connections to an SQLite file, through aiosqlite, which gives each a thread of its own."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import aiosqlite

from bot.db.files import damaged, is_damage, open_file, unavailable
from bot.db.locks import TAKE_ALONE, open_lock
from bot.errors import StorageUnavailableError

# On macOS, a plain sync stops at the drive's own cache.
PRAGMAS = "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON"


class Pool:
    """A few connections, each lent to one task at a time so that none shares a transaction.

    The one that was used last goes first, so the others open only when they are needed.
    """

    def __init__(self, path: Path, timeout: float, size: int) -> None:
        self._path = path
        self._timeout = timeout
        self._places = asyncio.Semaphore(size)
        self._open: set[aiosqlite.Connection] = set()
        self._free: list[aiosqlite.Connection] = []
        self._is_closed = False

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[aiosqlite.Connection]:
        """SQLite's errors come out as the bot's own."""
        async with self._places:
            connection = None
            try:
                connection = self._free.pop() if self._free else await self._connect()
                yield connection
            except (sqlite3.Error, OSError, ValueError) as error:
                if self._is_closed:
                    raise StorageUnavailableError(f"{self._path} has been closed") from error
                if is_damage(error):
                    raise damaged(self._path, error) from error
                if not isinstance(error, sqlite3.OperationalError | OSError):
                    raise
                if connection:  # one that was opened read-only would stay that way
                    await self._close(connection)
                raise unavailable(f"cannot use {self._path}", self._path, error) from error
            finally:
                if connection in self._open:
                    self._free.append(connection)

    async def _connect(self) -> aiosqlite.Connection:
        connection = await open_file(self._path, "rw", self._timeout)
        self._open.add(connection)
        try:
            if self._is_closed:
                raise StorageUnavailableError(f"{self._path} has been closed")
            await connection.executescript(PRAGMAS)
        except BaseException:
            await self._close(connection)
            raise
        return connection

    async def _close(self, connection: aiosqlite.Connection) -> None:
        if connection in self._open:
            self._open.remove(connection)
            with suppress(sqlite3.Error):
                await connection.close()

    async def close(self) -> None:
        self._is_closed = True
        self._free.clear()
        await asyncio.gather(*(self._close(connection) for connection in self._open))


class WriterPool(Pool):
    """The one connection that writes. It holds a lock against other processes while it is lent.

    Before SQLite 3.51.3, a write during another process's checkpoint can damage the file. SQLite's
    own lock ends before the checkpoint that follows a commit, and this one ends after it.
    See https://sqlite.org/wal.html#walresetbug.
    """

    def __init__(self, path: Path, timeout: float) -> None:
        super().__init__(path, timeout, size=1)
        self._lock: aiosqlite.Connection | None = None

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[aiosqlite.Connection]:
        async with super().connection() as connection:
            if not self._path.exists():  # SQLite would go on writing to the deleted file
                raise StorageUnavailableError(f"{self._path} has been moved or deleted")
            lock = await self._open_lock()
            try:
                await lock.executescript(TAKE_ALONE)
                yield connection
            finally:
                await roll_back(lock)

    async def _open_lock(self) -> aiosqlite.Connection:
        if self._lock not in self._open:
            self._lock = await open_lock(self._path, ".write.lock", self._timeout)
            self._open.add(self._lock)
            if self._is_closed:
                await self._close(self._lock)
        return self._lock

    async def _close(self, connection: aiosqlite.Connection) -> None:
        """The lock goes with it, since that too may have been opened read-only."""
        try:
            await super()._close(connection)
        finally:
            if self._lock:
                await super()._close(self._lock)


async def roll_back(connection: aiosqlite.Connection) -> None:
    """A call that is cancelled still runs in the thread, so this must follow it in any case."""
    with suppress(ValueError):  # it has been closed, which rolls back too
        await asyncio.shield(connection.rollback())
