"""The levels from `easy` to `master`: ε-greedy play from the value network.

With chance ε a move is random. Otherwise the value network gives the near-greedy moves, and the
best response picks the one that works best on people.
"""

from collections.abc import Callable

from numpy.random import Generator

from learner.agents.agent import Agent, Chances, Move, evenly, mixture
from learner.agents.lost_lines import LostLines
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
        lost_lines: LostLines | None = None,
    ) -> None:
        self.rules = value.rules
        self._value, self._response, self._adjust = value, response, adjust
        self._epsilon, self._random_moves = epsilon, random_moves
        self._budget, self._lost_lines = budget, lost_lines

    @property
    def searches(self) -> Network | None:
        return self._value if self._budget and self._value.search else None

    def move(self, position: Position, rng: Generator, searched: list[int] | None = None) -> Move:
        if rng.random() >= 1 - self._epsilon:
            return Move(pick(self._random_moves(position), rng))
        sound = searched or self._value.near_greedy(position, self._budget)
        favourite = self._pick(position, sound, rng)
        if favourite in (allowed := self._allowed(position, sound)):
            return Move(favourite)
        return Move(self._pick(position, allowed, rng), left_lost_line=True)

    def chances(self, position: Position) -> Chances:
        sound = self._value.near_greedy(position, self._budget)
        first, allowed = self._picks(position, sound), self._allowed(position, sound)
        if given_up := sum(first.pop(cell) for cell in sound if cell not in allowed):
            first = mixture((1, first), (given_up, self._picks(position, allowed)))
        at_random = evenly(self._random_moves(position))
        return mixture((self._epsilon, at_random), (1 - self._epsilon, first))

    def _pick(self, position: Position, cells: list[int], rng: Generator) -> int:
        choosy = len(cells) > 1 and rng.random() >= VARIETY
        return pick(self._favourites(position, cells) if choosy else cells, rng)

    def _picks(self, position: Position, cells: list[int]) -> Chances:
        favourites = self._favourites(position, cells)
        return mixture((VARIETY, evenly(cells)), (1 - VARIETY, evenly(favourites)))

    def _favourites(self, position: Position, cells: list[int]) -> list[int]:
        values = response_values(self._response, position, cells)
        values = self._adjust(position, cells, values) if self._adjust else values
        lowest = max(values) - TIE
        return [cell for cell, value in zip(cells, values, strict=True) if value >= lowest]

    def _allowed(self, position: Position, cells: list[int]) -> list[int]:
        return self._lost_lines.steer(self._value, position, cells) if self._lost_lines else cells
