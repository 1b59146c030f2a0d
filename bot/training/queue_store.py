"""Games that wait to be learned, and what the latest ones changed."""

import json
from collections.abc import Collection, Sequence
from typing import NamedTuple

from bot.db.database import Reader, Transaction
from bot.games.game import Game
from bot.games.store import COLUMNS, game_from
from learner.game.rules import Rules, Side

EFFECTS_KEPT = 2000


class QueuedGame(NamedTuple):
    """`teachers` are the sides whose habits are learned."""

    game: Game
    teachers: Collection[Side]


class Effect(NamedTuple):
    """What learning one game did."""

    # The change in each of classic's weights.
    classic: Sequence[float]
    # The moves that the habits were fitted to.
    moves_studied: int = 0
    # Whether self-play is to go over it.
    drilled: bool = False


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


async def add_effects(transaction: Transaction, effects: Sequence[tuple[Game, Effect]]) -> None:
    await transaction.execute_many(
        "INSERT INTO lesson_effects VALUES ($1, $2, $3) "
        "ON CONFLICT (game) DO UPDATE SET finished_at = $2, effect = $3",
        ((game.id, game.finished_at, json.dumps(effect._asdict())) for game, effect in effects),
    )
    await transaction.execute(
        "DELETE FROM lesson_effects WHERE (finished_at, game) <= (SELECT finished_at, game "
        "FROM lesson_effects ORDER BY finished_at DESC, game DESC LIMIT 1 OFFSET $1)",
        EFFECTS_KEPT,
    )


async def load_effect(reader: Reader, game: Game) -> Effect | None:
    rows = await reader.fetch("SELECT effect FROM lesson_effects WHERE game = $1", game.id)
    return Effect(**json.loads(rows[0][0])) if rows else None


async def clear_effects(transaction: Transaction, rules: Rules) -> None:
    await transaction.execute(
        "DELETE FROM lesson_effects WHERE (SELECT board FROM games WHERE id = game) = $1",
        rules.name,
    )
