"""The exercise's experiment: games won against the number of training games."""

from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from learner.game.match import Player, Score, evaluate
from learner.game.rules import Rules
from learner.lms import Vector
from learner.textbook import classic
from learner.textbook.opponents import OPPONENTS, fixed_player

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


class Stage(NamedTuple):
    """The weights after so many training games, and the LMS steps of the last of those."""

    games: int
    weights: Vector
    steps: Sequence[classic.Step]
    diverged: bool = False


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
    """The games after which to measure. Most learning is early, so they are spaced by ratio."""
    return sorted({0, *(round(games ** (n / CHECKPOINTS)) for n in range(1, CHECKPOINTS + 1))})


def train_in_stages(setup: Setup, games: int, rng: Generator) -> Iterator[Stage]:
    """Trains fresh weights, pausing at each checkpoint. It ends at a game that diverges."""
    rules, opponent, method = setup
    weights, trained = method.initial_weights(rules), 0
    for stop in checkpoints(games):
        try:
            steps = classic.train(weights, rules, stop - trained, opponent, rng, method)
        except classic.DivergedError as error:
            yield Stage(trained + error.games, weights, error.steps, diverged=True)
            return
        trained = stop
        yield Stage(trained, weights.copy(), steps)


def run_trial(
    setup: Setup, games: int, seed: int, on_stage: Callable[[Stage], object] | None = None
) -> Trial:
    """Trains, and measures the weights at each checkpoint, in games that do not train."""
    training_rng, evaluation_rng = np.random.default_rng(seed).spawn(2)
    weights = setup.method.initial_weights(setup.rules)
    curves: Curves = {name: [] for name in OPPONENTS}
    for stage in train_in_stages(setup, games, training_rng):
        if on_stage:
            on_stage(stage)
        if stage.diverged:
            return Trial(seed, curves, weights, stage.games)
        weights = stage.weights
        player = classic.performance_system(weights, setup.method)
        for name, opponent in OPPONENTS.items():
            score = evaluate(setup.rules, player, opponent, setup.evaluation_games, evaluation_rng)
            curves[name].append((stage.games, score))
    return Trial(seed, curves, weights, None)


def spreads(trials: Sequence[Trial], opponent: str) -> list[Spread]:
    scores: dict[int, list[Score]] = {}
    for trial in trials:
        for games, score in trial.curves[opponent]:
            scores.setdefault(games, []).append(score)
    return [
        Spread(games, Score(*map(fmean, zip(*row, strict=True))), min(row).won, max(row).won)
        for games, row in scores.items()
    ]
