"""What a game defines, beyond its rules: its network, and how that is trained."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from numpy.random import Generator

from learner.game.match import Score
from learner.game.rules import Position, Rules
from learner.game.zobrist import keys_after
from learner.lms import Vector, Weights
from learner.ntuple.network import Network, Search
from learner.people.opponent_model import FOUR_IN_A_ROW, OpponentModel, SlipRates, blank_model
from learner.training.rounds import RoundResult, RoundSpec
from learner.training.verification import Verifier


class Epsilons(NamedTuple):
    """How often each lower level moves at random."""

    easy: float
    medium: float = 0.5
    hard: float = 0.2


@dataclass(frozen=True, kw_only=True, eq=False)
class Variant(ABC):
    # Names the meaning of the stored weights, so that no other scheme's are misread.
    scheme: ClassVar[str]

    name: str
    # Games are listed from the lowest to the highest.
    order: int
    rules: Rules
    # A move is near-greedy when its value is this close to the best move's.
    margin: float
    # The games in a full round of training.
    round_games: int
    epsilons: Epsilons
    # What the opponent model goes by until it has seen people play.
    slip_rates: SlipRates = FOUR_IN_A_ROW
    # Without one, `master` looks only as far as the reply.
    search: Search | None = None
    # None if the game is too large to verify. Then its gate is a match.
    verifier: type[Verifier] | None = None

    @abstractmethod
    def network(self, weights: Weights | None = None) -> Network:
        """With these weights, or else with zeros."""

    @abstractmethod
    def rounds(self, trained: int, games: int) -> Iterator[int]:
        """The sizes of the rounds for `games` more games."""

    @abstractmethod
    def train_round(self, weights: Weights, spec: RoundSpec, rng: Generator) -> RoundResult:
        """Trains the weights in place for exactly `spec.games` games, and judges the result."""

    def opponent_model(self, vector: Vector | None = None) -> OpponentModel:
        vector = blank_model() if vector is None else vector
        return OpponentModel(vector, self.opening_hashes, self.slip_rates)

    def opening_hashes(self, position: Position, cells: list[int]) -> list[int]:
        """A number for the board after each move, which its turns and mirror images share."""
        return keys_after(position, cells)

    def own_baselines(self, weights: Weights) -> Mapping[str, Score]:
        """How the weights do against baselines that are kernels, and so are not `Player`s."""
        return {}
