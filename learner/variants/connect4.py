"""Connect Four: four in a row with gravity, 7 by 6. The first player wins with best play."""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.random import Generator

from learner.game.match import Score
from learner.game.rules import Position, Rules
from learner.lms import Weights
from learner.ntuple.connect4 import COLUMNS, ROWS, SCHEME, ConnectFourNetwork, tuples
from learner.ntuple.network import Network
from learner.people.opponent_model import SlipRates
from learner.training.rounds import RoundResult, RoundSpec, round_sizes
from learner.variants.variant import Epsilons, Variant

FIRST_ROUND = 2000


def tree_search(network: Network, position: Position, budget: float) -> dict[int, float]:
    from learner.search.mcts import mcts

    return mcts(network, position, budget)


class ConnectFour(Variant):
    scheme = SCHEME

    def network(self, weights: Weights | None = None) -> Network:
        weights = np.zeros(tuples().size, np.float32) if weights is None else weights
        return ConnectFourNetwork(self.rules, weights, self.margin, self.search)

    def rounds(self, trained: int, games: int) -> Iterator[int]:
        return round_sizes(trained, games, FIRST_ROUND, self.round_games)

    def train_round(self, weights: Weights, spec: RoundSpec, rng: Generator) -> RoundResult:
        from learner.training.q_lambda import train_round

        return train_round(self.network(weights), spec, rng)

    def own_baselines(self, weights: Weights) -> Mapping[str, Score]:
        from learner.training.q_lambda import against_reference

        # Stored curves know the reference checkpoint by this name.
        return {"apprentice": against_reference(weights)}


VARIANT = ConnectFour(
    name="connect4",
    order=5,
    rules=Rules(ROWS, 4, columns=COLUMNS, gravity=True),
    margin=0.02,
    search=tree_search,
    round_games=200_000,
    epsilons=Epsilons(easy=0.62, medium=0.45, hard=0.1),
    # Counted in 989 public games, at github.com/JonathanGin52/JonathanGin52.
    slip_rates=SlipRates(win=0.10, row=0.25, column=0.19, diagonal=0.34),
)
