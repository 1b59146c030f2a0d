"""What every level can do."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import ClassVar

from numpy.random import Generator

from learner.game.match import best_of, pick
from learner.game.rules import Position, Rules
from learner.ntuple.network import Network

# The chance of each move.
Chances = dict[int, float]


class Agent(ABC):
    """A `Player` that can also give its policy, so that it can be measured exactly."""

    # Whether it treats a board's turns and mirror images alike.
    symmetric: ClassVar[bool] = True
    # The one board that it can play, if its weights belong to one.
    rules: Rules | None = None

    def __call__(self, position: Position, rng: Generator) -> int:
        position.require_board(self.rules or position.rules)
        position.require_unfinished()
        return self.mover(rng).move(position, rng)

    @abstractmethod
    def chances(self, position: Position) -> Chances: ...

    @abstractmethod
    def move(self, position: Position, rng: Generator, searched: list[int] | None = None) -> int:
        """Picks a cell. `searched` are the near-greedy moves, if a search has found them."""

    def mover(self, rng: Generator) -> Agent:
        """Who makes the next move. An agent may hand some of its moves to another."""
        return self

    @property
    def searches(self) -> Network | None:
        """The network that it may search with, which is too slow for an event loop."""
        return None

    def candidates(self, position: Position) -> list[int]:
        """Every move that it might make."""
        return sorted(self.chances(position))


class GreedyAgent(Agent):
    """Plays the move of highest value, and breaks ties at random."""

    @abstractmethod
    def move_values(self, position: Position) -> dict[int, float]: ...

    def chances(self, position: Position) -> Chances:
        return evenly(best_of(self.move_values(position)))

    def move(self, position: Position, rng: Generator, searched: list[int] | None = None) -> int:
        return pick(best_of(self.move_values(position)), rng)


def evenly(cells: list[int]) -> Chances:
    return dict.fromkeys(cells, 1 / len(cells))


def mixture(*policies: tuple[float, Chances]) -> Chances:
    """Follows each policy with the share that stands before it."""
    mixed: Chances = {}
    for share, chances in policies:
        if not share:
            continue
        for cell, chance in chances.items():
            mixed[cell] = mixed.get(cell, 0) + share * chance
    return mixed
