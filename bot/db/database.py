"""What the queries need from a database. They are written in PostgreSQL's dialect."""

from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from bot.db.ledger import Ledger

Row = Sequence[Any]
# An SQLite file, or a PostgreSQL URL.
Location = Path | str

# Rows in memory at a time, for `stream` and for `stream_as_stored`.
STREAMED_ROWS = 500
STORED_ROWS = 50

# Seconds to wait for another writer. A command can wait longer than a player's click.
COMMAND_TIMEOUT = 60.0
CLICK_TIMEOUT = 1.2

PYTHON_TYPES = {"integer": int, "bigint": int, "double precision": float, "bytea": bytes}


class BadText(bytes):
    """Stored text that is not UTF-8."""


class Column(NamedTuple):
    """One column of a table. `type` and `default` are Python's."""

    name: str
    type: type
    nullable: bool
    has_default: bool
    default: object
    in_key: bool


def describe_column(
    name: str, sql_type: str, not_null: object, sql_default: str | None, in_key: object
) -> Column:
    """From a row of either database's catalogue, where a default reads like `'-1'::integer`."""
    python_type = PYTHON_TYPES.get(sql_type.lower(), str)
    default: object = None
    if sql_default is not None:
        literal = sql_default.partition("::")[0].strip("'")
        default = literal.encode() if python_type is bytes else python_type(literal)
    nullable = not (not_null or in_key)
    return Column(name, python_type, nullable, sql_default is not None, default, bool(in_key))


class Reader(Protocol):
    """Whatever can run a query: a database, a lease or a transaction."""

    async def fetch(self, sql: str, *values: object) -> Sequence[Row]: ...


class Transaction(Reader, Protocol):
    def stream(self, sql: str, *values: object) -> AsyncIterator[Row]:
        """As `fetch`, with few rows in memory at a time."""

    def stream_as_stored(self, sql: str) -> AsyncIterator[Row]:
        """As `stream`, for large rows that may be damaged: it gives `BadText` and goes on."""

    async def execute(self, sql: str, *values: object) -> None: ...

    async def execute_many(self, sql: str, rows: Iterable[Row]) -> None: ...

    async def wait_for_turn(self, *names: str) -> None:
        """Holds back other transactions that ask for any of these names, until this one ends."""

    async def table_names(self) -> list[str]: ...

    async def column_names(self, table: str) -> list[str]: ...

    async def columns(self, table: str) -> list[Column]: ...


class Writer(Reader, Protocol):
    def transaction(self, read_only: bool = False) -> AbstractAsyncContextManager[Transaction]:
        """All or nothing. A read-only one sees the database as it was at one moment."""


class Lease(Writer, Protocol):
    """A job that one process does at a time. Its transactions fail once the lease is lost."""

    async def hold(self) -> bool:
        """Takes the lease, or confirms it. Call it every second or two."""

    async def release(self) -> None: ...


class Database(Writer, Protocol):
    """SQLite or PostgreSQL."""

    location: Location
    ledger: Ledger

    def lease(self, *names: str) -> Lease: ...

    async def any_leased(self, names: Sequence[str]) -> bool:
        """Whether any process holds a lease on one of these names."""

    async def close(self) -> None: ...

    # The rest is upkeep of a file, which a server does for itself.

    async def prepare(self, is_new: bool) -> None:
        """Called once the database is known to be ours, and not before."""

    async def back_up(self, version: int) -> None:
        """Keeps a copy in this format."""

    async def check(self) -> None:
        """Raises `BadDatabaseError` if the file is damaged."""

    async def scrub(self) -> bool:
        """Removes copies of deleted rows. False if it cannot yet."""
        return True


async def write(database: Writer, sql: str, *values: object) -> Sequence[Row]:
    """One statement, in a transaction of its own."""
    async with database.transaction() as transaction:
        return await transaction.fetch(sql, *values)


def placeholders(count: int) -> str:
    return ", ".join(f"${number}" for number in range(1, count + 1))


def join_numbers(numbers: Iterable[int]) -> str:
    return " ".join(map(str, numbers))


def split_numbers(text: str) -> tuple[int, ...]:
    return tuple(map(int, text.split()))


async def tables_with(transaction: Transaction, column: str) -> list[str]:
    """The tables that have this column. The database is asked, so a new one is not forgotten."""
    tables = sorted(await transaction.table_names())
    return [table for table in tables if column in await transaction.column_names(table)]
