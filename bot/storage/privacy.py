"""Everything stored about one person: finding it, and erasing it."""

from bot.domain.fairness import opponent_key
from bot.domain.game import DELETED
from bot.storage.database import Database, Transaction, tables_with
from bot.storage.players import lock_player
from bot.storage.standings import delete_standings
from learner.board import Side


async def _personal_tables(transaction: Transaction) -> dict[str, str]:
    """The tables that hold a person's own rows, each with the column of their id."""
    return {"players": "id"} | dict.fromkeys(await tables_with(transaction, "player"), "player")


async def personal_rows(database: Database, player: str) -> dict[str, list[dict[str, object]]]:
    found = {}
    async with database.transaction(read_only=True) as snapshot:
        for table, key in (await _personal_tables(snapshot)).items():
            columns = [name for name in await snapshot.column_names(table) if name != key] or [key]
            rows = await snapshot.fetch(
                f"SELECT {', '.join(columns)} FROM {table} WHERE {key} = $1", player
            )
            found[table] = [dict(zip(columns, row, strict=True)) for row in rows]
    return found


async def erase_person(database: Database, player: str, now: int) -> None:
    """Their games stay, without them, so that opponents keep their results."""
    async with database.transaction() as transaction:
        opponents = set()
        for side in Side:
            # A game that began just now is cancelled; the new revision stops any click in flight.
            rows = await transaction.fetch(
                f"UPDATE games SET {side} = $2, {side}_name = '', {side}_account = '', "
                "channel = 0, message = 0, "
                "revision = revision + 1, finished_at = COALESCE(finished_at, $3), "
                "status = CASE WHEN finished_at IS NULL THEN 'cancelled' ELSE status END "
                f"WHERE {side} = $1 AND {side} <> 'bot' RETURNING {side.other}",
                player, DELETED, now,
            )  # fmt: skip
            opponents |= {opponent for (opponent,) in rows}
        await lock_player(transaction, player)
        await delete_standings(transaction, player)
        for table, key in (await _personal_tables(transaction)).items():
            await transaction.execute(f"DELETE FROM {table} WHERE {key} = $1", player)
        await transaction.execute(
            "DELETE FROM allowances WHERE player = ANY($1) AND key = $2",
            list(opponents),
            opponent_key(player),
        )
    await database.scrub()
