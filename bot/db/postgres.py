"""PostgreSQL, through asyncpg."""

from __future__ import annotations

import asyncio
import os
import re
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from typing import Any
from urllib.parse import parse_qsl

import asyncpg

from bot.db.database import (
    STORED_ROWS,
    STREAMED_ROWS,
    Column,
    Database,
    Row,
    Transaction,
    describe_column,
)
from bot.db.ledger import Ledger
from bot.errors import StorageUnavailableError, UsageError

POOL_SIZE = 6
# The server drops a process that goes silent for this long, which frees the locks that it held.
SILENCE = "10s"
PASSING_FAULTS = (
    OSError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
    asyncpg.TransactionRollbackError,
    asyncpg.InvalidTransactionStateError,
    asyncpg.LockNotAvailableError,
    asyncpg.InsufficientPrivilegeError,
    asyncpg.PostgresSystemError,
)
# Parameters of libpq that only tune its timeouts. asyncpg would send them on to the server.
LIBPQ_TIMEOUTS = r"(?<=[?&])(connect_timeout|keepalives\w*|tcp_user_timeout)=\w*(&|$)"
MALFORMED = (
    "DATABASE_URL must look like postgresql://user:password@host:5432/database, "
    "with any @ / ? # in the password percent-encoded"
)
# An advisory lock is known by a number, which is a hash of its name.
TRY_LOCK = "SELECT pg_try_advisory_lock(hashtextextended('tinkertoe ' || $1, 0))"
WAIT_FOR_LOCKS = """
    SELECT pg_advisory_xact_lock(hashtextextended('tinkertoe ' || name, 0))
    FROM unnest($1::text[]) AS name
"""
HELD = """
    SELECT 1 FROM pg_locks JOIN pg_database ON pg_database.oid = database
    WHERE locktype = 'advisory' AND datname = current_database()
        AND (classid::bigint << 32) | objid::bigint IN (
            SELECT hashtextextended('tinkertoe ' || name, 0) FROM unnest($1::text[]) AS name
        )
"""
COLUMNS = """
    SELECT attname, format_type(atttypid, NULL), attnotnull, pg_get_expr(adbin, adrelid),
        attnum = ANY(indkey)
    FROM pg_attribute
        LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
        LEFT JOIN pg_index ON indrelid = attrelid AND indisprimary
    WHERE attrelid = $1::text::regclass AND attnum > 0 AND NOT attisdropped
    ORDER BY attnum
"""


@contextmanager
def _reporting_faults() -> Iterator[None]:
    try:
        yield
    except PASSING_FAULTS as error:
        cause = " ".join(str(error).split()) or type(error).__name__
        raise StorageUnavailableError(f"cannot use PostgreSQL: {cause}") from error


def _for_asyncpg(url: str) -> str:
    # A password with a stray @ or / ends up in the host, port or database that errors quote.
    login = url.partition("://")[2].rpartition("@")[0]
    if any(mark in login for mark in "@/?#"):
        raise UsageError(MALFORMED)
    for name, value in parse_qsl(url.partition("?")[2]):
        if name in ("sslrootcert", "sslcert", "sslkey") and not os.access(value, os.R_OK):
            raise UsageError(f"{name} in DATABASE_URL must name a file that this user can read")
    return re.sub(LIBPQ_TIMEOUTS, "", url).rstrip("?&")


def _options(timeout: float) -> dict[str, Any]:
    return {
        "timeout": min(timeout, 10),
        "command_timeout": 5 * timeout,
        "server_settings": {"application_name": "tinkertoe"},
    }


async def _set_timeouts(timeout: float, connection: asyncpg.Connection[Any]) -> None:
    """By statements, because PgBouncer refuses these as parameters of the connection."""
    await connection.execute(
        f"SET lock_timeout = {int(timeout * 1000)}; "
        f"SET idle_in_transaction_session_timeout = '{SILENCE}'"
    )


async def _keep_session(connection: object) -> None:
    """Pooled connections hold no state, so asyncpg need not spend a query on resetting them."""


class _Statements:
    def __init__(
        self, connection: asyncpg.Connection[Any] | asyncpg.pool.PoolConnectionProxy[Any]
    ) -> None:
        self._connection = connection

    async def fetch(self, sql: str, *values: object) -> Sequence[Row]:
        return await self._connection.fetch(sql, *values)

    async def stream(self, sql: str, *values: object) -> AsyncIterator[Row]:
        async for row in self._connection.cursor(sql, *values, prefetch=STREAMED_ROWS):
            yield row

    async def stream_as_stored(self, sql: str) -> AsyncIterator[Row]:
        """PostgreSQL stores no text that is not valid."""
        async for row in self._connection.cursor(sql, prefetch=STORED_ROWS):
            yield row

    async def execute(self, sql: str, *values: object) -> None:
        await self._connection.execute(sql, *values)

    async def execute_many(self, sql: str, rows: Iterable[Row]) -> None:
        rows = list(rows)
        if rows:
            await self._connection.executemany(sql, rows)

    async def wait_for_turn(self, *names: str) -> None:
        # Always in one order, so that two transactions cannot wait for each other.
        await self.execute(WAIT_FOR_LOCKS, sorted(names))

    async def table_names(self) -> list[str]:
        rows = await self.fetch("SELECT tablename FROM pg_tables WHERE schemaname = current_schema")
        return [name for (name,) in rows]

    async def column_names(self, table: str) -> list[str]:
        return [column.name for column in await self.columns(table)]

    async def columns(self, table: str) -> list[Column]:
        return [describe_column(*row) for row in await self.fetch(COLUMNS, table)]


