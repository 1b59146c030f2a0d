"""The compiled counterparts of `Position.options`, `SquareNetwork.values` and the LMS step.

A game is the array `moves` and the number `ply` of those made.
"""

import numpy as np
from numpy.typing import NDArray

from learner.compiler import correction, helper
from learner.lms import Indices, Vector
from learner.ntuple.square import Tuples


@helper
def marks(moves: Indices, ply: int, newest: int, oldest: int) -> int:
    """One player's marks that were made from `newest` to `oldest` plies ago."""
    mask = 0
    for age in range(newest, min(ply, oldest) + 1, 2):
        mask |= 1 << moves[ply - age]
    return mask


@helper
def completions(lines: NDArray[np.int64], mask: int) -> int:
    found = 0
    for index in range(len(lines)):
        missing = lines[index] & ~mask
        found |= missing if missing & (missing - 1) == 0 else 0
    return found


@helper
def survey(t: Tuples, moves: Indices, ply: int) -> tuple[int, int, int]:
    """The free cells, the mover's winning cells and the opponent's."""
    mine, theirs = marks(moves, ply, 2, t.memory - 2), marks(moves, ply, 1, t.memory - 2)
    free = (1 << len(t.places)) - 1 & ~(mine | theirs)
    for age in range(t.memory - 1, min(ply, t.memory) + 1):
        free &= ~(1 << moves[ply - age])
    return free, completions(t.lines, mine) & free, completions(t.lines, theirs) & free


@helper
def count_cells(mask: int) -> int:
    count = 0
    while mask:
        mask &= mask - 1
        count += 1
    return count


@helper
def list_cells(mask: int, cells: Indices) -> int:
    count = cell = 0
    while mask >> cell:
        cells[count] = cell
        count += mask >> cell & 1
        cell += 1
    return count


@helper
def encode(t: Tuples, moves: Indices, ply: int, codes: Indices) -> None:
    """Every tuple's code, lacking only the mark about to be made."""
    for n in range(len(codes)):
        codes[n] = t.offsets[n]
    for age in range(1, min(ply, t.memory - 1) + 1):
        digit, cell = t.digits[age], moves[ply - age]
        for n in range(len(codes)):
            codes[n] += digit * t.places[cell, n]


@helper
def slot(t: Tuples, codes: Indices, cell: int, n: int) -> np.uint32:
    # Unsigned indices spare numba the check for negative ones.
    return np.uint32(t.slots[np.uint32(codes[n] + t.places[np.uint32(cell), n])])


@helper
def value(t: Tuples, weights: Vector, codes: Indices, cell: int) -> float:
    total = 0.0
    for n in range(len(codes)):
        total += weights[slot(t, codes, cell, n)]
    return min(max(total, -1.0), 1.0)


@helper
def update(
    t: Tuples, weights: Vector, codes: Indices, cell: int, target: float, rate: float
) -> None:
    step = correction(target, value(t, weights, codes, cell), rate, len(codes))
    for n in range(len(codes)):
        weights[slot(t, codes, cell, n)] += step


@helper
def keep_best(
    t: Tuples, weights: Vector, codes: Indices, cells: Indices, count: int, margin: float,
    values: Vector,
) -> tuple[int, float]:  # fmt: skip
    """Keeps the cells valued within `margin` of the best. Returns how many, and the best value."""
    best = -1.0
    for index in range(count):
        values[index] = value(t, weights, codes, cells[index])
        best = max(best, values[index])
    kept = 0
    for index in range(count):
        cells[kept] = cells[index]
        kept += 1 if values[index] >= best - margin else 0
    return kept, best
