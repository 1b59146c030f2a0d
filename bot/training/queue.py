"""The learning queue: the one way from a finished game to every learner.

The transaction that ends a game adds a row for each learner. A learner deletes its rows in the
transaction that stores what it has learned. So it learns each game exactly once, whenever the
process is killed, and a learner that fails or is slow holds up neither a move nor another learner.
"""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from bot.db.database import Reader, Transaction
from bot.games.game import Game
from bot.games.store import load_games
from learner.game.rules import Side
from learner.variants import variant_of

# The games that a quick learner takes at a time.
BATCH = 200


class Learner(StrEnum):
    CLASSIC = "classic"  # with the opponent model, which is as quick to teach
    PLAYER_MODEL = "player_model"
    PUPIL = "pupil"
    NETWORK = "network"  # it takes its games in its next round of self-play


class QueuedGame(NamedTuple):
    game: Game
    # The sides whose habits a model of people learns.
    teachers: set[Side]
    # Whether it was played here, so that people may be waiting to see what it taught.
    live: bool


def learners_of(game: Game) -> list[Learner]:
    """A board of someone's own size has only `classic`."""
    if not variant_of(game.rules):
        return [Learner.CLASSIC]
    return list(Learner)


async def queue_games(transaction: Transaction, games: list[Game], now: int) -> list[Game]:
    rows = []
    for game in games:
        live = int(game.revision > 0)  # an imported game is stored only once
        facts = game.id, game.place.server, game.rules.name, game.finished_at, live
        for learner in learners_of(game):
            # Only the model that everybody shares has to ration what one person can teach it.
            teachers = Side if learner is Learner.PLAYER_MODEL else game.eligibility.teachers
            rows.append((learner, *facts, "".join(sorted(teachers))))
    await transaction.execute_many(
        "INSERT INTO learning_queue VALUES ($1, $2, $3, $4, $5, $6, $7)", rows
    )
    return games


async def load_queue(
    reader: Reader,
    learner: Learner,
    count: int,
    board: str | None = None,
    server: int | None = None,
) -> list[QueuedGame]:
    """The games that have waited longest: of all, or on one board, or on one server's board."""
    conditions, values = _conditions(learner, board, server)
    rows = await reader.fetch(
        f"SELECT game, teachers, live FROM learning_queue WHERE {conditions} "
        f"ORDER BY finished_at, game LIMIT {count}",
        *values,
    )
    games = await load_games(reader, [key for key, _, _ in rows]) if rows else []
    waiting = []
    for game, (key, teachers, live) in zip(games, rows, strict=True):
        if not game:
            raise LookupError(f"the queued game {key} is gone")
        waiting.append(QueuedGame(game, set(map(Side, teachers)), bool(live)))
    return waiting


async def count_waiting(
    reader: Reader, learner: Learner, board: str | None = None, server: int | None = None
) -> int:
    conditions, values = _conditions(learner, board, server)
    rows = await reader.fetch(f"SELECT COUNT(*) FROM learning_queue WHERE {conditions}", *values)
    return int(rows[0][0])


async def count_queued(reader: Reader) -> int:
    """The games that some learner is behind with. The network is meant to wait for its round."""
    rows = await reader.fetch(
        "SELECT COUNT(DISTINCT game) FROM learning_queue WHERE learner = ANY($1)",
        [learner.value for learner in Learner if learner is not Learner.NETWORK],
    )
    return int(rows[0][0])


async def dequeue(transaction: Transaction, learner: Learner, games: Sequence[Game]) -> bool:
    """Whether all of them were still waiting. If not, the caller must roll back."""
    removed = await transaction.fetch(
        "DELETE FROM learning_queue WHERE learner = $1 AND game = ANY($2) RETURNING 1",
        learner,
        [game.id for game in games],
    )
    return len(removed) == len(games)


def _conditions(
    learner: Learner, board: str | None, server: int | None
) -> tuple[str, list[object]]:
    if server is not None:
        return "learner = $1 AND board = $2 AND server = $3", [learner, board, server]
    if board is not None:
        return "learner = $1 AND board = $2", [learner, board]
    return "learner = $1", [learner]
