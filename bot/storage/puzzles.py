"""The daily puzzles, and each person's attempt."""

from enum import StrEnum
from typing import NamedTuple

from bot.storage.database import Reader, Writer, join_numbers, split_numbers
from learner.board import Position, rules_named
from learner.puzzles import Puzzle


class DailyPuzzle(NamedTuple):
    day: int
    puzzle: Puzzle
    from_people: bool


class State(StrEnum):
    OPEN = "open"
    SOLVED = "solved"
    FAILED = "failed"


class Attempt(NamedTuple):
    """`moves` are those made since the puzzle's position."""

    day: int = 0
    moves: tuple[int, ...] = ()
    state: State = State.OPEN
    streak: int = 0
    best_streak: int = 0
    revision: int = 0


async def load_puzzles(reader: Reader, first_day: int, last_day: int) -> list[DailyPuzzle]:
    rows = await reader.fetch(
        "SELECT * FROM puzzles WHERE day BETWEEN $1 AND $2", first_day, last_day
    )
    return [
        DailyPuzzle(
            day, Puzzle(Position.after(rules_named(board), split_numbers(moves)), depth), bool(real)
        )
        for day, board, moves, depth, real in rows
    ]


async def offer_puzzle(database: Writer, daily: DailyPuzzle) -> None:
    """The first one offered for a day is that day's, whichever process offers it."""
    position, moves_to_win = daily.puzzle
    async with database.transaction() as transaction:
        await transaction.execute(
            "INSERT INTO puzzles VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING",
            daily.day, position.rules.name, join_numbers(position.moves), moves_to_win,
            int(daily.from_people),
        )  # fmt: skip


async def load_attempt(reader: Reader, player: str) -> Attempt:
    for _, day, moves, state, *rest in await reader.fetch(
        "SELECT * FROM attempts WHERE player = $1", player
    ):
        return Attempt(day, split_numbers(moves), State(state), *rest)
    return Attempt()


async def save_attempt(database: Writer, player: str, attempt: Attempt) -> None:
    """Does nothing if another click was stored since `attempt` was loaded."""
    async with database.transaction() as transaction:
        await transaction.execute(
            "INSERT INTO attempts VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (player) "
            "DO UPDATE SET day = $2, moves = $3, state = $4, streak = $5, best_streak = $6, "
            "revision = $7 WHERE attempts.revision = $7 - 1",
            player, attempt.day, join_numbers(attempt.moves), attempt.state, attempt.streak,
            attempt.best_streak, attempt.revision + 1,
        )  # fmt: skip
