"""A value function together with its board, and the moves that it finds sound."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

from learner.game.rules import Position, Rules
from learner.lms import Vector, Weights

# Values the moves worth considering, with a share of its full budget.
Search = Callable[["Network", Position, float], dict[int, float]]


@dataclass(frozen=True, eq=False)
class Network(ABC):
    """Values *afterstates*: boards as the player who has just moved sees them."""

    rules: Rules
    weights: Weights
    # Values this close together are as good as each other.
    margin: float
    search: Search | None

    def __post_init__(self) -> None:
        # Kernels do not check their indices.
        if self.weights.shape != (self.size,):
            raise ValueError(f"{self.rules.name} has {self.size} weights, not {self.weights.size}")

    @property
    @abstractmethod
    def size(self) -> int: ...

    @abstractmethod
    def values(self, position: Position, cells: list[int]) -> Vector:
        """V after each of these moves, from −1 (lost) to 1 (won)."""

    def worth_valuing(self, position: Position) -> list[int]:
        return position.options()

    def look_ahead(self, position: Position, budget: float = 1.0) -> dict[int, float]:
        """The values of the moves worth considering. With no `budget`, no kernel is loaded."""
        position.require_board(self.rules)
        if self.search and budget:
            return self.search(self, position, budget)
        cells = self.worth_valuing(position)
        return dict(zip(cells, self.values(position, cells).tolist(), strict=True))

    def near_greedy(self, position: Position, budget: float = 1.0, slack: float = 0.0) -> list[int]:
        """The moves within the margin of the best. A verifier adds `slack`, to cover rounding."""
        if position.is_forced():
            return position.options()
        values = self.look_ahead(position, budget)
        lowest = max(values.values()) - self.margin - slack
        return [cell for cell, value in values.items() if value >= lowest]
