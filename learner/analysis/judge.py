"""What moves are worth: proved where the solver can, and otherwise by `master`'s own search.

Reviews, the coach and practice all ask a `Judge`, so that they agree.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from learner.game.rules import Position, Side
from learner.ntuple.network import Network
from learner.search.negamax import CERTAIN
from learner.search.solver import OutOfBudgetError, Solver
from learner.variants import variant_of

# Positions that the solver may visit for one verdict, and for all of a judge's: half a second.
BUDGET_EACH, BUDGET = 4_000, 20_000
# Enough to see a win that is a move or two away, however much has been spent.
SMALLEST_BUDGET = 30
# Multiples of `master`'s search. A position gets the next while it is in doubt and effort is left.
EFFORTS, TOTAL_EFFORT = (0.25, 1.5, 10), 16
IN_DOUBT = -0.65, 0.45
# An estimate beyond this counts as a win or a loss. Estimates closer than the second are a tie.
DECISIVE, CLOSE = 0.3, 0.15

# For each ply of a game, what every move seems to be worth, from −1 to 1.
Estimates = Sequence[Mapping[int, float]]


class Worth(NamedTuple):
    """A move's result for its player with best play: 1, 0 or −1 if `proved`."""

    value: float
    proved: bool

    @property
    def result(self) -> int:
        return (self.value > DECISIVE) - (self.value < -DECISIVE)


class Mistake(NamedTuple):
    """`lost` tells a move that gave the game away from one that only missed a win."""

    ply: int
    side: Side
    played: int
    better: list[int]
    lost: bool
    proved: bool = True


def best_worth(worths: Iterable[Worth]) -> Worth:
    """What a position is worth, given its moves. Only a proved win makes the others irrelevant."""
    worths = list(worths)
    best = max(worths)
    return Worth(best.value, best == Worth(1, True) or all(worth.proved for worth in worths))


def best_moves(worths: Mapping[int, Worth]) -> list[int]:
    best = max(worths.values())
    return sorted(cell for cell, worth in worths.items() if worth.value >= best.value - CLOSE)


class Judge:
    """`network` is for the search. `estimates`, if given, take the search's place."""

    def __init__(
        self, solver: Solver, estimates: Estimates = (), network: Network | None = None
    ) -> None:
        self.budget = solver.budget
        self.effort: float = TOTAL_EFFORT
        self.exact = True
        self._solver = solver
        self._estimates = estimates
        self._network = network
        self._allowance = BUDGET_EACH
        self._searched: dict[Position, dict[int, float]] = {}
        self._known: dict[tuple[Position, int], Worth] = {}

    def worth(self, position: Position, cell: int, most: int = BUDGET_EACH) -> Worth:
        allowed = self._solver.budget = max(min(self.budget, most), SMALLEST_BUDGET)
        try:
            return Worth(self._solver.move_value(position, cell), proved=True)
        except OutOfBudgetError:
            # Its neighbours, and earlier positions, are unlikely to be easier.
            self._allowance //= 2
            return self._unsolved(position, cell)
        finally:
            self.budget -= allowed - max(self._solver.budget, 0)

    def worths(self, position: Position, cells: Iterable[int]) -> dict[int, Worth]:
        """Asking again costs nothing, and gives the same answer."""
        found = {}
        for cell in cells:
            if (position, cell) not in self._known:
                # Even the smallest budgets add up, so they end too.
                self._known[position, cell] = (
                    self.worth(position, cell, self._allowance)
                    if self.budget > -BUDGET_EACH
                    else self._unsolved(position, cell)
                )
            found[cell] = self._known[position, cell]
        return found

    def mistake(self, position: Position, cell: int, played: Worth, best: Worth) -> Mistake | None:
        """`played` is what `cell` is worth, and `best` what the position was worth before it."""
        if played.result == 1 or (best.proved and best.result <= played.result):
            return None
        others = self.worths(position, (other for other in position.options() if other != cell))
        good = {other: worth for other, worth in others.items() if worth.result > played.result}
        if not good:
            return None
        better = best_moves(good)
        sure = [other for other in better if good[other].proved]
        proved = played.proved and bool(sure)
        return Mistake(
            len(position.moves), position.turn, cell, sure or better, played.result < 0, proved
        )

    def estimate(self, position: Position, cell: int) -> float:
        """A move that the search did not think worth trying counts as lost."""
        if self._estimates:
            return self._estimates[len(position.moves)][cell]
        if position not in self._searched:
            self._searched[position] = self._search(position)
        return self._searched[position].get(cell, -1)

    def _unsolved(self, position: Position, cell: int) -> Worth:
        after = position.play(cell)
        if after.outcome:
            return Worth(after.outcome.value_for(position.turn), proved=True)
        if after.winning_cells():
            return Worth(-1, proved=True)
        value = self.estimate(position, cell)
        seen_to_its_end = abs(value) >= CERTAIN
        self.exact &= seen_to_its_end
        return Worth(min(max(value, -1), 1), seen_to_its_end)

    def _search(self, position: Position) -> dict[int, float]:
        if not (variant := variant_of(position.rules)):
            # Wins are proved much sooner than draws, so with nothing to go by it guesses a draw.
            return dict.fromkeys(position.options(), 0)
        if self._network is None:
            self._network = variant.network()
        for effort in EFFORTS:
            if effort > max(self.effort, EFFORTS[0]):
                break
            self.effort -= effort
            values = self._network.look_ahead(position, effort)
            if not IN_DOUBT[0] < max(values.values()) < IN_DOUBT[1]:
                break
        return values
