"""Connect Four's n-tuple network: a weight for each state of a *tuple* of cells.

A cell holds X or O, or is empty and playable, or is empty above that. Colours are absolute, and
each side has its own weights, because odd and even rows decide this game. Mirror images share
their weights.

A column's *stack* is a 1 followed by a bit for each disc from the top down, set for O: a number
below 128. A tuple's *slot* among the weights is the sum of one looked-up share for each column,
so states that gravity forbids take no room.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from learner.game.rules import Position, cells_of
from learner.lms import Vector
from learner.ntuple.network import Network

SCHEME = "connect4-1"

COLUMNS, ROWS = 7, 6
CELLS = COLUMNS * ROWS
STACKS, EMPTY = 2 ** (ROWS + 1), 1

Slots = NDArray[np.uint32]
# For each column that a tuple touches, its rows there, counted from the bottom.
Shape = tuple[tuple[int, range], ...]


class Tuples(NamedTuple):
    shares: Slots  # [column, stack, tuple]: add up to X's slot. O's is the next one.
    size: int


def _windows(width: int, height: int) -> list[Shape]:
    """The rectangles from the left edge to the middle. The rest are their mirror images."""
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
    """Numbers what these rows of a column look like, for each stack."""
    looks = []
    for stack in range(STACKS):
        from_the_bottom = f"{stack:b}"[:0:-1]
        column = f"{from_the_bottom}_".ljust(ROWS, ".")  # such as 011_..: the _ is playable
        looks.append(column[rows.start : rows.stop])
    return np.unique(looks, return_inverse=True)[1]


@cache
def tuples() -> Tuples:
    """The network's tables. Each shape makes two tuples: itself, and its mirror image."""
    shapes = _windows(4, 3) + _windows(3, 4) + _windows(7, 1) + _diagonals() + _column_pairs()
    shares = np.zeros((COLUMNS, STACKS, 2 * len(shapes)), np.uint32)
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
    return Tuples(shares, size)


def with_disc(stack: int, side: int) -> int:
    """The stack with one more disc, of X (0) or of O (1)."""
    return stack + ((1 + side) << (stack.bit_length() - 1))


def columns_of(cells: Iterable[int]) -> list[int]:
    return [cell % COLUMNS for cell in cells]


def active_slots(played: Sequence[int], columns: Iterable[int]) -> Slots:
    """The features that are 1 after a move in each of these columns, one move a row."""
    stacks = [EMPTY] * COLUMNS
    for ply, column in enumerate(played):
        stacks[column] = with_disc(stacks[column], ply % 2)
    side, columns = len(played) % 2, list(columns)
    now = tuples().shares[range(COLUMNS), stacks]
    then = tuples().shares[columns, [with_disc(stacks[column], side) for column in columns]]
    slots: Slots = now.sum(axis=0, dtype=np.uint32) - now[columns] + then + side
    return slots


def non_losing_cells(position: Position) -> int:
    """The moves after which the opponent cannot win at once."""
    empty = ~(position.mine | position.theirs)
    threats = position.rules.completions(position.theirs, empty)
    urgent = threats & position.free
    if urgent.bit_count() > 1:
        return 0
    under_threats = threats << COLUMNS
    return (urgent or position.free) & ~under_threats


class ConnectFourNetwork(Network):
    @property
    def size(self) -> int:
        return tuples().size

    def active(self, position: Position, cells: list[int]) -> Slots:
        return active_slots(columns_of(position.moves), columns_of(cells))

    def values(self, position: Position, cells: list[int]) -> Vector:
        """V after each move. Where the next move decides, self-play stops and the rules say."""
        position.require_board(self.rules)
        slots = self.active(position, cells)
        values: Vector = self.weights.take(slots).sum(axis=1, dtype=np.float64).clip(-1, 1)
        wins, non_losing = position.winning_cells(), non_losing_cells(position)
        for index, cell in enumerate(cells):
            if wins >> cell & 1:
                values[index] = 1
            elif not non_losing >> cell & 1:
                values[index] = -1
            elif len(position.moves) >= CELLS - 2:
                values[index] = 0
        return values

    def worth_valuing(self, position: Position) -> list[int]:
        cells = position.winning_cells() or non_losing_cells(position)
        return cells_of(cells) or position.options()
