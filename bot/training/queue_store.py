"""Games that wait to be learned."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from bot.db.database import Reader, Transaction
from bot.games.game import Game
from bot.games.store import COLUMNS, game_from
from learner.game.rules import Side


class QueuedGame(NamedTuple):
    """`teachers` are the sides whose moves the opponent model learns."""

    game: Game
    teachers: Collection[Side]


async def enqueue(transaction: Transaction, lessons: Sequence[QueuedGame], now: int) -> None:
    await transaction.execute_many(
        "INSERT INTO lessons VALUES ($1, $2, $3)",
        (
            (game.id, "".join(side for side in Side if side in teachers), now)
            for game, teachers in lessons
        ),
    )


async def load_queue(reader: Reader, count: int) -> list[QueuedGame]:
    rows = await reader.fetch(
        f"SELECT teachers, {COLUMNS} "
        "FROM (SELECT * FROM lessons ORDER BY queued_at, game LIMIT $1) "
        "AS due JOIN games ON id = game ORDER BY queued_at, game",
        count,
    )
    return [QueuedGame(game_from(row[1:]), set(map(Side, row[0]))) for row in rows]


async def count_queued(reader: Reader) -> int:
    return int((await reader.fetch("SELECT COUNT(*) FROM lessons"))[0][0])


async def dequeue(transaction: Transaction, games: Sequence[Game]) -> bool:
    """Whether all of them were still waiting."""
    removed = await transaction.fetch(
        "DELETE FROM lessons WHERE game = ANY($1) RETURNING 1", [game.id for game in games]
    )
    return len(removed) == len(games)
