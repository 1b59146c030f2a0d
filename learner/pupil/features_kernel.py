"""`Features.active`, compiled, for one board at a time. A test holds it to the plain version.

A set of cells is an integer with a bit for each, as in `Position`. Each family adds its features
to the `count` that are already in `found`, and returns the new count. `NOTHING` is written but not
counted, which is faster than an `if`.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from learner.compiler import helper, kernel
from learner.game.rules import LONGEST_GAME, Position, Rules, mask_of
from learner.lms import Indices, Vector, Weights
from learner.ntuple.square_kernels import count_cells
from learner.pupil.features import (
    FREE,
    MINE,
    NOTHING,
    PER_LINE,
    SEVERAL,
    SLOT_VALUE,
    SLOTS,
    THEIRS,
    features_for,
)

Integers = NDArray[np.int64]
# Counts up to `SEVERAL` for many cells at once: those counted at all, and those counted again.
Tally = tuple[int, int]
# The lines through each cell: my threats, my pairs, their threats and their pairs.
Tallies = tuple[Tally, Tally, Tally, Tally]


class Tables(NamedTuple):
    """The rules and their `Features`, in a form that compiled code can read."""

    rows: int
    columns: int
    gravity: bool
    memory: int
    longest_game: int
    most_features: int
    line_masks: Integers
    lines: Integers
    marks: Indices
    of_line: Indices
    of_crossing: Indices
    of_waiting_cell: Indices
    of_column: Indices
    of_board: Indices
    of_slot: Indices
    mark_numbers: Integers


class Board(NamedTuple):
    """A game so far: the first `ply` of `moves`. `mine` are the marks of the player to move."""

    moves: Indices
    ply: int
    mine: int
    theirs: int


@cache
def tables_for(rules: Rules) -> Tables:
    features = features_for(rules)
    return Tables(
        rows=rules.rows,
        columns=rules.columns,
        gravity=rules.gravity,
        memory=rules.memory,
        longest_game=LONGEST_GAME if rules.keep else rules.cells,
        most_features=PER_LINE * len(rules.lines) + 2 * rules.cells + rules.columns + 1,
        line_masks=np.array(rules.line_masks),
        lines=features.lines,
        marks=features.marks,
        of_line=features.of_line,
        of_crossing=features.of_crossing,
        of_waiting_cell=features.of_waiting_cell,
        of_column=features.of_column,
        of_board=features.of_board,
        of_slot=features.of_slot,
        mark_numbers=features.mark_numbers,
    )


def values_after(position: Position, weights: Weights, cells: list[int]) -> Vector:
    """w·x for the board after each of these moves."""
    tables = tables_for(position.rules)
    moves = np.array(position.moves, np.int32)
    board = Board(moves, len(moves), position.mine, position.theirs)
    ends = 0
    if position.rules.keep:
        ends = mask_of(cell for cell in cells if position.play(cell).outcome)
    return _values_after(tables, weights, board, np.array(cells), ends)


@kernel
def _values_after(
    tables: Tables, weights: Weights, board: Board, cells: Integers, ends: int
) -> Vector:
    found, values = np.empty(tables.most_features, np.int32), np.empty(len(cells))
    for n, cell in enumerate(cells):
        values[n] = total(weights, found, active_after(tables, board, cell, ends, found))
    return values


@helper
def total(weights: Weights, found: Indices, count: int) -> float:
    """w·x. An unsigned index is faster, since it cannot count from the end."""
    value = 0.0
    for n in range(count):
        value += weights[np.uint32(found[n])]
    return value


@helper
def active_after(tables: Tables, board: Board, cell: int, ends: int, found: Indices) -> int:
    """Writes the features of the board after a move in `found`, and returns how many there are.

    `ends` are the moves that end the game, after which no mark is about to vanish.
    """
    mine, theirs = (board.mine & ~leaving(tables, board, 0)) | (1 << cell), board.theirs
    free, turn = playable(tables, mine | theirs), (board.ply + 1) % 2
    if not _has(ends, cell):
        theirs &= ~leaving(tables, board, 1)
        mine &= ~leaving(tables, board, 2)
    empty = ~(mine | theirs)

    count, tallies = _of_lines(tables, mine, theirs, free, turn, found)
    count = _of_crossings(tables, tallies, empty, free, found, count)
    if tables.gravity:
        count = _in_columns(tables, tallies, empty, turn, found, count)
    if len(tables.of_slot):
        count = _of_slot(tables, board, cell, found, count)
    return count


@helper
def playable(tables: Tables, taken: int) -> int:
    """As `Rules.playable`."""
    cells = tables.rows * tables.columns
    if tables.gravity:
        floor = ((1 << tables.columns) - 1) << cells
        return ((taken | floor) >> tables.columns) & ~taken
    return ((1 << cells) - 1) & ~taken


@helper
def leaving(tables: Tables, board: Board, plies_ahead: int) -> int:
    """As `Position.leaving`."""
    index = board.ply + plies_ahead - tables.memory
    return 1 << int(board.moves[index]) if index >= 0 else 0


@helper
def _of_lines(
    tables: Tables, mine: int, theirs: int, free: int, turn: int, found: Indices
) -> tuple[int, Tallies]:
    count, full = 0, tables.lines.shape[1]
    my_threats = my_pairs = their_threats = their_pairs = (0, 0)
    for number in range(len(tables.lines)):
        line = tables.line_masks[number]
        if bool(line & mine) == bool(line & theirs):
            continue
        state = 0
        for place in range(full):
            cell = tables.lines[number, place]
            kind = MINE * _has(mine, cell) + THEIRS * _has(theirs, cell) + FREE * _has(free, cell)
            state += kind << (2 * place)  # a digit in base 4
        for n in range(PER_LINE):
            found[count] = tables.of_line[number, turn, state, n]
            count += found[count] != NOTHING
        marks = tables.marks[state]
        my_threats = _add(my_threats, line if marks == full - 1 else 0)
        my_pairs = _add(my_pairs, line if marks == full - 2 else 0)
        their_threats = _add(their_threats, line if marks == 1 - full else 0)
        their_pairs = _add(their_pairs, line if marks == 2 - full else 0)
    return count, (my_threats, my_pairs, their_threats, their_pairs)


@helper
def _of_crossings(
    tables: Tables, tallies: Tallies, empty: int, free: int, found: Indices, count: int
) -> int:
    my_threat_cells, _ = tallies[0]
    to_block = min(count_cells(my_threat_cells & free), SEVERAL)
    cells = 0
    for counted, _ in tallies:
        cells |= counted & empty
    while cells:
        cell = lowest_cell(cells)
        cells ^= 1 << cell
        my_threats, my_pairs, their_threats, their_pairs = _lines_through(tallies, cell)
        blocks = to_block if their_pairs == SEVERAL else 0
        found[count] = tables.of_crossing[
            my_threats, my_pairs, their_threats, their_pairs, _has(free, cell), blocks
        ]
        count += 1
    return count


@helper
def _in_columns(
    tables: Tables, tallies: Tallies, empty: int, turn: int, found: Indices, count: int
) -> int:
    lowest_kinds = (0, 0)
    for column in range(tables.columns):
        height = below = lowest = lowest_row = second = touching = 0
        for row in range(tables.rows):
            cell = (tables.rows - 1 - row) * tables.columns + column
            if not _has(empty, cell):
                continue
            my_threats, my_pairs, their_threats, their_pairs = _lines_through(tallies, cell)
            owner, even = (my_threats > 0) + 2 * (their_threats > 0), row % 2
            found[count] = tables.of_waiting_cell[
                owner, my_pairs, their_pairs, even, min(height, 3), below, turn
            ]
            count += found[count] != NOTHING
            height += 1
            below |= owner
            if owner and not lowest:
                lowest, lowest_row = owner + 3 * even, row
            elif owner and not second:
                second, touching = owner + 3 * even, int(row == lowest_row + 1)
        if lowest:
            found[count] = tables.of_column[lowest, second, touching, turn]
            count += 1
            lowest_kinds = _add(lowest_kinds, 1 << lowest)
    in_odd_rows = _count(lowest_kinds, 1), _count(lowest_kinds, 2), _count(lowest_kinds, 3)
    in_even_rows = _count(lowest_kinds, 4), _count(lowest_kinds, 5), _count(lowest_kinds, 6)
    found[count] = tables.of_board[in_odd_rows][in_even_rows][turn]
    return count + 1


@helper
def _of_slot(tables: Tables, board: Board, cell: int, found: Indices, count: int) -> int:
    lowest = 0
    for symmetry in range(tables.mark_numbers.shape[2]):
        number = tables.mark_numbers[0, cell, symmetry]
        for age in range(1, min(board.ply + 1, tables.memory)):
            number += tables.mark_numbers[age, board.moves[board.ply - age], symmetry]
        lowest = min(lowest, number) if symmetry else number
    for n in range(SLOT_VALUE):
        found[count + n] = tables.of_slot[lowest % SLOTS]
    return count + SLOT_VALUE


@helper
def _lines_through(tallies: Tallies, cell: int) -> tuple[int, int, int, int]:
    first, second, third, fourth = tallies
    return _count(first, cell), _count(second, cell), _count(third, cell), _count(fourth, cell)


@helper
def _add(tally: Tally, cells: int) -> Tally:
    once, again = tally
    return once | cells, again | (once & cells)


@helper
def _count(tally: Tally, cell: int) -> int:
    once, again = tally
    return _has(once, cell) + _has(again, cell)


@helper
def _has(cells: int, cell: int) -> int:
    return cells >> cell & 1


@helper
def lowest_cell(cells: int) -> int:
    return count_cells((cells & -cells) - 1)
