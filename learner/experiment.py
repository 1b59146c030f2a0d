"""The exercise's experiment: games won against the number of training games."""

from typing import NamedTuple

import numpy as np

from learner import classic
from learner.board import BOARDS
from learner.match import Score, evaluate
from learner.model import Vector
from learner.opponents import SPARRING, fixed_player

EVALUATION_GAMES = 1000
CHECKPOINTS = 14


class Experiment(NamedTuple):
    curves: dict[str, list[tuple[int, Score]]]
    weights: Vector


def run_experiment(games: int, seed: int) -> Experiment:
    """Trains fresh weights against the fixed opponent, and measures them along the way."""
    rules, weights = BOARDS["3x3"], classic.initial_weights()
    training_rng, evaluation_rng = np.random.default_rng(seed).spawn(2)
    player = classic.performance_system(weights)
    curves: dict[str, list[tuple[int, Score]]] = {name: [] for name in SPARRING}
    # Most of the learning happens early, so the checkpoints are spaced by ratio.
    stops = {0, *(round(games ** (step / CHECKPOINTS)) for step in range(1, CHECKPOINTS + 1))}
    trained = 0
    for stop in sorted(stops):
        classic.train(weights, rules, stop - trained, fixed_player, training_rng)
        trained = stop
        for name, opponent in SPARRING.items():
            score = evaluate(rules, player, opponent, EVALUATION_GAMES, evaluation_rng)
            curves[name].append((stop, score))
    return Experiment(curves, weights)
