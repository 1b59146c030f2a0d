"""What moves are worth: proved by the solver where it can, and else estimated by a search.

Reviews and the coach ask an `Evaluator`. A verdict on a try never does.
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from learner.game.rules import Position, Rules
from learner.ntuple.network import Network
from learner.search.negamax import CERTAIN
from learner.search.solver import Solver

# The positions that the solver may visit for one move, and for all of them: half a second.
BUDGET_EACH, BUDGET = 2_500, 15_000
# Enough to see a win that is a move or two away.
SMALLEST_BUDGET = 30
# Search budgets, in multiples of `master`'s. A position gets the next while it is in doubt.
SEARCHES, ALL_SEARCHES = (0.25, 1.5, 10), 16
IN_DOUBT = -0.65, 0.45
# An estimate beyond this counts as a win or a loss. Estimates closer than the second are a tie.
DECISIVE, CLOSE = 0.3, 0.15


class Value(NamedTuple):
    """The result with best play, from −1 for a loss to 1 for a win. It is whole if `proved`."""

    score: float
    proved: bool = True

    @property
    def result(self) -> int:
        """1 for a win, 0 for a draw, and −1 for a loss."""
        if abs(self.score) <= DECISIVE:
            return 0
        return 1 if self.score > 0 else -1

    def __neg__(self) -> "Value":
        """The same, as the opponent sees it."""
        return Value(-self.score, self.proved)


WIN, LOSS = Value(1), Value(-1)


def best_value(values: Collection[Value]) -> Value:
    """A position's value, given its moves'. Only a proved win makes the others irrelevant."""
    return Value(max(values).score, WIN in values or all(value.proved for value in values))


def best_moves(values: Mapping[int, Value]) -> list[int]:
    best = max(values.values())
    return sorted(cell for cell, value in values.items() if value.score >= best.score - CLOSE)


class Evaluator:
    """Values moves, searching with `network`. It is `exact` until it has given an estimate."""

    def __init__(self, rules: Rules, network: Network | None = None) -> None:
        self.exact = True
        self.search_budget: float = ALL_SEARCHES
        self._network = network
        self._solver = Solver(rules, BUDGET)
        self._budget_each = BUDGET_EACH
        self._searched: dict[Position, Mapping[int, float]] = {}
        self._known: dict[tuple[Position, int], Value] = {}

    def value(self, position: Position) -> Value:
        """The position's value to the player whose turn it is."""
        if position.outcome:
            return Value(position.outcome.value_for(position.turn))
        return best_value(self.move_values(position, position.options()).values())

    def move_values(self, position: Position, cells: Collection[int]) -> dict[int, Value]:
        """Asking again costs nothing, and gives the same answer."""
        for cell in cells:
            if (position, cell) not in self._known:
                self._known[position, cell] = self._move_value(position, cell)
        return {cell: self._known[position, cell] for cell in cells}

    def _move_value(self, position: Position, cell: int) -> Value:
        after = position.play(cell)
        if after.outcome:
            return -self.value(after)
        if after.winning_cells():
            return LOSS
        solver = self._solver
        result = solver.attempt(lambda: solver.move_value(position, cell), self._budget_each)
        if result is not None:
            return Value(result)
        # Its neighbours, and earlier positions, are unlikely to be easier.
        self._budget_each = max(self._budget_each // 2, SMALLEST_BUDGET)
        if position not in self._searched:
            self._searched[position] = self._search(position)
        # A move that the search did not think worth trying counts as lost.
        estimate = self._searched[position].get(cell, -1)
        seen_to_its_end = abs(estimate) >= CERTAIN
        if not seen_to_its_end:
            self.exact = False
        return Value(min(max(estimate, -1), 1), seen_to_its_end)

    def _search(self, position: Position) -> Mapping[int, float]:
        if self._network is None:
            # Wins are proved much sooner than draws, so with nothing to go by it guesses a draw.
            return dict.fromkeys(position.options(), 0)
        for budget in SEARCHES:
            if budget > max(self.search_budget, SEARCHES[0]):
                break
            self.search_budget -= budget
            estimates = self._network.look_ahead(position, budget)
            if not IN_DOUBT[0] < max(estimates.values()) < IN_DOUBT[1]:
                break
        return estimates
