"""Games that wait to be learned or drilled, and what the latest ones changed."""

import json
from collections.abc import Collection, Sequence
from typing import NamedTuple

from bot.db.database import Reader, Transaction, join_numbers, split_numbers
from bot.games.game import Game
from bot.games.store import COLUMNS, game_from
from learner.definition import Line
from learner.game.rules import Rules, Side

MOST_DRILLS = 200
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


async def add_drills(transaction: Transaction, games: Sequence[Game]) -> None:
    """A board whose queue is full takes no more."""
    await transaction.execute_many(
        "INSERT INTO drills SELECT CAST($1 AS TEXT), CAST($2 AS TEXT) "
        f"WHERE (SELECT COUNT(*) FROM drills WHERE board = $1) < {MOST_DRILLS} "
        "ON CONFLICT DO NOTHING",
        ((game.rules.name, join_numbers(game.rules.canonical(game.moves))) for game in games),
    )


async def count_drills(reader: Reader) -> dict[str, int]:
    rows = await reader.fetch("SELECT board, COUNT(*) FROM drills GROUP BY board")
    return {board: int(count) for board, count in rows}


async def load_drills(reader: Reader, rules: Rules) -> list[Line]:
    rows = await reader.fetch(
        "SELECT moves FROM drills WHERE board = $1 ORDER BY moves LIMIT $2", rules.name, MOST_DRILLS
    )
    return [split_numbers(moves) for (moves,) in rows]


async def remove_drills(transaction: Transaction, rules: Rules, lines: Sequence[Line]) -> None:
    await transaction.execute(
        "DELETE FROM drills WHERE board = $1 AND moves = ANY($2)",
        rules.name,
        [join_numbers(line) for line in lines],
    )


async def clear_drills_and_effects(transaction: Transaction, rules: Rules) -> None:
    for table in ("drills", "lost_lines"):
        await transaction.execute(f"DELETE FROM {table} WHERE board = $1", rules.name)
    await transaction.execute(
        "DELETE FROM lesson_effects WHERE (SELECT board FROM games WHERE id = game) = $1",
        rules.name,
    )
