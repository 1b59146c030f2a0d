"""Connect Four's network in compiled code: bitboards, and slots that are updated disc by disc."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from learner.compiler import correction, helper
from learner.lms import Weights
from learner.ntuple import bitboards
from learner.ntuple.connect4 import CELLS, COLUMNS, EMPTY, ROWS, STACKS, Slots, tuples, with_disc
from learner.ntuple.square_kernels import count_cells, pick_cell

GRID = bitboards.grid_of(ROWS, COLUMNS)
BOTTOM, BOARD = GRID.bottom, GRID.every_cell
STRIDE = ROWS + 1
COLUMN = (1 << ROWS) - 1

# If the player to move has a non-losing move with only two cells left, nobody wins.
DRAWN_PLY = CELLS - 2

Uniforms = NDArray[np.float32]


class Accumulator(NamedTuple):
    """The slots along one line of play. A disc changes a third of them, so only those are read."""

    slots: Slots  # [ply, tuple]
    values: Weights  # [column]: as `evaluate` left them
    counts: Slots  # [column, row]: how many tuples a disc there changes
    changed: NDArray[np.uint8]  # [column, row, n]: which
    steps: Slots  # [column, stack with the disc, n]: by how much, modulo 2³²


@cache
def _blank_accumulator() -> Accumulator:
    shares = tuples().shares
    # For each stack: the row of its top disc, and what that disc added to each tuple's slot.
    rows, steps = np.zeros(STACKS, np.intp), np.zeros_like(shares)
    for before in range(EMPTY, STACKS // 2):
        for after in with_disc(before, 0), with_disc(before, 1):
            rows[after] = before.bit_length() - 1
            steps[:, after] = shares[:, after] - shares[:, before]
    # For each cell: the tuples that a disc there changes, sorted to the front.
    touched = np.stack([steps[:, rows == row].any(axis=1) for row in range(ROWS)], axis=1)
    counts = touched.sum(axis=2, dtype=np.uint32)
    changed = np.argsort(~touched, axis=2, kind="stable")[:, :, : counts.max()].astype(np.uint8)
    slots = np.tile(shares[:, EMPTY].sum(axis=0, dtype=np.uint32), (CELLS + 1, 1))
    steps = np.ascontiguousarray(np.take_along_axis(steps, changed[:, rows], axis=2))
    return Accumulator(slots, np.zeros(COLUMNS, np.float32), counts, changed, steps)


def new_accumulator() -> Accumulator:
    """One at the empty board. Threads may share its tables, but not what is written to."""
    blank = _blank_accumulator()
    return blank._replace(slots=blank.slots.copy(), values=blank.values.copy())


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
def pick_column(cells: int, roll: float) -> int:
    """The column of one of these cells, chosen by a number from 0 to 1."""
    return pick_cell(cells, roll) // STRIDE


@helper
def non_losing_moves(mine: int, both: int) -> int:
    return bitboards.non_losing_moves(GRID, mine, both)


@helper
def _landing(mine: int, both: int, ply: int, column: int) -> tuple[np.uint64, np.uint64]:
    """The row where a disc lands, and the column's stack with it. Unsigned indices are faster."""
    side, shift = ply % 2, STRIDE * column
    all_noughts = mine if side else mine ^ both
    discs, noughts = (both >> shift) & COLUMN, (all_noughts >> shift) & COLUMN
    landing = discs + 1
    stack = (landing << 1) | (landing * side) | noughts
    return np.uint64(count_cells(discs)), np.uint64(stack)


@helper
def accumulate(acc: Accumulator, mine: int, both: int, ply: int, column: int) -> None:
    """Fills in the slots after a move in `column`."""
    now, then = acc.slots[ply], acc.slots[ply + 1]
    for n in range(len(now)):
        then[n] = now[n]
    row, stack = _landing(mine, both, ply, column)
    changed, steps = acc.changed[column, row], acc.steps[column, stack]
    for n in range(acc.counts[column, row]):
        then[changed[n]] += steps[n]


@helper
def _total(weights: Weights, slots: Slots, side: int) -> float:
    value = np.float32(0)
    for n in range(len(slots)):
        value += weights[np.uint32(slots[n] + side)]
    return float(value)


@helper
def evaluate(acc: Accumulator, weights: Weights, mine: int, both: int, ply: int, cells: int) -> int:
    """Puts w·x for these playable cells in `acc.values`. Returns the best one's column."""
    side, slots = ply % 2, acc.slots[ply]
    own = weights[side:]  # O's weight follows X's
    before, best = np.float32(_total(weights, slots, side)), -1
    for column in range(COLUMNS):
        if in_column(cells, column):
            row, stack = _landing(mine, both, ply, column)
            changed, steps = acc.changed[column, row], acc.steps[column, stack]
            value = before
            for n in range(acc.counts[column, row]):
                slot = slots[changed[n]]
                value += own[np.uint32(slot + steps[n])] - own[slot]
            acc.values[column] = value
            if best < 0 or value > acc.values[best]:
                best = column
    return best


@helper
def clip(value: float) -> float:
    return min(1.0, max(-1.0, value))


@helper
def update(acc: Accumulator, weights: Weights, ply: int, target: float, rate: float) -> None:
    """Moves the value of the move at `ply` toward `target`, by this share of the error."""
    slots, side = acc.slots[ply + 1], ply % 2
    step = np.float32(correction(target, clip(_total(weights, slots, side)), rate, len(slots)))
    for n in range(len(slots)):
        weights[np.uint32(slots[n] + side)] += step
