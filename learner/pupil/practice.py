"""Studying a game, and practising from its boards. Both are Q(λ), by LMS.

The pupil goes through a game, and then takes a step for each board b in it, the last first:

    Vtrain(b) = 1 or 0                                       if b wins or draws
              = −1                                           if a reply wins
              = −γ · ((1 − λ) · V(best reply) + λ · Vtrain(the next board))
    wi ← wi + η · (Vtrain(b) − V(b)) · xi / |x|²

λ is 0 where the reply that was played is worse than the best, by its own values. So people choose
the boards that it studies, but their mistakes never get into a target.

A game is given as a *script*, with a cell, `RANDOM` or `BEST` for each move.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from learner.game.rules import LONGEST_GAME, Rules
from learner.lms import Indices, Vector

RANDOM, BEST = -2, -1
# The discount. It makes a quick win better than a slow one, and a slow loss better than a quick.
GAMMA = 0.99
LAMBDA = 0.6
# A reply whose value is this close to the best counts as the best.
NEARLY_BEST = 0.02
# ε, the share of random moves, is this many over the number of cells.
RANDOM_MOVES = 3
# The share of practice that starts from the newest game, and not from any that it remembers.
FROM_NEWEST = 0.3


class Scripts(NamedTuple):
    """Games to play and learn from, one to a row."""

    moves: Indices
    # The moves before these plies only set up the board.
    starts: Indices
    # A number from 0 to 1 for each move, which picks it if it is `RANDOM`.
    rolls: Vector


def write_scripts(rules: Rules, games: Sequence[bytes], count: int, rng: Generator) -> Scripts:
    """The newest of people's `games` as it was played, and then `count` games of practice.

    Each of those starts from a board of theirs, with a random move, and goes on ε-greedily.
    """
    shape = 1 + count, LONGEST_GAME
    explores = rng.random(shape) < RANDOM_MOVES / rules.cells
    moves = np.where(explores, RANDOM, BEST).astype(np.int32)
    starts = np.zeros(1 + count, np.int32)

    newest = games[-1]
    moves[0, : len(newest)] = list(newest)
    for row in range(1, 1 + count):
        game = newest if rng.random() < FROM_NEWEST else games[int(rng.random() * len(games))]
        start = starts[row] = starting_ply(game, rng)
        moves[row, : start + 1] = [*game[:start], RANDOM]
    return Scripts(moves, starts, rng.random(shape))


def starting_ply(game: bytes, rng: Generator) -> int:
    return int(rng.random() * len(game))
