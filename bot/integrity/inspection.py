"""Looking through every table for damaged rows, and setting them aside in `damaged_rows`."""

import json
import logging
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bot.db.database import BadText, Column, Reader, Transaction, Writer
from bot.integrity.formats import TableFormat, Values, Verdict, judge
from bot.players.person import EVERYWHERE

log = logging.getLogger(__name__)

Formats = Mapping[str, TableFormat]

# Looked at last, so that an inspection which is cut short has seen all the others.
LARGEST_TABLES = ["rating_history", "games", "learning_queue"]
# More bad rows than this in one table suggest a fault of ours, so the host has to decide.
MOST_REMOVED_UNASKED = 100


class Damage(NamedTuple):
    table: str
    key: Values
    values: Values
    verdict: Verdict

    def __str__(self) -> str:
        return describe(self.table, _to_json(self.key), self.verdict.problem)


def describe(table: str, key: str, problem: str) -> str:
    return f"the row {key} of {table} is damaged: {problem}"


async def find_damage(database: Writer, formats: Formats) -> list[Damage]:
    """It changes nothing."""
    found = []
    for table in await _tables(database):
        found += await _damage_in(database, table, formats.get(table, TableFormat()))
    return found


async def set_aside_damage(
    database: Writer, formats: Formats, now: int, most_removed: float = MOST_REMOVED_UNASKED
) -> int:
    """Replaces each damaged value, or else removes its row. Returns how many rows there were."""
    count = 0
    for table in await _tables(database):
        found = await _damage_in(database, table, formats.get(table, TableFormat()))
        if sum(not damage.verdict.replacements for damage in found) > most_removed:
            log.error("%d rows of %s seem damaged. Run `tinkertoe doctor`", len(found), table)
            continue
        for damage in found:
            async with database.transaction() as transaction:
                if await _repair(transaction, damage):
                    await _keep_original(transaction, damage, now)
                    log.error("Set aside, since %s. Run `tinkertoe doctor --mend`", damage)
                    count += 1
    return count


async def list_set_aside(reader: Reader) -> list[str]:
    """Those that `rebuild_set_aside` has yet to see to."""
    rows = await reader.fetch(
        "SELECT table_name, row_key, problem FROM damaged_rows WHERE mended = 0 ORDER BY found_at"
    )
    return [describe(*row) for row in rows]


async def rebuild_set_aside(database: Writer, formats: Formats) -> None:
    """The originals stay where they are, since they may be the only copy."""
    async with database.transaction() as transaction:
        rows = await transaction.fetch(
            "UPDATE damaged_rows SET mended = 1 WHERE mended = 0 RETURNING table_name, row_key"
        )
        for table, key_text in sorted(set(map(tuple, rows))):
            layout, key = formats.get(table, TableFormat()), json.loads(key_text)
            key_columns = _key_columns(await transaction.columns(table))
            key_is_sound = not judge(key, key_columns, TableFormat(layout.decoders))
            if layout.rebuild and key_is_sound:
                await layout.rebuild(transaction, key)


def _key_columns(columns: Sequence[Column]) -> list[Column]:
    return [column for column in columns if column.in_key]


async def _tables(database: Writer) -> list[str]:
    async with database.transaction(read_only=True) as snapshot:
        others = set(await snapshot.table_names()) - {"format", *LARGEST_TABLES}
    return [*sorted(others), *LARGEST_TABLES]


async def _damage_in(database: Writer, table: str, layout: TableFormat) -> list[Damage]:
    found = []
    async with database.transaction(read_only=True) as snapshot:
        columns = await snapshot.columns(table)
        names = [column.name for column in columns]
        query = f"SELECT {layout.orphaned}, {', '.join(names)} FROM {table}"
        async for is_orphan, *row in snapshot.stream_as_stored(query):
            values = dict(zip(names, row, strict=True))
            verdict = judge(values, columns, layout)
            if is_orphan:
                verdict = Verdict("what it refers to is gone", {})
            if verdict:
                key = {column.name: values[column.name] for column in _key_columns(columns)}
                found.append(Damage(table, key, values, verdict))
    return found


async def _keep_original(transaction: Transaction, damage: Damage, now: int) -> None:
    """Under its server, so that it goes when that server's data does."""
    server = damage.values.get("server")
    await transaction.execute(
        "INSERT INTO damaged_rows (table_name, row_key, found_at, server, problem, original) "
        "VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING",
        damage.table,
        _to_json(damage.key),
        now,
        server if isinstance(server, int) else EVERYWHERE,
        damage.verdict.problem,
        _to_json(damage.values),
    )


async def _repair(transaction: Transaction, damage: Damage) -> bool:
    """False if another process has changed the row since it was read."""
    replacements = damage.verdict.replacements
    values = {name: value for name, value in damage.values.items() if value is not None}
    same_row = _equations(values, first=1)
    same_row += [f"{name} IS NULL" for name in damage.values if name not in values]
    if replacements:
        changes = _equations(replacements, first=len(values) + 1)
        statement = f"UPDATE {damage.table} SET {', '.join(changes)}"
    else:
        statement = f"DELETE FROM {damage.table}"
    statement += f" WHERE {' AND '.join(same_row)} RETURNING 1"
    return bool(await transaction.fetch(statement, *values.values(), *replacements.values()))


def _equations(values: Values, first: int) -> list[str]:
    """`name = $1` for each, numbered from `first`."""
    return [
        f"{name} = CAST(${number} AS TEXT)" if isinstance(value, BadText) else f"{name} = ${number}"
        for number, (name, value) in enumerate(values.items(), first)
    ]


def _to_json(values: Values) -> str:
    """Bytes are kept as Latin-1, in which an id can still be found when its owner is deleted."""
    return json.dumps(values, default=lambda data: {"bytes": data.decode("latin-1")})
