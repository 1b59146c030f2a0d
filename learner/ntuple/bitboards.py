"""Bitboards for four in a row where marks fall, as in Pascal Pons's tutorial, "Solving Connect 4".

A set of cells has a bit for each cell of a column, from the bottom up, and then one that stays
clear, so that no line wraps round. `mine` are the marks of the player to move, and `both` are all.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from learner.compiler import helper

Numbers = NDArray[np.int64]


class Grid(NamedTuple):
    """A board's size, and two sets of its cells."""

    rows: int
    columns: int
    bottom: int
    every_cell: int


def grid_of(rows: int, columns: int) -> Grid:
    bottom = sum(1 << column * (rows + 1) for column in range(columns))
    return Grid(rows, columns, bottom, bottom * ((1 << rows) - 1))


@helper
def completions(grid: Grid, marks: int, both: int) -> int:
    """The empty cells that would complete a line, whether or not a mark can land there yet."""
    found = (marks << 1) & (marks << 2) & (marks << 3)  # on top of three in a column
    for step in range(grid.rows, grid.rows + 3):  # along one diagonal, a row, and the other
        two_before = (marks << step) & (marks << 2 * step)
        two_after = (marks >> step) & (marks >> 2 * step)
        found |= two_before & ((marks << 3 * step) | (marks >> step))
        found |= two_after & ((marks >> 3 * step) | (marks << step))
    return found & grid.every_cell & ~both


@helper
def non_losing_moves(grid: Grid, mine: int, both: int) -> int:
    """The moves after which the opponent cannot win at once."""
    free = (both + grid.bottom) & grid.every_cell
    threats = completions(grid, mine ^ both, both)
    urgent = free & threats
    if urgent & (urgent - 1):  # more than one
        return 0
    under_threats = threats >> 1
    return (urgent or free) & ~under_threats
