"""What the compiled kernels share: bitboards, and patterns that are updated disc by disc.

A bitboard has seven bits for each column, from the bottom up; the seventh stays clear, so that no
line wraps round. `mine` are the discs of the player to move, and `both` are all discs.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from numba import njit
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

STRIDE = ROWS + 1
COLUMN = (1 << ROWS) - 1
BOTTOM = sum(1 << STRIDE * column for column in range(COLUMNS))
BOARD = BOTTOM * COLUMN

# If the player to move has a careful move with only two cells left, nobody wins.
DRAWN_PLY = CELLS - 2

Function = TypeVar("Function", bound=Callable[..., object])
Numbers = NDArray[np.int64]
Dice = NDArray[np.float32]


def _compiled(function: Function, **options: Any) -> Function:
    # Nothing here allocates, so numba's reference counting, which is slow, can be left out.
    options.update(_nrt=False, no_cfunc_wrapper=True)
    return cast(Function, njit(error_model="numpy", fastmath=True, **options)(function))


def kernel(function: Function) -> Function:
    """For a loop that Python calls. Its code is kept on disk."""
    return _compiled(function, cache=True, nogil=True)


def helper(function: Function) -> Function:
    return _compiled(function, forceinline=True)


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
    count = 0
    while bits:
        bits &= bits - 1
        count += 1
    return count


@helper
def pick_column(cells: int, roll: float) -> int:
    """The column of one of these cells, chosen by a number from 0 to 1."""
    for _ in range(int(roll * count_bits(cells))):
        cells &= cells - 1
    return count_bits((cells & -cells) - 1) // STRIDE


@helper
def _completions_along(discs: int, step: int) -> int:
    before = discs << step & discs << 2 * step
    after = discs >> step & discs >> 2 * step
    return before & (discs << 3 * step | discs >> step) | after & (
        discs >> 3 * step | discs << step
    )


@helper
def completions(discs: int, both: int) -> int:
    """The empty cells, playable or not, that would give these discs four in a row."""
    found = discs << 1 & discs << 2 & discs << 3
    for step in range(STRIDE - 1, STRIDE + 2):
        found |= _completions_along(discs, step)
    return found & (BOARD ^ both)


@helper
def careful_moves(mine: int, both: int) -> int:
    """The playable cells after which the opponent cannot win at once."""
    cells, threats = playable(both), completions(mine ^ both, both)
    urgent = cells & threats
    if urgent:
        cells = 0 if urgent & (urgent - 1) else urgent
    return cells & ~(threats >> 1)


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
