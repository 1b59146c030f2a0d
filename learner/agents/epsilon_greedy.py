"""The levels from `easy` to `master`: ε-greedy play from the value network.

With chance ε a move is random. Otherwise the value network gives the near-greedy moves, and the
best response picks the one that works best on people.
"""

from collections.abc import Callable

from numpy.random import Generator

from learner.agents.agent import Agent, Chances, evenly, mixture
from learner.game.match import pick
from learner.game.rules import Position
from learner.ntuple.network import Network
from learner.people.best_response import response_values

# Responses this close in value count as equally good.
TIE = 0.005
# How often it tries any near-greedy move, so that it cannot be learned by heart.
VARIETY = 0.02

# Given moves and how well they work on people in general, gives how well they work on one person.
Adjust = Callable[[Position, list[int], list[float]], list[float]]


class EpsilonGreedyAgent(Agent):
    def __init__(
        self,
        value: Network,
        response: Network | None,
        adjust: Adjust | None = None,
        *,
        epsilon: float = 0.0,
        random_moves: Callable[[Position], list[int]] = Position.options,
        budget: float = 0.0,
    ) -> None:
        self.rules = value.rules
        self._value, self._response, self._adjust = value, response, adjust
        self._epsilon, self._random_moves = epsilon, random_moves
        self._budget = budget

    @property
    def searches(self) -> Network | None:
        return self._value if self._budget and self._value.search else None

    def move(self, position: Position, rng: Generator, searched: list[int] | None = None) -> int:
        if rng.random() >= 1 - self._epsilon:
            return pick(self._random_moves(position), rng)
        cells = searched or self._value.near_greedy(position, self._budget)
        if len(cells) > 1 and rng.random() >= VARIETY:
            cells = self._favourites(position, cells)
        return pick(cells, rng)

    def chances(self, position: Position) -> Chances:
        sound = self._value.near_greedy(position, self._budget)
        favourites = self._favourites(position, sound)
        greedy = mixture((VARIETY, evenly(sound)), (1 - VARIETY, evenly(favourites)))
        at_random = evenly(self._random_moves(position))
        return mixture((self._epsilon, at_random), (1 - self._epsilon, greedy))

    def _favourites(self, position: Position, cells: list[int]) -> list[int]:
        """Those of the cells that work best on people, or on this person."""
        values = response_values(self._response, position, cells)
        if self._adjust:
            values = self._adjust(position, cells, values)
        lowest = max(values) - TIE
        return [cell for cell, value in zip(cells, values, strict=True) if value >= lowest]
