"""“Win in N” puzzles, each proved by the solver."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from numpy.random import Generator

from learner.analysis.practice import spelling, turned
from learner.game.match import blocker, pick, play_game, random_player
from learner.game.rules import BOARDS, Position, Rules, Side
from learner.search.solver import OutOfBudgetError, Solver

# The moves to win in the day's puzzle.
SHORTEST, LONGEST = 2, 3
# The games that are played in search of a puzzle, before an easier one will do.
MOST_GAMES = 60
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
    spent, seen = 0, set(map(_look, used))
    for final, side in games:
        solver = Solver(final.rules, BUDGET)
        if (puzzle := missed_win(final, side, solver)) and _look(puzzle.position) not in seen:
            return puzzle
        if (spent := spent + BUDGET - solver.budget) >= SEARCH_BUDGET:
            break
    return None


def invent_puzzle(rng: Generator, used: Collection[Position] = ()) -> Puzzle:
    """For a day when no person has missed a win."""
    while True:
        rules = list(BOARDS.values())[pick(range(len(BOARDS)), rng)]
        puzzle = puzzle_on(rules, pick(range(SHORTEST, LONGEST + 1), rng), rng, used)
        if puzzle.moves_to_win >= SHORTEST:
            return puzzle


def hardest(rules: Rules) -> int:
    """The most moves to win. Where marks fall or vanish, there are fewer to try."""
    return LONGEST + 1 if rules.gravity or rules.keep else LONGEST


def puzzle_on(
    rules: Rules, moves_to_win: int, rng: Generator, used: Collection[Position] = ()
) -> Puzzle:
    """A win in exactly this many moves that most moves miss, or a shorter one if none turns up."""
    seen, solver = set(map(_look, used)), Solver(rules, SEARCH_BUDGET)
    players = dict.fromkeys(Side, blocker if moves_to_win > 1 else random_player)
    with suppress(OutOfBudgetError):
        for _ in range(MOST_GAMES):
            history = play_game(Position(rules), players, rng)[0].history()[2:-1]
            for index in rng.permutation(len(history)):
                puzzle = Puzzle(turned(rules, spelling(history[index]), rng), moves_to_win)
                if _is_a_test(puzzle, solver) and _look(puzzle.position) not in seen:
                    return puzzle
    return puzzle_on(rules, max(moves_to_win - 1, 1), rng, used)


def _is_a_test(puzzle: Puzzle, solver: Solver) -> bool:
    position, moves_to_win = puzzle
    if moves_to_win > 1 and (position.threats() or solver.can_win(position, moves_to_win - 1)):
        return False
    wins = solver.can_win(position, moves_to_win)
    return wins and 2 * len(solutions(puzzle)) <= len(position.legal_moves())


def _look(position: Position) -> tuple[Rules, str]:
    return position.rules, position.canonical()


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
    solver, depths = Solver(position.rules, ANSWER_BUDGET), range(1, hardest(position.rules))
    return min(
        position.options(),
        key=lambda cell: sum(solver.can_win(position.play(cell), n) for n in depths),
    )


def winning_line(puzzle: Puzzle) -> list[int]:
    """The moves of the quickest solution, with the best defence between them."""
    position, moves_to_win = puzzle
    for moves in range(1, moves_to_win + 1):
        for cell in solutions(Puzzle(position, moves)):
            if (after := position.play(cell)).outcome:
                return [cell]
            reply = best_defence(after)
            return [cell, reply, *winning_line(Puzzle(after.play(reply), moves - 1))]
    return []
