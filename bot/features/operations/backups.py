"""Copies of the data: on a schedule, and into another database."""

import logging
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from bot.db.database import Database, Reader, Transaction, placeholders
from bot.db.files import back_up
from bot.db.schema import migrate, migrations
from bot.errors import TinkertoeError, UsageError
from bot.runtime.clock import HOUR, from_datetime, to_datetime
from bot.runtime.config import Settings
from bot.runtime.workers import Runner

log = logging.getLogger(__name__)

# A copy's name holds its time, so a restart loses none.
NAME = "tinkertoe-%Y%m%d-%H%M%S.db"


def scheduled_backups(directory: Path) -> dict[int, Path]:
    """By their times, the oldest first. Any other file there is the host's."""
    found = {}
    for file in sorted(directory.glob("*.db")):
        with suppress(ValueError):
            found[from_datetime(datetime.strptime(file.name, NAME).replace(tzinfo=UTC))] = file
    return found


async def back_up_if_due(settings: Settings, run: Runner, now: int) -> None:
    """Old copies go only after a new one is made."""
    directory = settings.backup_dir
    earlier = scheduled_backups(directory)
    # One from the future, left by a wrong clock, does not hold up the next.
    if any(0 <= now - moment < settings.backup_hours * HOUR for moment in earlier):
        return
    directory.mkdir(exist_ok=True, mode=0o700)
    target = directory / f"{to_datetime(now):{NAME}}"
    await run(back_up, settings.database_file, target)
    log.info("Backed up to %s", target)
    newest_first = [file for file in reversed(earlier.values()) if file != target]
    for old in newest_first[settings.backup_keep - 1 :]:
        old.unlink()


CHUNK = 1000


async def _count(reader: Reader, table: str) -> int:
    return int((await reader.fetch(f"SELECT COUNT(*) FROM {table}"))[0][0])


async def _copy_table(source: Transaction, target: Transaction, table: str) -> None:
    names, rows = await source.column_names(table), []
    insert = f"INSERT INTO {table} ({', '.join(names)}) VALUES ({placeholders(len(names))})"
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
