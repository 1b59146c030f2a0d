"""“Win in N” puzzles, each proved by the solver."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from numpy.random import Generator

from learner.board import BOARDS, Position, Side
from learner.match import pick, play_game
from learner.opponents import blocker
from learner.solver import OutOfBudgetError, Solver

SHORTEST, LONGEST = 2, 3
# Positions that the solver may visit in one game, and in all the games that are searched.
BUDGET, SEARCH_BUDGET = 5_000, 40_000
# A win in three on 25 cells visits fewer positions than this, whatever is played.
ANSWER_BUDGET = 1_000_000


class Puzzle(NamedTuple):
    position: Position
    moves_to_win: int


def missed_win(final: Position, side: Side, solver: Solver | None = None) -> Puzzle | None:
    """The first position in which `side` could have forced a quick win, and let it go."""
    solver = solver or Solver(final.rules, BUDGET)
    with suppress(OutOfBudgetError):
        for position, after in pairwise(final.history()):
            if position.turn is side and solver.can_win(position, LONGEST):
                depth = next(n for n in range(1, LONGEST + 1) if solver.can_win(position, n))
                if depth >= SHORTEST and not solver.is_lost(after):
                    return Puzzle(position, depth)
    return None


def first_missed_win(games: Iterable[tuple[Position, Side]], used: list[Position]) -> Puzzle | None:
    spent = 0
    for final, side in games:
        solver = Solver(final.rules, BUDGET)
        if (puzzle := missed_win(final, side, solver)) and puzzle.position not in used:
            return puzzle
        if (spent := spent + BUDGET - solver.budget) >= SEARCH_BUDGET:
            break
    return None


def invent_puzzle(rng: Generator) -> Puzzle:
    """A win that a simulated beginner missed, for days when no person has missed one."""
    rules = list(BOARDS.values())[pick(range(len(BOARDS)), rng)]
    while True:
        final, _ = play_game(Position(rules), dict.fromkeys(Side, blocker), rng)
        if puzzle := missed_win(final, Side.X) or missed_win(final, Side.O):
            return puzzle


def solutions(puzzle: Puzzle) -> list[int]:
    position, moves_to_win = puzzle
    solver = Solver(position.rules, ANSWER_BUDGET)
    return [
        cell
        for cell in position.options()
        if (after := position.play(cell)).winning_line()
        or (moves_to_win > 1 and solver.is_lost(after, moves_to_win - 1))
    ]


def best_defence(position: Position) -> int:
    """The reply that holds out longest."""
    solver = Solver(position.rules, ANSWER_BUDGET)
    return min(
        position.options(),
        key=lambda cell: sum(solver.can_win(position.play(cell), n) for n in range(1, LONGEST)),
    )
