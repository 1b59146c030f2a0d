"""Copying everything into another database."""

from bot.db.database import Database, Reader, Transaction, placeholders
from bot.db.schema import migrate, migrations
from bot.errors import TinkertoeError, UsageError

CHUNK = 1000


async def _count(reader: Reader, table: str) -> int:
    return int((await reader.fetch(f"SELECT COUNT(*) FROM {table}"))[0][0])


async def _copy_table(source: Transaction, target: Transaction, table: str) -> None:
    names = await source.column_names(table)
    insert = f"INSERT INTO {table} ({', '.join(names)}) VALUES ({placeholders(len(names))})"
    rows = []
    async for row in source.stream(f"SELECT * FROM {table}"):
        rows.append(row)
        if len(rows) == CHUNK:
            await target.execute_many(insert, rows)
            rows = []
    await target.execute_many(insert, rows)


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
