"""The best response to the opponent model: a second network, of what works on people.

    Vtrain(b) = Σ over the person's replies: chance(reply) · (its value of the best answer)

Its answers are only the value network's near-greedy moves, so nobody can teach it to lose.
"""

import numpy as np
from numpy.random import Generator

from learner.game.rules import Position
from learner.ntuple.network import Network
from learner.ntuple.square import SquareNetwork, longest_training_game
from learner.people.opponent_model import BLOCKS, TAKES_WIN, Geometry, OpponentModel, cell_slots

RATE, EPSILON = 0.5, 0.3
BATCH = 1000


def response_values(response: Network | None, position: Position, cells: list[int]) -> list[float]:
    """How well each move works on people. Where few moves tie, a game has no such network."""
    return response.values(position, cells).tolist() if response else [0.0] * len(cells)


def train_best_response(
    response: SquareNetwork, value: Network, people: OpponentModel, games: int, rng: Generator
) -> None:
    """Trains `response` in place, by games against the opponent model."""
    from learner.people.best_response_kernel import Networks, People, train

    rules = response.rules
    networks = Networks(response.tuples, value.weights, value.margin, response.weights)
    model = People(
        people.vector,
        Geometry(response.tuples.lines, cell_slots(rules)),
        sees_win=np.array([people.noticing(TAKES_WIN, way) for way in rules.directions]),
        sees_block=np.array([people.noticing(BLOCKS, way) for way in rules.directions]),
    )
    for start in range(0, games, BATCH):
        uniforms = rng.random((min(BATCH, games - start), longest_training_game(rules), 2))
        train(networks, model, uniforms, RATE, EPSILON)
