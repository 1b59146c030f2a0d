"""Reviews: the move that decided a game, and what was right instead."""

from itertools import islice
from typing import NamedTuple

from learner.board import Position, Side
from learner.solver import OutOfBudgetError, Solver

# Positions that the solver may visit for one verdict, and for a review: a second or two in all.
BUDGET_EACH, BUDGET = 4_000, 40_000
MOST_BETTER = 4


class Mistake(NamedTuple):
    """`lost` tells a move that gave the game away from one that only missed a win."""

    ply: int
    side: Side
    played: int
    better: list[int]
    lost: bool


class Review(NamedTuple):
    """When not `exact`, some positions were beyond the budget and were taken for draws."""

    mistakes: list[Mistake]
    exact: bool

    def turning_point(self, side: Side | None) -> Mistake | None:
        """The last move that gave the game away, or else missed a win; `side`'s if it made one."""
        return max(self.mistakes, key=lambda m: (m.side is side, m.lost, m.ply), default=None)


def review_game(final: Position, budget: int = BUDGET) -> Review:
    solver, exact = Solver(final.rules, 0), True

    def value(position: Position, cell: int) -> int:
        """Wins are proved much sooner than draws, so a draw is the fair guess."""
        nonlocal budget, exact
        allowed = solver.budget = min(budget, BUDGET_EACH)
        try:
            return solver.move_value(position, cell)
        except OutOfBudgetError:
            exact = False
            return 0
        finally:
            budget -= allowed - max(solver.budget, 0)

    mistakes: list[Mistake] = []
    # Backward, because late positions are cheap and their proofs serve the earlier ones.
    before_last = final.history()[:-1]
    values = [value(p, final.moves[len(p.moves)]) for p in reversed(before_last)][::-1]
    for position in reversed(before_last):
        ply = len(position.moves)
        # A position is worth to its mover the opposite of what the move into it was worth.
        best = -values[ply - 1] if ply else max(value(position, c) for c in position.options())
        if values[ply] < best:
            right = (c for c in solver.likely_moves(position) if value(position, c) == best)
            if better := sorted(islice(right, MOST_BETTER)):
                mistakes.insert(
                    0, Mistake(ply, position.turn, final.moves[ply], better, values[ply] < 0)
                )
    return Review(mistakes, exact)
