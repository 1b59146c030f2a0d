"""The games of `q_lambda`, compiled, and matches between two sets of weights."""

import numpy as np
from numpy.random import Generator

from learner.compiler import kernel
from learner.game.match import Score
from learner.lms import Weights
from learner.ntuple.bitboards import Numbers
from learner.ntuple.connect4 import CELLS
from learner.ntuple.connect4_kernels import (
    DRAWN_PLY,
    Accumulator,
    Uniforms,
    accumulate,
    clip,
    drop,
    evaluate,
    in_column,
    new_accumulator,
    non_losing_moves,
    pick_column,
    update,
)

# In a script, besides columns: any non-losing move at random, and the move with the best value.
RANDOM, BEST = -2, -1
# The discount. It makes a quick win better than a slow one, and a slow loss better than a quick.
GAMMA = 0.99
# How much of a target comes from the rest of the game, rather than from the next board.
LAMBDA = 0.7
# A move this far below the best says nothing of what good play leads to, so it cuts the trace.
CUT = 0.02
# A match's games open with this many random moves: enough that they seldom repeat.
MATCH_OPENINGS = range(4, 9)


def self_play(weights: Weights, scripts: Numbers, uniforms: Uniforms, rate: float) -> None:
    """Plays a game for each row of `scripts`, and then learns from it, last move first.

    Only non-losing moves are played: a scripted one that loses gives way to the best. `uniforms`
    has a random number for each move.
    """
    _self_play(new_accumulator(), weights, scripts, uniforms, rate)


@kernel
def _self_play(
    acc: Accumulator, weights: Weights, scripts: Numbers, uniforms: Uniforms, rate: float
) -> None:
    # By ply: the best move's value, and λ, or 0 where the trace is cut.
    bests, traces = np.zeros(CELLS, np.float32), np.zeros(CELLS, np.float32)
    for game in range(len(scripts)):
        mine = both = ply = 0
        cells = non_losing_moves(mine, both)
        while cells and ply < DRAWN_PLY:
            best, column = evaluate(acc, weights, mine, both, ply, cells), scripts[game, ply]
            if column == RANDOM:
                column = pick_column(cells, uniforms[game, ply])
            elif column == BEST or not in_column(cells, column):
                column = best
            bests[ply] = clip(acc.values[best])
            traces[ply] = LAMBDA if bests[ply] - clip(acc.values[column]) <= CUT else 0.0
            accumulate(acc, mine, both, ply, column)
            mine, both = drop(mine, both, column)
            cells, ply = non_losing_moves(mine, both), ply + 1

        # What lies ahead for the player to move: at the end, a draw or a loss.
        ahead = 0.0 if cells else -1.0
        for earlier in range(ply - 1, -1, -1):
            target = -GAMMA * ahead
            update(acc, weights, earlier, target, rate)
            ahead = bests[earlier] + traces[earlier] * (target - bests[earlier])


def match(weights: Weights, rival: Weights, openings: int, rng: Generator) -> Score:
    """How `weights` do, with no search, over both sides of each of some random openings."""
    lengths = rng.choice(MATCH_OPENINGS, openings)
    uniforms = rng.random((openings, max(MATCH_OPENINGS)), np.float32)
    as_x = _play_games(new_accumulator(), weights, rival, lengths, uniforms)
    as_o = -_play_games(new_accumulator(), rival, weights, lengths, uniforms)
    results = np.concatenate([as_x, as_o])
    return Score(*(float(np.mean(results == result)) for result in (1, 0, -1)))


@kernel
def _play_games(
    acc: Accumulator, x: Weights, o: Weights, lengths: Numbers, uniforms: Uniforms
) -> Numbers:
    """Each game's result for X. It opens with as many random moves as `lengths` says."""
    results = np.zeros(len(lengths), np.int64)
    for game in range(len(lengths)):
        mine = both = ply = 0
        cells = non_losing_moves(mine, both)
        while cells and ply < DRAWN_PLY:
            if ply < lengths[game]:
                column = pick_column(cells, uniforms[game, ply])
            else:
                column = evaluate(acc, o if ply % 2 else x, mine, both, ply, cells)
            accumulate(acc, mine, both, ply, column)
            mine, both = drop(mine, both, column)
            cells, ply = non_losing_moves(mine, both), ply + 1
        if not cells:  # the player to move has lost
            results[game] = 1 if ply % 2 else -1
    return results
