"""The exercise's experiment: games won against the number of training games."""

from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from learner import classic
from learner.board import Rules
from learner.match import Player, Score, evaluate
from learner.model import Vector
from learner.opponents import SPARRING, fixed_player

EVALUATION_GAMES = 1000
# A game on a large board takes twenty times as long.
LARGE_BOARD, EVALUATION_GAMES_ON_LARGE = 17, 200
CHECKPOINTS = 14

# By opponent: the training games so far, and the score then.
Curves = dict[str, list[tuple[int, Score]]]


class Setup(NamedTuple):
    rules: Rules = Rules(3, 3)
    # None is self-play.
    opponent: Player | None = fixed_player
    method: classic.Method = classic.STANDARD

    @property
    def evaluation_games(self) -> int:
        return EVALUATION_GAMES if self.rules.cells < LARGE_BOARD else EVALUATION_GAMES_ON_LARGE


class Experiment(NamedTuple):
    curves: Curves
    weights: Vector


class Trial(NamedTuple):
    """One seed's run. If it diverged, the curves and weights end at the checkpoint before."""

    seed: int
    curves: Curves
    weights: Vector
    diverged_in_game: int | None


class Spread(NamedTuple):
    """A checkpoint's mean score over the trials that reached it, and the range of their wins."""

    games: int
    mean: Score
    least_won: float
    most_won: float


def checkpoints(games: int) -> list[int]:
    """Most of the learning happens early, so they are spaced by ratio."""
    return sorted({0, *(round(games ** (n / CHECKPOINTS)) for n in range(1, CHECKPOINTS + 1))})


def run_trial(setup: Setup, games: int, seed: int, progress: Callable[[], object] = int) -> Trial:
    """Trains fresh weights, and measures them at each checkpoint."""
    rules, weights = setup.rules, setup.method.initial_weights(setup.rules)
    training_rng, evaluation_rng = np.random.default_rng(seed).spawn(2)
    player = classic.performance_system(weights, setup.method)
    curves: Curves = {name: [] for name in SPARRING}
    trained = 0
    for stop in checkpoints(games):
        before = weights.copy()
        try:
            classic.train(
                weights, rules, stop - trained, setup.opponent, training_rng, setup.method
            )
        except classic.DivergedError as error:
            return Trial(seed, curves, before, trained + error.games)
        trained = stop
        for name, opponent in SPARRING.items():
            score = evaluate(rules, player, opponent, setup.evaluation_games, evaluation_rng)
            curves[name].append((stop, score))
        progress()
    return Trial(seed, curves, weights, None)


def run_experiment(games: int, seed: int) -> Experiment:
    """The exercise as it is set: on 3x3, against the fixed opponent."""
    trial = run_trial(Setup(), games, seed)
    return Experiment(trial.curves, trial.weights)


def spreads(trials: Sequence[Trial], opponent: str) -> list[Spread]:
    scores: dict[int, list[Score]] = {}
    for trial in trials:
        for games, score in trial.curves[opponent]:
            scores.setdefault(games, []).append(score)
    return [
        Spread(games, Score(*map(fmean, zip(*row, strict=True))), min(row).won, max(row).won)
        for games, row in scores.items()
    ]
