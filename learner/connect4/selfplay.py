"""Self-play, which learns what is safe by Watkins's Q(λ), and matches between sets of weights."""

import numpy as np
from numpy.random import Generator

from learner.connect4.core import (
    DRAWN_PLY,
    Dice,
    Numbers,
    Tracker,
    careful_moves,
    clip,
    drop,
    empty_board,
    evaluate,
    in_column,
    kernel,
    lms_step,
    new_tracker,
    pick_column,
    track,
)
from learner.connect4.patterns import CELLS, Weights, safety_patterns
from learner.game.match import Score

# In a script, besides columns: any careful move at random, and the move with the best value.
RANDOM, BEST = -2, -1
# Makes a quick win better than a slow one, and a slow loss better than a quick one.
DISCOUNT = 0.99
# λ: how much of a target comes from the rest of the game, rather than from the next board.
TRACE = 0.7
# A move this far below the best says nothing of what good play leads to, so it cuts the trace.
CUT = 0.02
# A match's games open with this many random moves: enough that they seldom repeat.
MATCH_OPENINGS = range(4, 9)


def blank_scripts(games: int) -> Numbers:
    return np.full((games, CELLS), BEST)


def self_play(weights: Weights, scripts: Numbers, dice: Dice, rate: float) -> None:
    """Plays a game for each row of `scripts`, and then learns from it, last move first.

    Only careful moves are played: a scripted one that is not gives way to the best. `dice` has a
    random number for each move.
    """
    tracker = new_tracker(safety_patterns())
    _self_play(tracker, weights, scripts, dice, rate, *np.zeros((2, CELLS), np.float32))


@kernel
def _self_play(
    t: Tracker, weights: Weights, scripts: Numbers, dice: Dice, rate: float, bests: Weights,
    traces: Weights,
) -> None:  # fmt: skip
    for game in range(len(scripts)):
        mine, both, ply = empty_board()
        cells = careful_moves(mine, both)
        while cells and ply < DRAWN_PLY:
            best, column = evaluate(t, weights, mine, both, ply, cells), scripts[game, ply]
            if column == RANDOM:
                column = pick_column(cells, dice[game, ply])
            elif column == BEST or not in_column(cells, column):
                column = best
            bests[ply] = clip(t.values[best])
            traces[ply] = TRACE if bests[ply] - clip(t.values[column]) <= CUT else 0.0
            track(t, mine, both, ply, column)
            mine, both = drop(mine, both, column)
            cells, ply = careful_moves(mine, both), ply + 1
        ahead = 0.0 if cells else -1.0  # for the player to move
        for earlier in range(ply - 1, -1, -1):
            target = -DISCOUNT * ahead
            lms_step(t, weights, earlier, target, rate)
            ahead = bests[earlier] + traces[earlier] * (target - bests[earlier])


def match(weights: Weights, rival: Weights, openings: int, rng: Generator) -> Score:
    """How `weights` do, with no search, over both sides of each of some random openings."""
    lengths = rng.choice(MATCH_OPENINGS, openings)
    dice = rng.random((openings, max(MATCH_OPENINGS)), np.float32)
    tracker, results = new_tracker(safety_patterns()), np.zeros((2, openings), np.int64)
    _duels(tracker, weights, rival, lengths, dice, results[0])
    _duels(tracker, rival, weights, lengths, dice, results[1])
    results[1] *= -1
    return Score(*(float(np.mean(results == result)) for result in (1, 0, -1)))


@kernel
def _duels(
    t: Tracker, x: Weights, o: Weights, lengths: Numbers, dice: Dice, results: Numbers
) -> None:
    """Writes each game's result for X."""
    for game in range(len(lengths)):
        mine, both, ply = empty_board()
        cells = careful_moves(mine, both)
        while cells and ply < DRAWN_PLY:
            if ply < lengths[game]:
                column = pick_column(cells, dice[game, ply])
            else:
                column = evaluate(t, o if ply & 1 else x, mine, both, ply, cells)
            track(t, mine, both, ply, column)
            mine, both = drop(mine, both, column)
            cells, ply = careful_moves(mine, both), ply + 1
        results[game] = 0 if cells else 1 if ply & 1 else -1
