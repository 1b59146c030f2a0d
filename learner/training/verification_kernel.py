"""The exhaustive search for counterexamples: lines of play that beat a set of weights."""

import numpy as np
from numpy.typing import NDArray

from learner.compiler import helper, kernel
from learner.lms import Indices, Vector
from learner.ntuple.square import Tuples
from learner.ntuple.square_kernels import count_cells, encode, marks, near_best, nth_cell, survey


@helper
def _first_visit(places: Indices, moves: Indices, ply: int, seen: NDArray[np.uint8]) -> bool:
    """Ticks the position off. `places` gives each cell's power of 3 in each symmetry."""
    key = 1 << 62
    for image in range(len(places)):
        code = 0
        for index in range(ply):
            code += (1 + index % 2) * places[image, moves[index]]
        key = min(key, code)
    byte, bit = key >> 3, 1 << (key & 7)
    is_new = not seen[byte] & bit
    seen[byte] |= bit
    return is_new


@helper
def _has_open_line(tuples: Tuples, blocked: int) -> bool:
    found = False
    for index in range(len(tuples.lines)):
        found |= tuples.lines[index] & blocked == 0
    return found


@kernel
def find_losses(
    tuples: Tuples, weights: Vector, places: Indices, margin: float, side: int, lines: Indices
) -> int:
    """Counts the lost positions that `side` (0 is X) can reach by near-greedy moves.

    The ways to the first of them go into the rows of `lines`. It is depth-first, with its own
    stack, since numba cannot cache a recursive function.
    """
    size = len(tuples.places)
    seen = np.zeros(3**size // 8 + 1, np.uint8)
    moves, untried = np.zeros(size + 1, np.int32), np.zeros(size + 1, np.int64)
    codes, values = np.zeros_like(tuples.offsets), np.zeros(size)
    found = ply = 0
    while ply >= 0:
        untried[ply] = 0
        our_turn = ply % 2 == side
        ours = marks(moves, ply, 2 if our_turn else 1, ply)
        if _has_open_line(tuples, ours) and _first_visit(places, moves, ply, seen):
            free, wins, threats = survey(tuples, moves, ply)
            if not wins:
                # An adversary who leaves a threat open loses at once, so only blocks matter.
                cells = threats or free
                if our_turn and count_cells(cells) > 1:
                    encode(tuples, moves, ply, codes)
                    cells, _ = near_best(tuples, weights, codes, cells, margin, values)
                untried[ply] = cells
            elif not our_turn:
                if found < len(lines):
                    for index in range(ply):
                        lines[found, index] = moves[index]
                found += 1

        # Back up to the latest ply that has a move left, and make it.
        while ply >= 0 and not untried[ply]:
            ply -= 1
        if ply >= 0:
            moves[ply] = nth_cell(untried[ply], count_cells(untried[ply]) - 1)
            untried[ply] ^= 1 << moves[ply]
            ply += 1
    return found
