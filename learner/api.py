"""The few calls that a script needs. `learner` exports them, and docs/library.md shows them."""

import math
from dataclasses import replace
from numbers import Real
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from learner.agents.levels import Brain
from learner.agents.linear import LinearPlayer
from learner.game import match
from learner.game.match import Player, Score, random_player
from learner.game.rules import Board, Position, Rules, Side, rules_named, whole_number
from learner.lms import Vector
from learner.textbook import classic
from learner.textbook.experiment import Setup, train_in_stages
from learner.training.rounds import RoundResult, RoundSpec

# The same number gives the same games. None gives new ones every time.
Seed = int | Generator | None


class CurvePoint(NamedTuple):
    """The learner after so many training games, and how it scored then."""

    games: int
    score: Score
    player: LinearPlayer


def play(board: Board, x: Player, o: Player, seed: Seed = None) -> Position:
    """Plays one game, and returns its last position."""
    players = {Side.X: _player(x), Side.O: _player(o)}
    return match.play_game(Position(board), players, _rng(seed))[0]


def evaluate(
    board: Board, player: Player, opponent: Player, games: int = 1000, seed: Seed = None
) -> Score:
    """The shares of games that `player` wins, draws and loses. The sides alternate."""
    rules, games = rules_named(board), _count(games, least=1)
    return match.evaluate(rules, _player(player), _player(opponent), games, _rng(seed))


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
    rules, opponent, method = _setup(board, against, features, rate, plain)
    weights = method.initial_weights(rules)
    classic.train(weights, rules, _count(games, least=0), opponent, _rng(seed), method)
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
    test_games = _count(test_games, least=1, name="test_games")
    setup = _setup(board, against, features, rate, plain)
    training_rng, test_rng = _rng(seed).spawn(2)
    curve = []
    for stage in train_in_stages(setup, _count(games, least=0), training_rng):
        if stage.diverged:
            raise classic.DivergedError(stage.games, stage.steps)
        player = LinearPlayer(stage.weights, setup.method)
        score = evaluate(board, player, opponent, test_games, test_rng)
        curve.append(CurvePoint(stage.games, score, player))
    return curve


def train_brain(board: Board, games: int, seed: Seed = None) -> Brain:
    """Trains the levels from `easy` to `master` by self-play, as the bot does. Loads numba."""
    brain, rng, trained = Brain.blank(board), _rng(seed), 0
    variant, weights = brain.variant, brain.value.weights.copy()
    champion = latest = RoundResult(brain.value.weights, passed=True, strong=False)
    for size in variant.rounds(0, _count(games, least=0)):
        spec = RoundSpec(
            trained, size, champion.candidate, champion.counterexamples, latest.weak_lines
        )
        latest = variant.train_round(weights, spec, rng)
        if latest.passed:
            champion = latest
        trained += size
    return replace(brain, value=variant.network(champion.candidate))


def _count(games: int, least: int, name: str = "games") -> int:
    games = whole_number(games, name)
    if games < least:
        raise ValueError(f"{name} must be at least {least}, not {games}")
    return games


def _player(player: Player) -> Player:
    if not callable(player):
        raise ValueError(f"a player is a function (position, rng) -> cell, not {player!r:.60}")
    return player


def _rng(seed: Seed) -> Generator:
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise ValueError(f"a seed is a whole number from 0, not {seed!r}") from None


def _setup(
    board: Board, against: Player | None, features: classic.Features, rate: float, plain: bool
) -> Setup:
    if not (isinstance(rate, Real) and 0 < rate < math.inf):
        raise ValueError(f"the rate must be a number above 0, not {rate!r}")
    rules = rules_named(board)
    features = features if features is classic.features else _CheckedFeatures(features, rules)
    opponent = None if against is None else _player(against)
    return Setup(rules, opponent, classic.Method(features, rate, plain))


class _CheckedFeatures:
    """A student's features, with a message that names the board on which they went wrong."""

    def __init__(self, features: classic.Features, rules: Rules) -> None:
        if not callable(features):
            raise ValueError(
                f"features is a function (position, side) -> numbers, not {features!r}"
            )
        self._features, self._size = features, 0
        self._size = len(self(Position(rules), Side.X))

    def __call__(self, position: Position, side: Side) -> Vector:
        given = self._features(position, side)
        try:
            x = np.asarray(given, np.float64)
        except (TypeError, ValueError):
            x = np.empty(0)
        if x.ndim != 1 or not len(x) or not np.isfinite(x).all():
            raise ValueError(
                f"features must give a flat list of finite numbers: {position} gave {given}"
            )
        if self._size and len(x) != self._size:
            raise ValueError(
                f"features gave {self._size} numbers at first, and {len(x)} for {position}"
            )
        return x
