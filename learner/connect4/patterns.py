"""Connect Four's n-tuple network: one weight for each way of filling a *pattern* of cells.

A cell holds X or O, or is empty and playable, or is empty above that. Colours are absolute, and
each side has its own weights, because odd and even rows decide this game. Mirror images share
their weights.

A column's *filling* is a 1 followed by a bit for each disc from the top down, set for O: a number
below 128. A pattern's *slot* among the weights is the sum of one looked-up share for each column,
so fillings that gravity forbids take no room.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

SCHEME, APPEAL_SCHEME = "connect4-1", "connect4-lines-1"

COLUMNS, ROWS = 7, 6
CELLS = COLUMNS * ROWS
FILLINGS, EMPTY = 2 ** (ROWS + 1), 1

Weights = NDArray[np.float32]
Slots = NDArray[np.uint32]
# For each column that a pattern touches, its rows there, counted from the bottom.
Shape = tuple[tuple[int, range], ...]


@dataclass(frozen=True, eq=False)
class Patterns:
    shares: Slots  # [column, filling, pattern]: add up to X's slot. O's is the next one.
    size: int


def _windows(width: int, height: int) -> list[Shape]:
    """Those from the left edge to the middle. The rest are their mirror images."""
    return [
        tuple((left + step, range(bottom, bottom + height)) for step in range(width))
        for left in range((COLUMNS - width) // 2 + 1)
        for bottom in range(ROWS - height + 1)
    ]


def _diagonals() -> list[Shape]:
    return [
        tuple((left + step, range(bottom + step, bottom + step + 1)) for step in range(4))
        for left in range(COLUMNS - 3)
        for bottom in range(ROWS - 3)
    ]


def _column_pairs() -> list[Shape]:
    return [
        ((left, range(ROWS)), (left + gap, range(ROWS)))
        for gap in (1, 2, 3)
        for left in range((COLUMNS - 1 - gap) // 2 + 1)
    ]


@cache
def _states(rows: range) -> NDArray[np.intp]:
    """Numbers what these rows of a column look like, for each filling."""
    looks = []
    for filling in range(FILLINGS):
        discs = f"{filling:b}"[:0:-1]
        looks.append(f"{discs}_".ljust(ROWS, ".")[rows.start : rows.stop])
    return np.unique(looks, return_inverse=True)[1]


def _patterns(shapes: Sequence[Shape]) -> Patterns:
    """Each shape makes two patterns: itself, and its mirror image."""
    shares = np.zeros((COLUMNS, FILLINGS, 2 * len(shapes)), np.uint32)
    size = 0
    for number, shape in enumerate(shapes):
        share, place = shares[:, :, 2 * number], 2
        share[0] = size
        for column, rows in shape:
            states = _states(rows)
            share[column] = share[column] + place * states
            place *= int(states.max()) + 1
        shares[:, :, 2 * number + 1] = share[::-1]
        size += place
    return Patterns(shares, size)


@cache
def safety_patterns() -> Patterns:
    windows = _windows(4, 3) + _windows(3, 4) + _windows(7, 1)
    return _patterns(windows + _diagonals() + _column_pairs())


@cache
def appeal_patterns() -> Patterns:
    """Only the lines of four, which is few enough to learn from a short rehearsal."""
    return _patterns(_windows(4, 1) + _windows(1, 4) + _diagonals())


def blank(patterns: Patterns) -> Weights:
    return np.zeros(patterns.size, np.float32)


def with_disc(filling: int, side: int) -> int:
    return filling + ((1 + side) << (filling.bit_length() - 1))


def columns_of(cells: Iterable[int]) -> list[int]:
    return [cell % COLUMNS for cell in cells]


def active_slots(patterns: Patterns, played: Sequence[int], columns: Iterable[int]) -> Slots:
    """The features that are 1 after a move in each of these columns, one move a row."""
    fillings = [EMPTY] * COLUMNS
    for ply, column in enumerate(played):
        fillings[column] = with_disc(fillings[column], ply % 2)
    side, columns = len(played) % 2, list(columns)
    now = patterns.shares[range(COLUMNS), fillings]
    then = patterns.shares[columns, [with_disc(fillings[column], side) for column in columns]]
    slots: Slots = now.sum(axis=0, dtype=np.uint32) - now[columns] + then + side
    return slots


def column_values(
    patterns: Patterns, weights: Weights, played: Sequence[int], columns: Iterable[int]
) -> NDArray[np.float64]:
    """w·x after each of these moves, for its player: about −1 if lost and 1 if won."""
    values: NDArray[np.float64] = weights.take(active_slots(patterns, played, columns)).sum(
        axis=1, dtype=np.float64
    )
    return values
