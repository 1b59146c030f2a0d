"""The few calls that a script needs. `learner` exports them, and docs/library.md shows them."""

import math
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from learner.brain import Brain
from learner.definition import Practice, Verdict
from learner.game import match
from learner.game.match import Player, Score, random_player
from learner.game.rules import Position, Rules, Side, rules_named
from learner.lms import Vector
from learner.registry import variant_for
from learner.schedule import rounds
from learner.textbook import classic
from learner.textbook.experiment import Setup, train_in_stages
from learner.textbook.features import MEANINGS

# Rules, or their name: "3x3", "connect4", "7x7-5".
Board = Rules | str
# The same number gives the same games. None gives new ones every time.
Seed = int | Generator | None


@dataclass(frozen=True, eq=False)
class LinearPlayer:
    """A `Player` that makes the move whose board has the highest V = w·x."""

    weights: Vector
    method: classic.Method = classic.STANDARD

    def value(self, position: Position, side: Side) -> float:
        """V of a board that `side` has just moved on, from about −100 (lost) to 100 (won)."""
        return float(self.weights @ self.method.x(position, side))

    def __call__(self, position: Position, rng: Generator) -> int:
        return match.pick(classic.best_moves(self.weights, position, self.method), rng)

    def __str__(self) -> str:
        """A line for each weight, with its meaning if the features are the book's."""
        meanings = MEANINGS if self.method.features is classic.features else ()
        rows = enumerate(zip_longest(self.weights, meanings, fillvalue=""))
        return "\n".join(f"w{i:<2}{w:8.1f}  {meaning}".rstrip() for i, (w, meaning) in rows)


class CurvePoint(NamedTuple):
    """The learner after so many training games, and how it scored then."""

    games: int
    score: Score
    player: LinearPlayer


def play(board: Board, x: Player, o: Player, seed: Seed = None) -> Position:
    """Plays one game, and returns its last position."""
    start, rng = Position(_rules(board)), np.random.default_rng(seed)
    return match.play_game(start, {Side.X: x, Side.O: o}, rng)[0]


def evaluate(
    board: Board, player: Player, opponent: Player, games: int = 1000, seed: Seed = None
) -> Score:
    """The shares of games that `player` wins, draws and loses. The sides alternate."""
    _require_games(games, least=1)
    return match.evaluate(_rules(board), player, opponent, games, np.random.default_rng(seed))


def train(
    board: Board,
    games: int,
    *,
    against: Player | None = None,
    features: classic.Features = classic.features,
    rate: float = classic.RATE,
    plain: bool = False,
    seed: Seed = None,
) -> LinearPlayer:
    """Trains the textbook learner from nothing, by self-play unless it is `against` someone.

    The `plain` step is the book's, not divided by |x|². Raises `DivergedError` if it overshoots.
    """
    rules, method = _rules(board), classic.Method(features, rate, plain)
    _require_training(rules, method, games)
    weights = method.initial_weights(rules)
    classic.train(weights, rules, games, against, np.random.default_rng(seed), method)
    return LinearPlayer(weights, method)


def learning_curve(
    board: Board,
    games: int,
    *,
    against: Player | None = None,
    features: classic.Features = classic.features,
    rate: float = classic.RATE,
    plain: bool = False,
    opponent: Player = random_player,
    test_games: int = 1000,
    seed: Seed = None,
) -> list[CurvePoint]:
    """Trains as `train` does, and pauses up to 15 times for `test_games` against `opponent`."""
    _require_games(test_games, least=1, name="test_games")
    rules, method = _rules(board), classic.Method(features, rate, plain)
    _require_training(rules, method, games)
    training_rng, test_rng = np.random.default_rng(seed).spawn(2)
    curve = []
    for stage in train_in_stages(Setup(rules, against, method), games, training_rng):
        if stage.diverged:
            raise classic.DivergedError(stage.games, stage.steps)
        player = LinearPlayer(stage.weights, method)
        score = match.evaluate(rules, player, opponent, test_games, test_rng)
        curve.append(CurvePoint(stage.games, score, player))
    return curve


def train_brain(board: Board, games: int, seed: Seed = None) -> Brain:
    """Trains the levels from `easy` to `master` by self-play, as the bot does. Loads numba."""
    _require_games(games, least=0)
    rules, rng = _rules(board), np.random.default_rng(seed)
    variant, blank = variant_for(rules), Brain.blank(rules)
    draft, trained = variant.blank_weights(), 0
    in_play = latest = Verdict(blank.safe, passed=True, strong=False)
    for size in rounds(rules, 0, games):
        practice = Practice(trained, size, in_play.candidate, in_play.holes, latest.findings)
        latest = variant.train_round(draft, practice, rng)
        in_play, trained = latest if latest.passed else in_play, trained + size
    return Brain(blank.classic, in_play.candidate, blank.appeal)


def _rules(board: Board) -> Rules:
    return rules_named(board) if isinstance(board, str) else board


def _require_games(games: int, least: int, name: str = "games") -> None:
    if games < least:
        raise ValueError(f"{name} must be at least {least}, not {games}")


def _require_training(rules: Rules, method: classic.Method, games: int) -> None:
    _require_games(games, least=0)
    if not 0 < method.rate < math.inf:
        raise ValueError(f"the rate must be a number above 0, not {method.rate}")
    x = method.x(Position(rules), Side.X)
    if x.ndim != 1 or not len(x) or not np.isfinite(x).all():
        raise ValueError(f"features must give a flat list of finite numbers, not {x}")
