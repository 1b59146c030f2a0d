"""The deadlines of open games, in the database."""

from bot.db.database import Reader, Transaction, Writer, write
from bot.games.game import CHALLENGE_TIME, NO_ROUTE, Status
from bot.games.store import ON_SHARDS
from bot.players.servers import Shards


async def overdue_games(reader: Reader, shards: Shards, now: int, count: int) -> list[str]:
    query = f"""
        SELECT id FROM games WHERE finished_at IS NULL AND {ON_SHARDS} AND deadline <= $3
        ORDER BY deadline LIMIT $4"""
    rows = await reader.fetch(query, shards.total, list(shards.ids), now, count)
    return [game_id for (game_id,) in rows]


async def extend_clocks(
    transaction: Transaction, shards: Shards, by: int, at_least: int, now: int
) -> None:
    """Gives open games more time. None is left with under `at_least`, or over a whole move's."""
    query = f"""
        SELECT id, status, deadline, move_time FROM games
        WHERE finished_at IS NULL AND {ON_SHARDS} AND route <> {NO_ROUTE}
        ORDER BY id FOR UPDATE"""
    rows = await transaction.fetch(query, shards.total, list(shards.ids))
    deadlines = []
    for game_id, status, deadline, move_time in rows:
        most = max(move_time, CHALLENGE_TIME) if status == Status.OFFERED else move_time
        time_left = max(deadline + by - now, at_least)
        deadlines.append((game_id, now + min(time_left, most)))
    await transaction.execute_many("UPDATE games SET deadline = $2 WHERE id = $1", deadlines)


async def postpone(database: Writer, game_id: str, deadline: int) -> None:
    statement = "UPDATE games SET deadline = $2 WHERE id = $1 AND deadline < $2"
    await write(database, statement, game_id, deadline)
