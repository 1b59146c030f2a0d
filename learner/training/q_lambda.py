"""Self-play on Connect Four: Watkins's Q(λ).

    Vtrain(b) = −γ · ((1 − λ) · the best reply's value + λ · Vtrain(the next board))

The game is too large to verify, so the gate is a match between the candidate and the champion.
"""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.random import Generator

from learner.game.match import Score
from learner.game.rules import Line
from learner.lms import Weights
from learner.ntuple.bitboards import Numbers
from learner.ntuple.connect4 import CELLS, columns_of, tuples
from learner.ntuple.network import Network
from learner.training.q_lambda_kernel import BEST, GAMMA, RANDOM, match, self_play
from learner.training.rounds import RoundResult, RoundSpec, games_against
from learner.training.study import study

BATCH = 2000
# The rate falls with the square root of the games played, in units of `YOUTH`.
FIRST_RATE, LAST_RATE, YOUTH = 0.8, 0.05, 1_000_000
EPSILON = 0.1
# This share of games opens with random moves, up to so many.
OPENED_AT_RANDOM, LONGEST_OPENING = 0.85, 10
# The share of a round that plays on from each of people's games, and from all of them.
SHARE_PER_GAME, LARGEST_SHARE = 0.02, 0.2
# Once a round is a small part of all training, its candidate is this much the champion.
MOST_KEPT = 2 / 3
# The gate's match has an opening for every so many games of the round.
GAMES_PER_OPENING, FEWEST_OPENINGS = 50, 100
STRONG_AFTER = 200_000
REFERENCE_GAMES, REFERENCE_OPENINGS = 20_000, 5000


def train_round(network: Network, spec: RoundSpec, rng: Generator) -> RoundResult:
    """Trains in place for exactly `spec.games` games.

    The candidate is the weights' mean over recent games (Polyak averaging), which jitters less.
    """
    for game in spec.people_games:
        study(network, game, _rate(spec.trained), GAMMA)

    weights, mean = network.weights, network.weights.copy()
    for batch, played in enumerate(range(0, spec.games, BATCH)):
        scripts = _exploring_scripts(min(BATCH, spec.games - played), rng)
        if spec.opponent:
            lines = games_against(network, spec.opponent, len(scripts), rng)
            for script, line in zip(scripts, lines, strict=True):
                script[: len(line)] = columns_of(line)
        _play_on_from([*spec.people_games, *spec.lost_games], scripts, rng)
        _play(weights, scripts, spec.trained + played, rng)
        # Later batches count for more, in proportion to their number.
        mean += (weights - mean) * np.float32(2 / (batch + 2))
        spec.progress(len(scripts))

    trained = spec.trained + spec.games
    champions_share = min(MOST_KEPT, max(0, 1 - 3 * spec.games / max(1, trained)))
    mean += (spec.champion - mean) * np.float32(champions_share)
    openings = max(FEWEST_OPENINGS, spec.games // GAMES_PER_OPENING)
    won, drawn, lost = match(mean, spec.champion, openings, rng)
    return RoundResult(
        mean, passed=won >= lost, strong=trained >= STRONG_AFTER, score=won + drawn / 2
    )


def against_reference(weights: Weights) -> Score:
    """A match with the reference checkpoint, always from the same openings."""
    return match(weights, _reference(), REFERENCE_OPENINGS, np.random.default_rng(0))


@cache
def _reference() -> Weights:
    """The reference checkpoint: this learner after a second of self-play."""
    weights, rng = np.zeros(tuples().size, np.float32), np.random.default_rng(0)
    for played in range(0, REFERENCE_GAMES, BATCH):
        _play(weights, _exploring_scripts(BATCH, rng), played, rng)
    return weights


def _rate(trained: int) -> float:
    return max(LAST_RATE, FIRST_RATE / math.sqrt(1 + trained / YOUTH))


def _play(weights: Weights, scripts: Numbers, trained: int, rng: Generator) -> None:
    self_play(weights, scripts, rng.random(scripts.shape, np.float32), _rate(trained))


def _exploring_scripts(games: int, rng: Generator) -> Numbers:
    """Best moves, but for a random opening in most games and a random move now and then."""
    lengths = rng.integers(1, LONGEST_OPENING + 1, games)
    lengths[rng.random(games) >= OPENED_AT_RANDOM] = 0
    in_opening = np.arange(CELLS) < lengths[:, None]
    explores = rng.random((games, CELLS)) < EPSILON
    return np.where(in_opening | explores, RANDOM, BEST)


def _play_on_from(lines: Sequence[Line], scripts: Numbers, rng: Generator) -> None:
    """Has some of the scripts follow one of the lines, for a random part of its length."""
    share = min(LARGEST_SHARE, SHARE_PER_GAME * len(lines))
    for game in np.flatnonzero(rng.random(len(scripts)) < share):
        line = lines[int(rng.integers(len(lines)))]
        length = rng.integers(len(line) + 1)
        scripts[game, :length] = columns_of(line[:length])
