"""Ending a season, and what is still to be posted: its announcement, and the weekly recap."""

from enum import StrEnum
from typing import NamedTuple

from bot.db.database import Reader, Writer, write
from bot.players.person import Person
from bot.players.servers import Shards, note_use
from bot.players.store import load_people


class SeasonEnd(NamedTuple):
    """A season that a manager ended, and where to announce it."""

    server: int
    season: int
    channel: int
    locale: str
    ended_at: int


async def end_season(database: Writer, end: SeasonEnd) -> bool:
    """False if that season has already ended."""
    async with database.transaction() as transaction:
        await note_use(transaction, [end.server], end.ended_at)
        ended = await transaction.fetch(
            "UPDATE servers SET season = season + 1 WHERE id = $1 AND season = $2 RETURNING 1",
            end.server,
            end.season,
        )
        if ended:
            await transaction.execute("INSERT INTO season_ends VALUES ($1, $2, $3, $4, $5)", *end)
    return bool(ended)


async def unannounced(reader: Reader, shards: Shards, ended_by: int) -> list[SeasonEnd]:
    rows = await reader.fetch(
        "SELECT * FROM season_ends WHERE ended_at <= $1 AND (server >> 22) % $2 = ANY($3)",
        ended_by,
        shards.total,
        list(shards.ids),
    )
    return [SeasonEnd(*row) for row in rows]


async def mark_announced(database: Writer, end: SeasonEnd) -> None:
    query = "DELETE FROM season_ends WHERE server = $1 AND season = $2"
    await write(database, query, end.server, end.season)


class RecapState(StrEnum):
    WAITING = "waiting"
    SENDING = "sending"


class Recap(NamedTuple):
    """A server's next weekly post. While it is being sent, `due_at` is when that began."""

    server: int
    channel: int
    locale: str
    week_ends: int
    due_at: int
    state: RecapState = RecapState.WAITING


async def load_recap(reader: Reader, server: int) -> Recap | None:
    rows = await reader.fetch("SELECT * FROM recaps WHERE server = $1", server)
    if not rows:
        return None
    *details, state = rows[0]
    return Recap._make([*details, RecapState(state)])


async def due_recaps(reader: Reader, shards: Shards, now: int) -> list[int]:
    """The servers whose post is due. Only one process serves a shard."""
    rows = await reader.fetch(
        "SELECT server FROM recaps WHERE due_at <= $1 AND (server >> 22) % $2 = ANY($3) "
        "ORDER BY due_at",
        now,
        shards.total,
        list(shards.ids),
    )
    return [server for (server,) in rows]


async def start_recaps(database: Writer, recap: Recap) -> None:
    """If they are on already, they keep their week."""
    await write(
        database,
        "INSERT INTO recaps VALUES ($1, $2, $3, $4, $5, $6) "
        "ON CONFLICT (server) DO UPDATE SET channel = $2, locale = $3",
        *recap,
    )


async def stop_recaps(database: Writer, server: int) -> None:
    await write(database, "DELETE FROM recaps WHERE server = $1", server)


async def save_progress(database: Writer, recap: Recap) -> bool:
    """False if the recaps have been turned off meanwhile."""
    saved = await write(
        database,
        "UPDATE recaps SET week_ends = $2, due_at = $3, state = $4 WHERE server = $1 RETURNING 1",
        recap.server,
        recap.week_ends,
        recap.due_at,
        recap.state,
    )
    return bool(saved)


async def count_removals(reader: Reader, server: int) -> int:
    ((count,),) = await reader.fetch("SELECT COUNT(*) FROM removals WHERE server = $1", server)
    return int(count)


async def most_active(
    reader: Reader, server: int, since: int, until: int
) -> tuple[list[Person], int]:
    """Those who finished the most games, and how many that was."""
    rows = await reader.fetch(
        """
        WITH played AS (
            SELECT x, o FROM games WHERE server = $1 AND status = 'finished' AND set_up = 0
                AND finished_at >= $2 AND finished_at < $3
        ), counts AS (
            SELECT player, COUNT(*) AS games
            FROM (SELECT x AS player FROM played UNION ALL SELECT o FROM played) AS seats
            JOIN players ON players.id = player AND players.server = $1 AND players.listed = 1
            GROUP BY player
        )
        SELECT player, games FROM counts WHERE games = (SELECT MAX(games) FROM counts)
        ORDER BY player
        """,
        server,
        since,
        until,
    )
    people = await load_people(reader, [player for player, _ in rows], server)
    return list(people.values()), rows[0][1] if rows else 0
