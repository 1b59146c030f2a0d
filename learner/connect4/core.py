"""What the compiled kernels share: bitboards, and patterns that are updated disc by disc.

The bitboards are those of `kernels.falling`, on this board. `mine` are the discs of the player to
move, and `both` are all discs.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from learner.connect4.patterns import (
    CELLS,
    COLUMNS,
    EMPTY,
    FILLINGS,
    ROWS,
    Patterns,
    Slots,
    Weights,
    with_disc,
)
from learner.kernels import core, falling
from learner.kernels.core import Function as Function
from learner.kernels.falling import Numbers as Numbers

GRID = falling.grid_of(ROWS, COLUMNS)
BOTTOM, BOARD = GRID.bottom, GRID.every_cell
STRIDE = ROWS + 1
COLUMN = (1 << ROWS) - 1

# If the player to move has a careful move with only two cells left, nobody wins.
DRAWN_PLY = CELLS - 2

Dice = NDArray[np.float32]

# Nothing here allocates, and no sum needs an exact order.
FAST = {"_nrt": False, "no_cfunc_wrapper": True, "fastmath": True}


def kernel(function: Function) -> Function:
    return core.kernel(function, **FAST)


def helper(function: Function) -> Function:
    return core.kernel(function, forceinline=True, **FAST)


class Tracker(NamedTuple):
    """The slots along one line of play. A disc changes a third of them, so only those are read."""

    slots: Slots  # [ply, pattern]
    values: Weights  # [column]: as `evaluate` left them
    counts: Slots  # [column, row]: how many patterns a disc there changes
    changed: NDArray[np.uint8]  # [column, row, n]: which
    steps: Slots  # [column, filling with the disc, n]: by how much, modulo 2³²


@cache
def _blank_tracker(patterns: Patterns) -> Tracker:
    shares = patterns.shares
    rows, steps = np.zeros(FILLINGS, np.intp), np.zeros_like(shares)
    for before in range(EMPTY, FILLINGS // 2):
        for after in with_disc(before, 0), with_disc(before, 1):
            rows[after] = before.bit_length() - 1
            steps[:, after] = shares[:, after] - shares[:, before]
    touched = np.stack([steps[:, rows == row].any(axis=1) for row in range(ROWS)], axis=1)
    counts = touched.sum(axis=2, dtype=np.uint32)
    changed = np.argsort(~touched, axis=2, kind="stable")[:, :, : counts.max()].astype(np.uint8)
    slots = np.tile(shares[:, EMPTY].sum(axis=0, dtype=np.uint32), (CELLS + 1, 1))
    steps = np.ascontiguousarray(np.take_along_axis(steps, changed[:, rows], axis=2))
    return Tracker(slots, np.zeros(COLUMNS, np.float32), counts, changed, steps)


def new_tracker(patterns: Patterns) -> Tracker:
    """One at the empty board. Threads may share its tables, but not what is written to."""
    blank = _blank_tracker(patterns)
    return blank._replace(slots=blank.slots.copy(), values=blank.values.copy())


@helper
def empty_board() -> tuple[int, int, int]:
    """`mine`, `both` and the ply. Plain zeros would have numba compile every helper twice."""
    zero = int(np.int64(0))
    return zero, zero, zero


@helper
def playable(both: int) -> int:
    return (both + BOTTOM) & BOARD


@helper
def in_column(cells: int, column: int) -> int:
    return cells & (COLUMN << STRIDE * column)


@helper
def drop(mine: int, both: int, column: int) -> tuple[int, int]:
    """`mine` and `both` after a move."""
    return mine ^ both, both | in_column(playable(both), column)


@helper
def count_bits(bits: int) -> int:
    return core.count_cells(bits)


@helper
def pick_column(cells: int, roll: float) -> int:
    """The column of one of these cells, chosen by a number from 0 to 1."""
    for _ in range(int(roll * count_bits(cells))):
        cells &= cells - 1
    return count_bits((cells & -cells) - 1) // STRIDE


@helper
def completions(discs: int, both: int) -> int:
    return falling.completions(GRID, discs, both)


@helper
def careful_moves(mine: int, both: int) -> int:
    return falling.careful_moves(GRID, mine, both)


@helper
def _landing(mine: int, both: int, ply: int, column: int) -> tuple[np.uint64, np.uint64]:
    """The row where a disc lands, and the column's filling with it. Unsigned indices are faster."""
    discs = both >> STRIDE * column & COLUMN
    noughts = (mine if ply & 1 else mine ^ both) >> STRIDE * column & COLUMN
    return np.uint64(count_bits(discs)), np.uint64(noughts + (discs + 1) * (2 + (ply & 1)))


@helper
def track(t: Tracker, mine: int, both: int, ply: int, column: int) -> None:
    """Fills in the slots after a move in `column`."""
    now, then = t.slots[ply], t.slots[ply + 1]
    for pattern in range(len(now)):
        then[pattern] = now[pattern]
    row, filling = _landing(mine, both, ply, column)
    changed, steps = t.changed[column, row], t.steps[column, filling]
    for n in range(t.counts[column, row]):
        then[changed[n]] += steps[n]


@helper
def _total(weights: Weights, slots: Slots, side: int) -> float:
    value = np.float32(0)
    for pattern in range(len(slots)):
        value += weights[np.uint32(slots[pattern] + side)]
    return float(value)


@helper
def evaluate(t: Tracker, weights: Weights, mine: int, both: int, ply: int, cells: int) -> int:
    """Puts `patterns.column_values` for these playable cells in `t.values`. Returns the best."""
    slots, own = t.slots[ply], weights[ply & 1 :]
    unchanged, best = np.float32(_total(weights, slots, ply & 1)), -1
    for column in range(COLUMNS):
        if in_column(cells, column):
            row, filling = _landing(mine, both, ply, column)
            changed, steps = t.changed[column, row], t.steps[column, filling]
            value = unchanged
            for n in range(t.counts[column, row]):
                slot = slots[changed[n]]
                value += own[np.uint32(slot + steps[n])] - own[slot]
            t.values[column] = value
            if best < 0 or value > t.values[best]:
                best = column
    return best


@helper
def clip(value: float) -> float:
    return min(1.0, max(-1.0, value))


@helper
def lms_step(t: Tracker, weights: Weights, ply: int, target: float, rate: float) -> None:
    """Moves the value of the move tracked at `ply` toward `target`, by this share of the error."""
    slots, side = t.slots[ply + 1], ply & 1
    step = np.float32(rate * (target - clip(_total(weights, slots, side))) / len(slots))
    for pattern in range(len(slots)):
        weights[np.uint32(slots[pattern] + side)] += step
