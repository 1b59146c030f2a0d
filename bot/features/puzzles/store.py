"""The daily puzzles, each person's attempt, and the days on which each server solved one."""

from enum import StrEnum
from itertools import count
from typing import NamedTuple

from bot.db.database import Reader, Transaction, Writer, join_numbers, split_numbers, write
from bot.integrity.formats import Values, position_of
from learner.analysis.puzzles import Puzzle, hardest


class DailyPuzzle(NamedTuple):
    day: int
    puzzle: Puzzle
    from_people: bool


class State(StrEnum):
    OPEN = "open"
    SOLVED = "solved"
    FAILED = "failed"


class Attempt(NamedTuple):
    """A person's go at a day's puzzle. `moves` follow its position, a wrong one included."""

    day: int = 0
    moves: tuple[int, ...] = ()
    state: State = State.OPEN
    streak: int = 0
    best_streak: int = 0
    revision: int = 0
    shared: bool = False

    def streak_on(self, day: int) -> int:
        """A streak lasts through the day after its latest solution."""
        unbroken = self.day == day or (self.day == day - 1 and self.state is State.SOLVED)
        return self.streak if unbroken else 0

    def on(self, day: int) -> "Attempt":
        """This attempt if it is that day's, or else a new one."""
        if self.day == day:
            return self
        return Attempt(day, (), State.OPEN, self.streak_on(day), self.best_streak, self.revision)


def decode_puzzle(row: Values) -> DailyPuzzle:
    position, moves_to_win = position_of(row), row["moves_to_win"]
    if position.outcome or not 1 <= moves_to_win <= hardest(position.rules):
        raise ValueError("that is no puzzle")
    return DailyPuzzle(row["day"], Puzzle(position, moves_to_win), bool(row["from_people"]))


async def load_puzzles(reader: Reader, first_day: int, last_day: int) -> list[DailyPuzzle]:
    columns = "day", "board", "moves", "moves_to_win", "from_people"
    query = f"SELECT {', '.join(columns)} FROM puzzles WHERE day BETWEEN $1 AND $2"
    rows = await reader.fetch(query, first_day, last_day)
    return [decode_puzzle(dict(zip(columns, row, strict=True))) for row in rows]


async def offer_puzzle(database: Writer, daily: DailyPuzzle) -> None:
    """The first one offered for a day is that day's, whichever process offers it."""
    position, moves_to_win = daily.puzzle
    await write(
        database,
        "INSERT INTO puzzles VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING",
        daily.day,
        position.rules.name,
        join_numbers(position.moves),
        moves_to_win,
        int(daily.from_people),
    )


async def load_attempt(reader: Reader, player: str) -> Attempt:
    rows = await reader.fetch(
        "SELECT day, moves, state, streak, best_streak, revision, shared FROM attempts "
        "WHERE player = $1",
        player,
    )
    if not rows:
        return Attempt()
    day, moves, state, streak, best, revision, shared = rows[0]
    return Attempt(day, split_numbers(moves), State(state), streak, best, revision, bool(shared))


async def save_attempt(transaction: Transaction, player: str, attempt: Attempt) -> bool:
    """False, and nothing is stored, if another click was stored since `attempt` was loaded."""
    stored = await transaction.fetch(
        "INSERT INTO attempts VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (player) "
        "DO UPDATE SET day = $2, moves = $3, state = $4, streak = $5, best_streak = $6, "
        "revision = $7, shared = $8 WHERE attempts.revision = $7 - 1 RETURNING 1",
        player,
        attempt.day,
        join_numbers(attempt.moves),
        attempt.state,
        attempt.streak,
        attempt.best_streak,
        attempt.revision + 1,
        int(attempt.shared),
    )
    return bool(stored)


async def note_solved_day(transaction: Transaction, server: int, day: int) -> None:
    await transaction.execute(
        "INSERT INTO puzzle_days VALUES ($1, $2) ON CONFLICT DO NOTHING", server, day
    )


async def server_streak(reader: Reader, server: int, day: int) -> int:
    """Like a person's, it lasts through the day after its latest solution."""
    query = "SELECT day FROM puzzle_days WHERE server = $1 AND day <= $2"
    solved = {each for (each,) in await reader.fetch(query, server, day)}
    last = day if day in solved else day - 1
    return next(length for length in count() if last - length not in solved)
