"""A game whose marks do not fall. It is learned by Q-learning, and its gate is a verifier."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator

from learner.game.rules import Position
from learner.lms import Weights
from learner.ntuple.square import SCHEME, Shapes, SquareNetwork, cell_states, tuples_of
from learner.people.opponent_model import CELL_KIND, LINE_CONTEXT, MOST_MARKS, cell_kinds
from learner.training.q_learning import train_round
from learner.training.rounds import RoundResult, RoundSpec, round_sizes
from learner.training.verification import Verifier
from learner.variants.variant import Variant

MOST_KINDS, LONGEST_LINE, MOST_CODES = LINE_CONTEXT - CELL_KIND, MOST_MARKS + 1, 2**31
# Verifying costs more than games, so a long run has longer rounds rather than more of them.
MOST_ROUNDS, MATURE = 20, 3


@dataclass(frozen=True, kw_only=True, eq=False)
class SquareVariant(Variant):
    scheme = SCHEME

    shapes: Shapes
    verifier: type[Verifier] = field()

    def __post_init__(self) -> None:
        rules = self.rules
        self.verifier.check_limits(rules, searches=self.search is not None)
        if rules.gravity:
            raise ValueError(f"{self.name}: these kernels do not let marks fall")
        kinds = int(cell_kinds(rules).max()) + 1
        if kinds > MOST_KINDS:
            raise ValueError(f"{self.name} has {kinds} kinds of cell; the most is {MOST_KINDS}")
        if rules.line > LONGEST_LINE:
            raise ValueError(f"{self.name}: these kernels allow lines of up to {LONGEST_LINE}")
        if self.search and rules.keep:
            raise ValueError(f"{self.name}: the search needs marks that stay")
        if sum(cell_states(rules) ** len(shape) for shape in self.shapes(rules)) > MOST_CODES:
            raise ValueError(f"{self.name}: its tuples have more than {MOST_CODES} states")

    def network(self, weights: Weights | None = None) -> SquareNetwork:
        weights = np.zeros(tuples_of(self.rules, self.shapes).size) if weights is None else weights
        return SquareNetwork(self.rules, weights, self.margin, self.search, self.shapes)

    def rounds(self, trained: int, games: int) -> Iterator[int]:
        full = self.round_games
        if trained >= MATURE * full:
            full *= MATURE
        first = max(1, self.round_games // 50)
        return round_sizes(trained, games, first, max(full, games // MOST_ROUNDS))

    def train_round(self, weights: Weights, spec: RoundSpec, rng: Generator) -> RoundResult:
        verifier = self.verifier(spec.lost_games)
        return train_round(self.network(weights), spec, verifier, self.round_games, rng)

    def opening_hashes(self, position: Position, cells: list[int]) -> list[int]:
        """The sum of the squares of a board's slots. Stored opponent models depend on it."""
        slots = tuples_of(self.rules, self.shapes).active(position, cells).astype(np.int64)
        return list((slots * slots).sum(axis=1))
