"""The games of `q_learning`, compiled."""

import numpy as np

from learner.compiler import kernel
from learner.lms import Indices, Vector
from learner.ntuple.square import Tuples
from learner.ntuple.square_kernels import encode, near_best, pick_cell, survey, update
from learner.training.rounds import Tuning


@kernel
def self_play(
    tuples: Tuples, weights: Vector, scripts: Indices, uniforms: Vector, tuning: Tuning
) -> None:
    """Plays a game for each row of `scripts`, following it up to its first −1.

    Every board is moved toward the value of the best reply, negated and discounted. `uniforms`
    has two random numbers for each move of each game: whether to explore, and which cell to pick.
    """
    longest = scripts.shape[1]
    moves = np.zeros(longest, np.int32)
    codes, last_codes = np.zeros_like(tuples.offsets), np.zeros_like(tuples.offsets)
    values = np.zeros(len(tuples.places))
    for game in range(len(scripts)):
        for ply in range(longest):
            free, wins, threats = survey(tuples, moves, ply)
            options = threats or free
            greedy, best = 0, 1.0 if wins else 0.0
            if free and not wins:
                encode(tuples, moves, ply, codes)
                greedy, best = near_best(tuples, weights, codes, options, tuning.margin, values)
            if ply > 0:
                target = -tuning.gamma * best
                update(tuples, weights, last_codes, moves[ply - 1], target, tuning.rate)
            if wins or not free:
                break

            if scripts[game, ply] >= 0:
                moves[ply] = scripts[game, ply]
            else:
                explores = uniforms[game, ply, 0] < tuning.epsilon
                moves[ply] = pick_cell(options if explores else greedy, uniforms[game, ply, 1])
            codes, last_codes = last_codes, codes
