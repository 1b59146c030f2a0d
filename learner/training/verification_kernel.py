"""The exhaustive search for counterexamples: lines of play that beat a set of weights."""

import numpy as np
from numpy.typing import NDArray

from learner.compiler import helper, kernel
from learner.lms import Indices, Vector
from learner.ntuple.square import Tuples
from learner.ntuple.square_kernels import encode, keep_best, list_cells, marks, survey


@helper
def _first_visit(places: Indices, moves: Indices, ply: int, seen: NDArray[np.uint8]) -> bool:
    """Ticks the position off. `places` gives each cell's power of 3 in each symmetry."""
    key = 1 << 62
    for image in range(len(places)):
        code = 0
        for index in range(ply):
            code += (1 + index % 2) * places[image, moves[index]]
        key = min(key, code)
    fresh = seen[key >> 3] >> (key & 7) & 1 == 0
    seen[key >> 3] |= 1 << (key & 7)
    return bool(fresh)


@helper
def _has_open_line(t: Tuples, blocked: int) -> bool:
    found = False
    for index in range(len(t.lines)):
        found |= t.lines[index] & blocked == 0
    return found


@kernel
def find_losses(
    t: Tuples, weights: Vector, places: Indices, margin: float, side: int, lines: Indices
) -> int:
    """Counts the lost positions that `side` (0 is X) can reach by near-greedy moves.

    The ways to the first of them go into the rows of `lines`.
    """
    size = len(t.places)
    seen = np.zeros(3**size // 8 + 1, np.uint8)
    moves, untried = np.zeros(size + 1, np.int32), np.zeros(size + 1, np.int32)
    cells = np.zeros((size + 1, size), np.int32)
    codes, values = np.zeros(len(t.offsets), np.int32), np.zeros(size)
    found = ply = 0
    while ply >= 0:
        untried[ply] = 0
        our_turn = ply % 2 == side
        ours = marks(moves, ply, 2 if our_turn else 1, ply)
        if _has_open_line(t, ours) and _first_visit(places, moves, ply, seen):
            free, wins, threats = survey(t, moves, ply)
            if wins and not our_turn:
                for index in range(ply if found < len(lines) else 0):
                    lines[found, index] = moves[index]
                found += 1
            elif not wins:
                # An adversary who leaves a threat open loses at once, so only blocks matter.
                count = list_cells(threats or free, cells[ply])
                if our_turn and count > 1:
                    encode(t, moves, ply, codes)
                    count, _ = keep_best(t, weights, codes, cells[ply], count, margin, values)
                untried[ply] = count
        while ply >= 0 and untried[ply] == 0:
            ply -= 1
        if ply >= 0:
            untried[ply] -= 1
            moves[ply] = cells[ply, untried[ply]]
            ply += 1
    return found
