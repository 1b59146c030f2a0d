"""The compiled counterparts of `Position.options`, `SquareNetwork.values` and the LMS step.

A game is the array `moves` and the number `ply` of those made. A set of cells has a bit for each.
"""

import numpy as np
from numpy.typing import NDArray

from learner.compiler import correction, helper
from learner.game import rules
from learner.lms import Indices, Vector
from learner.ntuple.square import Tuples

count_cells = helper(rules.count_cells)


@helper
def lowest_cell(cells: int) -> int:
    return count_cells((cells & -cells) - 1)


@helper
def nth_cell(cells: int, n: int) -> int:
    """Counts from 0, at the lowest of these cells."""
    for _ in range(n):
        cells &= cells - 1
    return lowest_cell(cells)


@helper
def pick_cell(cells: int, roll: float) -> int:
    """One of these cells, chosen by a number from 0 to 1."""
    return nth_cell(cells, int(roll * count_cells(cells)))


@helper
def marks(moves: Indices, ply: int, newest: int, oldest: int) -> int:
    """One player's marks that were made from `newest` to `oldest` plies ago."""
    mask = 0
    for age in range(newest, min(ply, oldest) + 1, 2):
        mask |= 1 << moves[ply - age]
    return mask


@helper
def completions(lines: NDArray[np.int64], mask: int) -> int:
    """The cells, free or not, that are all that some line lacks."""
    found = 0
    for index in range(len(lines)):
        missing = lines[index] & ~mask
        found |= missing if missing & (missing - 1) == 0 else 0
    return found


@helper
def survey(tuples: Tuples, moves: Indices, ply: int) -> tuple[int, int, int]:
    """The free cells, the mover's winning cells and the opponent's."""
    # Each player's oldest mark takes up its cell, but vanishes before it could be part of a line.
    lasting = tuples.memory - 2
    mine, theirs = marks(moves, ply, 2, lasting), marks(moves, ply, 1, lasting)
    free = ((1 << len(tuples.places)) - 1) & ~(mine | theirs)
    for age in range(lasting + 1, min(ply, tuples.memory) + 1):
        free &= ~(1 << moves[ply - age])
    return free, completions(tuples.lines, mine) & free, completions(tuples.lines, theirs) & free


@helper
def encode(tuples: Tuples, moves: Indices, ply: int, codes: Indices) -> None:
    """Fills in every tuple's code, lacking only the mark about to be made."""
    for n in range(len(codes)):
        codes[n] = tuples.offsets[n]
    for age in range(1, min(ply, tuples.memory - 1) + 1):
        digit, cell = tuples.digits[age], moves[ply - age]
        for n in range(len(codes)):
            codes[n] += digit * tuples.places[cell, n]


@helper
def slot(tuples: Tuples, codes: Indices, cell: int, n: int) -> np.uint32:
    """The weight that tuple `n` uses after a move on `cell`."""
    # Unsigned indices spare numba the check for negative ones.
    return np.uint32(tuples.slots[np.uint32(codes[n] + tuples.places[np.uint32(cell), n])])


@helper
def value(tuples: Tuples, weights: Vector, codes: Indices, cell: int) -> float:
    """V after a move on `cell`."""
    total = 0.0
    for n in range(len(codes)):
        total += weights[slot(tuples, codes, cell, n)]
    return min(max(total, -1.0), 1.0)


@helper
def update(
    tuples: Tuples, weights: Vector, codes: Indices, cell: int, target: float, rate: float
) -> None:
    """Moves V after a move on `cell` toward `target`, by this share of the error."""
    step = correction(target, value(tuples, weights, codes, cell), rate, len(codes))
    for n in range(len(codes)):
        weights[slot(tuples, codes, cell, n)] += step


@helper
def near_best(
    tuples: Tuples, weights: Vector, codes: Indices, cells: int, margin: float, values: Vector
) -> tuple[int, float]:
    """The cells valued within `margin` of the best, and the best value. It overwrites `values`."""
    best, unvalued = -1.0, cells
    while unvalued:
        cell = lowest_cell(unvalued)
        values[cell] = value(tuples, weights, codes, cell)
        best = max(best, values[cell])
        unvalued ^= 1 << cell
    good_enough = 0
    for cell in range(len(values)):
        good_enough |= int(values[cell] >= best - margin) << cell
    return cells & good_enough, best
