"""Reviews: the move that decided a game, and what was right instead."""

from typing import NamedTuple

from learner.board import Position, Side
from learner.solver import OutOfBudgetError, Solver

# Positions that the solver may visit for one review: a second or two of work.
BUDGET = 40_000


class Mistake(NamedTuple):
    """`lost` tells a move that gave the game away from one that only missed a win."""

    ply: int
    side: Side
    played: int
    better: list[int]
    lost: bool


class Review(NamedTuple):
    """When not `exact`, the first moves were beyond the budget, and may hide a worse mistake."""

    mistakes: list[Mistake]
    exact: bool

    def turning_point(self, side: Side | None) -> Mistake | None:
        """The last move that gave the game away, or else missed a win; `side`'s if it made one."""
        return max(self.mistakes, key=lambda m: (m.side is side, m.lost, m.ply), default=None)


def review_game(final: Position, budget: int = BUDGET) -> Review:
    solver = Solver(final.rules, budget)
    mistakes: list[Mistake] = []
    # Backward, because late positions are cheap and their proofs serve the earlier ones.
    for position in reversed(final.history()[:-1]):
        try:
            if mistake := _judge(solver, position, final.moves[len(position.moves)]):
                mistakes.insert(0, mistake)
        except OutOfBudgetError:
            return Review(mistakes, exact=False)
    return Review(mistakes, exact=True)


def _judge(solver: Solver, position: Position, played: int) -> Mistake | None:
    value = solver.move_value(position, played)
    best = 1 if solver.can_win(position) else 0
    if value >= best:
        return None
    better: list[int] = []
    try:
        for cell in position.options():
            if solver.move_value(position, cell) == best:
                better.append(cell)
    except OutOfBudgetError:
        if not better:
            raise
    ply = len(position.moves)
    return Mistake(ply, position.turn, played, better, lost=value < 0) if better else None
