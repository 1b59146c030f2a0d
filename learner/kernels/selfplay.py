"""Self-play, which learns what is safe: Q-learning of afterstates, in negamax form."""

import numpy as np

from learner.kernels.core import encode, keep_best, kernel, list_cells, lms_step, survey
from learner.lms import Indices, Vector
from learner.patterns import Patterns

# Makes a quick win better than a slow one, and a slow loss better than a quick one.
DISCOUNT = 0.97


@kernel
def self_play(
    p: Patterns, weights: Vector, scripts: Indices, dice: Vector, rate: float, explore: float,
    margin: float,
) -> None:  # fmt: skip
    """Plays a game for each row of `scripts`, following it up to its first −1.

    Every board is moved toward the value of the best reply, negated and discounted. `dice` has
    two random numbers for each move of each game.
    """
    longest = scripts.shape[1]
    moves = np.zeros(longest, np.int32)
    codes = np.zeros((longest, len(p.offsets)), np.int32)
    cells, values = np.zeros(len(p.places), np.int32), np.zeros(len(p.places))
    for game in range(len(scripts)):
        for ply in range(longest):
            free, wins, threats = survey(p, moves, ply)
            best, count = 1.0 if wins else 0.0, 0
            if free and not wins:
                encode(p, moves, ply, codes[ply])
                count = list_cells(threats or free, cells)
                count, best = keep_best(p, weights, codes[ply], cells, count, margin, values)
            if ply:
                lms_step(p, weights, codes[ply - 1], moves[ply - 1], -DISCOUNT * best, rate)
            if not count:
                break
            if dice[game, ply, 0] < explore:
                count = list_cells(threats or free, cells)
            scripted = scripts[game, ply]
            moves[ply] = scripted if scripted >= 0 else cells[int(dice[game, ply, 1] * count)]
