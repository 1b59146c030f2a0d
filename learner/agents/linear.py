"""The level `classic`, and the player that the library's `train` returns."""

from dataclasses import dataclass
from itertools import zip_longest

from learner.agents.agent import GreedyAgent
from learner.game.rules import Position, Rules, Side
from learner.lms import Vector
from learner.textbook import classic
from learner.textbook.features import MEANINGS


@dataclass(frozen=True, eq=False)
class LinearPlayer(GreedyAgent):
    """Makes the move whose board has the highest V = w·x."""

    weights: Vector
    method: classic.Method = classic.STANDARD
    rules: Rules | None = None

    def value(self, position: Position, side: Side | str) -> float:
        """V of a board that `side` has just moved on, from about −100 (lost) to 100 (won)."""
        return float(self.weights @ self.method.x(position, Side(side)))

    def move_values(self, position: Position) -> dict[int, float]:
        return classic.move_values(self.weights, position, self.method)

    def __str__(self) -> str:
        """A line for each weight, with its meaning if the features are the book's."""
        meanings = MEANINGS if self.method.features is classic.features else ()
        rows = enumerate(zip_longest(self.weights, meanings, fillvalue=""))
        return "\n".join(f"w{i:<2}{w:8.1f}  {meaning}".rstrip() for i, (w, meaning) in rows)