class Postgres(Database):
    def __init__(self, url: str, timeout: float, pool: asyncpg.Pool[Any], ledger: Ledger) -> None:
        self.location = self._url = url
        self.ledger = ledger
        self._timeout = timeout
        self._pool = pool

    @classmethod
    async def connect(cls, url: str, timeout: float, ledger: Ledger) -> Postgres:
        url = _for_asyncpg(url)
        if "HOME" in os.environ and not os.access(os.environ["HOME"], os.X_OK):
            # asyncpg looks there for certificates, and fails if it may not look, as in a service.
            os.environ["HOME"] = os.devnull
        try:
            pool = await asyncpg.create_pool(
                url,
                min_size=0,
                max_size=POOL_SIZE,
                init=partial(_set_timeouts, timeout),
                reset=_keep_session,
                **_options(timeout),
            )
            await pool.execute("SELECT 1")
        except asyncpg.ClientConfigurationError as error:
            raise UsageError(f"cannot use DATABASE_URL: {error}") from None
        except (ValueError, OverflowError, IndexError):
            raise UsageError(MALFORMED) from None
        except (
            asyncpg.InvalidAuthorizationSpecificationError,
            asyncpg.InvalidCatalogNameError,
        ) as error:
            raise UsageError(f"PostgreSQL refused DATABASE_URL: {error}") from None
        except (*PASSING_FAULTS, asyncpg.PostgresError) as error:
            cause = " ".join(str(error).split()) or "no answer"
            # The server, or a pooler, was sent one that asyncpg does not know.
            if isinstance(error, asyncpg.UndefinedObjectError) or "parameter" in cause:
                raise UsageError(f"take this parameter out of DATABASE_URL: {cause}") from None
            raise StorageUnavailableError(
                f"cannot reach the server in DATABASE_URL: {cause}"
            ) from None
        return cls(url, timeout, pool, ledger)

    async def fetch(self, sql: str, *values: object) -> Sequence[Row]:
        with _reporting_faults():
            async with self._pool.acquire(timeout=5 * self._timeout) as connection:
                return await _Statements(connection).fetch(sql, *values)

    @asynccontextmanager
    async def transaction(self, read_only: bool = False) -> AsyncIterator[Transaction]:
        with _reporting_faults():
            async with (
                self._pool.acquire(timeout=5 * self._timeout) as connection,
                connection.transaction(
                    isolation="repeatable_read" if read_only else "read_committed",
                    readonly=read_only,
                ),
            ):
                yield _Statements(connection)

    def lease(self, *names: str) -> SessionLease:
        return SessionLease(self._url, self._timeout, names)

    async def any_leased(self, names: Sequence[str]) -> bool:
        return bool(await self.fetch(HELD, list(names)))

    async def close(self) -> None:
        try:
            await asyncio.wait_for(self._pool.close(), 0.5)
        except PASSING_FAULTS:
            self._pool.terminate()


class SessionLease:
    """Advisory locks. Writes use the session that holds them, so they cannot outlive the lease."""

    def __init__(self, url: str, timeout: float, names: Sequence[str]) -> None:
        self._url = url
        self._timeout = timeout
        self._names = names
        self._in_use = asyncio.Lock()
        self._connection: asyncpg.Connection[Any] | None = None
        self._held = False

    async def hold(self) -> bool:
        async with self._in_use:
            with _reporting_faults():
                try:
                    self._held = await self._take()
                except BaseException:
                    await self.release()
                    raise
            return self._held

    async def _take(self) -> bool:
        if self._connection is None or self._connection.is_closed():
            self._held = False
            self._connection = await asyncpg.connect(self._url, **_options(self._timeout))
            await _set_timeouts(self._timeout, self._connection)
            await self._connection.execute(f"SET idle_session_timeout = '{SILENCE}'")
        if self._held:
            return bool(await self._connection.fetchval("SELECT true"))
        for name in self._names:
            if not await self._connection.fetchval(TRY_LOCK, name):
                await self._connection.execute("SELECT pg_advisory_unlock_all()")
                return False
        return True

    async def release(self) -> None:
        if self._connection:
            self._connection.terminate()
        self._connection, self._held = None, False

    async def fetch(self, sql: str, *values: object) -> Sequence[Row]:
        async with self.transaction() as transaction:
            return await transaction.fetch(sql, *values)

    @asynccontextmanager
    async def transaction(self, read_only: bool = False) -> AsyncIterator[Transaction]:
        async with self._in_use:
            if self._connection is None or not self._held:
                raise StorageUnavailableError("another process holds the lease")
            with _reporting_faults():
                async with self._connection.transaction(readonly=read_only):
                    yield _Statements(self._connection)
