"""The games of `q_learning`, compiled."""

import numpy as np

from learner.compiler import kernel
from learner.lms import Indices, Vector
from learner.ntuple.square import Tuples
from learner.ntuple.square_kernels import encode, keep_best, list_cells, survey, update

# The discount. It makes a quick win better than a slow one, and a slow loss better than a quick.
GAMMA = 0.97


@kernel
def self_play(
    t: Tuples, weights: Vector, scripts: Indices, uniforms: Vector, rate: float, epsilon: float,
    margin: float,
) -> None:  # fmt: skip
    """Plays a game for each row of `scripts`, following it up to its first −1.

    Every board is moved toward the value of the best reply, negated and discounted. `uniforms`
    has two random numbers for each move of each game.
    """
    longest = scripts.shape[1]
    moves = np.zeros(longest, np.int32)
    codes = np.zeros((longest, len(t.offsets)), np.int32)
    cells, values = np.zeros(len(t.places), np.int32), np.zeros(len(t.places))
    for game in range(len(scripts)):
        for ply in range(longest):
            free, wins, threats = survey(t, moves, ply)
            best, count = 1.0 if wins else 0.0, 0
            if free and not wins:
                encode(t, moves, ply, codes[ply])
                count = list_cells(threats or free, cells)
                count, best = keep_best(t, weights, codes[ply], cells, count, margin, values)
            if ply:
                update(t, weights, codes[ply - 1], moves[ply - 1], -GAMMA * best, rate)
            if not count:
                break
            if uniforms[game, ply, 0] < epsilon:
                count = list_cells(threats or free, cells)
            scripted = scripts[game, ply]
            moves[ply] = scripted if scripted >= 0 else cells[int(uniforms[game, ply, 1] * count)]
