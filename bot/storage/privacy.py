"""Everything stored about one person: finding it, and erasing it."""

from bot.fairness import opponent_key
from bot.game import DELETED
from bot.storage.database import Database, Reader
from bot.storage.players import Record, lock_player
from bot.storage.standings import delete_standings
from learner.board import Side

# The tables that hold a person's own rows: the column with their id, and the others.
PERSONAL = {
    "players": ("id", ("server", *Record._fields)),
    "standings": (
        "player",
        ("ladder", "rating", "deviation", "volatility", "won", "drawn", "lost"),
    ),
    "allowances": ("player", ("key", "used", "since")),
    "attempts": ("player", ("day", "moves", "state", "streak", "best_streak")),
}


async def personal_rows(reader: Reader, player: str) -> dict[str, list[dict[str, object]]]:
    found = {}
    for table, (key, columns) in PERSONAL.items():
        rows = await reader.fetch(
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
                f"UPDATE games SET {side} = $2, {side}_name = '', channel = 0, message = 0, "
                "revision = revision + 1, finished_at = COALESCE(finished_at, $3), "
                "status = CASE WHEN finished_at IS NULL THEN 'cancelled' ELSE status END "
                f"WHERE {side} = $1 AND {side} <> 'bot' RETURNING {side.other}",
                player, DELETED, now,
            )  # fmt: skip
            opponents |= {opponent for (opponent,) in rows}
        await lock_player(transaction, player)
        await delete_standings(transaction, player)
        for table, (key, _) in PERSONAL.items():
            await transaction.execute(f"DELETE FROM {table} WHERE {key} = $1", player)
        await transaction.execute(
            "DELETE FROM allowances WHERE player = ANY($1) AND key = $2",
            list(opponents),
            opponent_key(player),
        )
    await database.scrub()
