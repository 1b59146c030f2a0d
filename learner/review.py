"""Reviews: the move that decided a game, and what was right instead."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from learner.board import Position, Side
from learner.model import Weights
from learner.registry import variant_of
from learner.solver import OutOfBudgetError, Solver

# Positions that the solver may visit for one verdict, and for a review: a second or two in all.
BUDGET_EACH, BUDGET = 4_000, 40_000
# Enough to see a win that is a move or two away, however much has been spent.
SMALLEST_BUDGET = 30
MOST_BETTER = 4
# Learned values are rough, so only a move that is worse by this much is called a mistake.
CLEARLY_WORSE = 0.8

# For each ply of a game, what every move seems to be worth, from −1 to 1.
Estimates = Sequence[Mapping[int, float]]


class Mistake(NamedTuple):
    """`lost` tells a move that gave the game away from one that only missed a win."""

    ply: int
    side: Side
    played: int
    better: list[int]
    lost: bool
    proved: bool = True


class Review(NamedTuple):
    """When not `exact`, some moves were beyond the budget, and were judged by estimates."""

    mistakes: list[Mistake]
    exact: bool

    def turning_point(self, side: Side | None) -> Mistake | None:
        """The last move that gave the game away, or else missed a win; `side`'s if it made one."""
        return max(self.mistakes, key=lambda m: (m.side is side, m.lost, m.ply), default=None)


class Worth(NamedTuple):
    """A move's result for its player with best play: 1, 0 or −1 if `proved`."""

    value: float
    proved: bool


class Judge:
    """Proves what moves are worth while its budget lasts, and otherwise estimates."""

    def __init__(self, solver: Solver, estimates: Estimates) -> None:
        self.budget = 0
        self.exact = True
        self._solver = solver
        self._estimates = estimates

    def estimate(self, position: Position, cell: int) -> float:
        """Wins are proved much sooner than draws, so with nothing to go by it guesses a draw."""
        return self._estimates[len(position.moves)][cell] if self._estimates else 0

    def worth(self, position: Position, cell: int, most: int = BUDGET_EACH) -> Worth:
        allowed = self._solver.budget = max(min(self.budget, most), SMALLEST_BUDGET)
        try:
            return Worth(self._solver.move_value(position, cell), proved=True)
        except OutOfBudgetError:
            self.exact = False
            return Worth(self.estimate(position, cell), proved=False)
        finally:
            self.budget -= allowed - max(self._solver.budget, 0)

    def mistake(self, position: Position, cell: int, played: Worth, best: Worth) -> Mistake | None:
        """`played` is what `cell` is worth, and `best` what the position was worth before it."""
        if (best.value if best.proved else 1) - played.value < CLEARLY_WORSE:
            return None
        # Where neither of the two could be proved, their neighbours cannot be either.
        most = BUDGET_EACH if played.proved or best.proved else 0
        wanted = best.value if best.proved else played.value + CLEARLY_WORSE
        others = [other for other in self._solver.likely_moves(position) if other != cell]
        others.sort(key=lambda other: -self.estimate(position, other))
        worths = ((other, self.worth(position, other, most)) for other in others)
        good = dict(islice(((c, w) for c, w in worths if w.value >= wanted), MOST_BETTER))
        if not good:
            return None
        sure = [other for other, worth in good.items() if worth.proved]
        return Mistake(
            len(position.moves),
            position.turn,
            cell,
            sorted(sure or good),
            lost=played.value < 0,
            proved=played.proved and bool(sure),
        )


def learned_estimates(safe: Weights, final: Position) -> Estimates:
    """Empty for a board that has no such weights."""
    if not (variant := variant_of(final.rules)):
        return ()
    estimates = []
    for position in final.history()[:-1]:
        cells = position.legal_moves()
        values = variant.move_values(safe, position, cells).tolist()
        estimates.append(dict(zip(cells, values, strict=True)))
    return estimates


def review_game(final: Position, budget: int = BUDGET, estimates: Estimates = ()) -> Review:
    judge, positions = Judge(Solver(final.rules, 0), estimates), final.history()
    # Backward, because late positions are cheap and their proofs serve the earlier ones.
    plies = range(len(final.moves) - 1, -1, -1)

    judge.budget = budget // 2
    played = {ply: judge.worth(positions[ply], final.moves[ply]) for ply in plies}

    judge.budget += budget // 2
    mistakes = []
    for ply in plies:
        # A position is worth to its mover the opposite of what the move into it was worth.
        value, proved = played.get(ply - 1, Worth(0, proved=False))
        best = Worth(-value, proved)
        if mistake := judge.mistake(positions[ply], final.moves[ply], played[ply], best):
            mistakes.append(mistake)
    return Review(mistakes[::-1], judge.exact)
