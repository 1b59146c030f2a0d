"""Moving a whole installation from one database to another."""

from bot.errors import TinkertoeError, UsageError
from bot.storage.database import Database, Reader, Transaction, placeholders
from bot.storage.schema import migrate, migrations

CHUNK = 1000


async def _count(reader: Reader, table: str) -> int:
    return int((await reader.fetch(f"SELECT COUNT(*) FROM {table}"))[0][0])


async def _copy_table(source: Reader, target: Transaction, table: str) -> None:
    """Pages through an SQLite table by its primary key."""
    columns = await source.fetch("SELECT name, pk FROM pragma_table_info($1)", table)
    names = [name for name, _ in columns]
    key = [name for name, rank in sorted(columns, key=lambda column: column[1]) if rank]
    select, order = (
        f"SELECT {', '.join(names)} FROM {table}",
        f"ORDER BY {', '.join(key)} LIMIT {CHUNK}",
    )
    rows = await source.fetch(f"{select} {order}")
    while rows:
        await target.execute_many(
            f"INSERT INTO {table} ({', '.join(names)}) VALUES ({placeholders(len(names))})", rows
        )
        rows = await source.fetch(
            f"{select} WHERE ({', '.join(key)}) > ({placeholders(len(key))}) {order}",
            *(rows[-1][names.index(name)] for name in key),
        )


async def move_everything(source: Database, target: Database) -> dict[str, int]:
    """Copies every table in one transaction, and returns the counts of rows, which match."""
    await migrate(target, migrations())
    async with source.transaction(read_only=True) as old, target.transaction() as new:
        await new.wait_for_turn("migration")
        tables = sorted(set(await old.table_names()) - {"format"})
        for table in tables:
            if await _count(new, table):
                raise UsageError(f"the target is not empty (it has {table}); nothing was moved")
        counts = {}
        for table in tables:
            await _copy_table(old, new, table)
            counts[table] = await _count(old, table)
            if await _count(new, table) != counts[table]:
                raise TinkertoeError(f"the counts of {table} do not match; nothing was moved")
    return counts
