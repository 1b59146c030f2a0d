"""Ending a season, and the announcements of that which are still to be made."""

from typing import NamedTuple

from bot.db.database import Reader, Writer, write
from bot.players.servers import Shards, note_use


class SeasonEnd(NamedTuple):
    server: int
    season: int
    channel: int
    locale: str
    ended_at: int


async def end_season(database: Writer, end: SeasonEnd) -> bool:
    """False if that season has already ended."""
    async with database.transaction() as transaction:
        await note_use(transaction, [end.server], end.ended_at)
        if ended := await transaction.fetch(
            "UPDATE servers SET season = season + 1 WHERE id = $1 AND season = $2 RETURNING 1",
            *end[:2],
        ):
            await transaction.execute("INSERT INTO season_ends VALUES ($1, $2, $3, $4, $5)", *end)
    return bool(ended)


async def unannounced(reader: Reader, shards: Shards, ended_by: int) -> list[SeasonEnd]:
    rows = await reader.fetch(
        "SELECT * FROM season_ends WHERE ended_at <= $1 AND (server >> 22) % $2 = ANY($3)",
        ended_by, shards.total, list(shards.ids),
    )  # fmt: skip
    return [SeasonEnd(*row) for row in rows]


async def mark_announced(database: Writer, end: SeasonEnd) -> None:
    await write(database, "DELETE FROM season_ends WHERE server = $1 AND season = $2", *end[:2])
