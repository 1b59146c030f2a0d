"""A value function together with its board, and the moves that it finds sound."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from learner.game.rules import Position, Rules
from learner.lms import Vector, Weights, correction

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
    def active(self, position: Position, cells: list[int]) -> NDArray[Any]:
        """The features that are 1 after each of these moves, one move a row."""

    @abstractmethod
    def values(self, position: Position, cells: list[int]) -> Vector:
        """V after each of these moves, from −1 (lost) to 1 (won)."""

    def learn(self, position: Position, cell: int, target: float, rate: float) -> None:
        """One LMS step, in place: moves V after this move by this share of its error."""
        (active,) = self.active(position, [cell])
        estimate = min(max(float(self.weights[active].sum()), -1.0), 1.0)
        np.add.at(self.weights, active, correction(target, estimate, rate, len(active)))

    def worth_valuing(self, position: Position) -> list[int]:
        """The moves that the rules alone do not show to be worse than another."""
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
