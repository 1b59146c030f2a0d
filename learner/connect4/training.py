"""A round of training for Connect Four, its gate, and the baseline that it is measured by."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.random import Generator

from learner.connect4.core import Numbers
from learner.connect4.patterns import CELLS, Weights, blank, columns_of, safety_patterns
from learner.connect4.selfplay import RANDOM, blank_scripts, match, self_play
from learner.definition import Line, Practice, Variant, Verdict
from learner.game.match import Score
from learner.training import games_against

BATCH = 2000
# The rate falls with the square root of the games played, in units of `YOUTH`.
FIRST_RATE, LAST_RATE, YOUTH = 0.8, 0.05, 1_000_000
EXPLORE = 0.1
# This share of games opens with random moves, up to so many.
OPENED_AT_RANDOM, LONGEST_OPENING = 0.85, 10
# The share of a round that drills each lost game, and all of them.
DRILL_SHARE, MOST_DRILL_SHARE = 0.02, 0.2
# Once a round is a small part of all training, its candidate is this much the weights in play.
MOST_KEPT = 2 / 3
# The gate's match has an opening for every so many games of the round.
GAMES_PER_OPENING, FEWEST_OPENINGS = 50, 100
STRONG_AFTER = 200_000
APPRENTICE_GAMES, APPRENTICE_OPENINGS = 20_000, 5000


def train_round(variant: Variant, draft: Weights, practice: Practice, rng: Generator) -> Verdict:
    """The candidate is the draft's mean over recent games (Polyak averaging): it jitters less."""
    mean = draft.copy()
    for batch, played in enumerate(range(0, practice.games, BATCH)):
        scripts = _exploring_scripts(min(BATCH, practice.games - played), rng)
        if practice.opponent:
            lines = games_against(variant, draft, practice.opponent, len(scripts), rng)
            for script, line in zip(scripts, lines, strict=True):
                script[: len(line)] = columns_of(line)
        _script_drills(practice.lost_games, scripts, rng)
        _play(draft, scripts, practice.trained + played, rng)
        # Later batches count for more, in proportion to their number.
        mean += np.float32(2 / (batch + 2)) * (draft - mean)
        practice.progress(len(scripts))
    trained = practice.trained + practice.games
    older = min(MOST_KEPT, max(0, 1 - 3 * practice.games / max(1, trained)))
    mean += np.float32(older) * (practice.in_play - mean)
    openings = max(FEWEST_OPENINGS, practice.games // GAMES_PER_OPENING)
    won, drawn, lost = match(mean, practice.in_play, openings, rng)
    return Verdict(mean, passed=won >= lost, strong=trained >= STRONG_AFTER, score=won + drawn / 2)


def against_apprentice(weights: Weights) -> Score:
    """The openings are always the same, so that a change in the score is one in the weights."""
    return match(weights, _apprentice(), APPRENTICE_OPENINGS, np.random.default_rng(0))


@cache
def _apprentice() -> Weights:
    """The baseline: this learner after a second of self-play, which is hard to beat every time."""
    weights, rng = blank(safety_patterns()), np.random.default_rng(0)
    for played in range(0, APPRENTICE_GAMES, BATCH):
        _play(weights, _exploring_scripts(BATCH, rng), played, rng)
    return weights


def _play(weights: Weights, scripts: Numbers, trained: int, rng: Generator) -> None:
    rate = max(LAST_RATE, FIRST_RATE / (1 + trained / YOUTH) ** 0.5)
    self_play(weights, scripts, rng.random(scripts.shape, np.float32), rate)


def _exploring_scripts(games: int, rng: Generator) -> Numbers:
    scripts = blank_scripts(games)
    opening = rng.integers(1, LONGEST_OPENING + 1, games) * (rng.random(games) < OPENED_AT_RANDOM)
    scripts[(np.arange(CELLS) < opening[:, None]) | (rng.random(scripts.shape) < EXPLORE)] = RANDOM
    return scripts


def _script_drills(lost_games: Sequence[Line], scripts: Numbers, rng: Generator) -> None:
    """Has some games follow a lost one, for a random part of its length."""
    share = min(MOST_DRILL_SHARE, DRILL_SHARE * len(lost_games))
    for game in np.flatnonzero(rng.random(len(scripts)) < share):
        line = lost_games[int(rng.integers(len(lost_games)))]
        length = rng.integers(len(line) + 1)
        scripts[game, :length] = columns_of(line[:length])
