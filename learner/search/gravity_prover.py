"""`Solver.can_win`, compiled, for four in a row where marks fall.

The order of moves follows Pascal Pons's tutorial, "Solving Connect 4". The *attacker* is the
player whose win is in question, and moves at the even depths.
"""

from typing import NamedTuple

import numpy as np

from learner.compiler import helper, kernel
from learner.game.rules import Position, cells_of
from learner.ntuple.bitboards import Grid, Numbers, completions, grid_of, non_losing_moves
from learner.ntuple.square_kernels import count_cells

TABLE_SIZE = 1_048_573
# Verdicts for the player to move. The attacker succeeds by winning, the defender by not losing.
FAILS, SUCCEEDS, OPEN = 0, 1, 2
LOSS, DRAW, WIN = -1, 0, 1


class Memory(NamedTuple):
    """A search's arrays. An entry of `table` is a position's key, and then a bit for its verdict.

    At each depth, the first `untried[depth]` of `moves[depth]` are still to be tried.
    """

    table: Numbers
    moves: Numbers
    untried: Numbers
    threats_made: Numbers


@helper
def _column(grid: Grid, column: int) -> int:
    return ((1 << grid.rows) - 1) << column * (grid.rows + 1)


@helper
def _has_four(grid: Grid, marks: int) -> bool:
    found = 0
    for step in (1, grid.rows, grid.rows + 1, grid.rows + 2):
        pairs = marks & marks >> step
        found |= pairs & pairs >> 2 * step
    return found != 0


@helper
def _above(grid: Grid, cells: int) -> int:
    """In each column, all that is above the lowest of `cells`."""
    stops = cells | grid.bottom << grid.rows
    # Taking 1 from a column flips its lowest set bit, and all those under it.
    return grid.every_cell & ~(stops ^ (stops - grid.bottom))


@helper
def _most_to_hope_for(grid: Grid, mine: int, both: int) -> int:
    """The best result left to the player to move, if the opponent only follows them up.

    To follow up is to play on top of each move, which takes every other cell of each column.
    Cells that are playable now, and left over, are answered by each other.
    """
    theirs = mine ^ both
    empty = grid.every_cell & ~both
    later = empty & ~(both + grid.bottom)
    threats = completions(grid, theirs, both) & later
    # The top row, and every second row under it.
    upper = grid.bottom * ((2 << grid.rows) // 3)

    if count_cells(empty) % 2 == 0:
        taken = later & upper
        left = empty & ~taken & ~_above(grid, threats & taken)
        if _has_four(grid, mine | left):
            return WIN
        return LOSS if _has_four(grid, theirs | taken) else DRAW

    # One cell is odd. It can be the top of a column where the opponent's threat ends the game.
    for number in range(grid.columns):
        column = _column(grid, number)
        if threats & column & ~upper:
            taken = later & (upper ^ column)
            left = empty & ~taken & ~_above(grid, threats & taken)
            if not _has_four(grid, mine | left):
                return LOSS
    return WIN


@helper
def _key(mine: int, both: int, depth: int) -> int:
    """Never 0, which is an empty entry."""
    return (mine + both + 1) << 1 | depth & 1


@helper
def _enter(grid: Grid, mine: int, both: int, depth: int, memory: Memory) -> int:
    """The verdict, if it needs no search. If not, lines up the moves with the likeliest last."""
    is_attacker = depth % 2 == 0
    cells = non_losing_moves(grid, mine, both)
    if not cells:
        return FAILS
    if count_cells(grid.every_cell & ~both) <= 2:
        return FAILS if is_attacker else SUCCEEDS
    key = _key(mine, both, depth)
    entry = int(memory.table[key % TABLE_SIZE])
    if entry >> 1 == key:
        return entry & 1

    moves, threats_made = memory.moves, memory.threats_made
    count = 0
    for turn in range(grid.columns):
        # From the edges inward, so that the centre wins a tie.
        number = grid.columns - 1 - turn // 2 if turn % 2 else turn // 2
        move = cells & _column(grid, number)
        if not move:
            continue
        if _most_to_hope_for(grid, mine ^ both, both | move) <= (LOSS if is_attacker else DRAW):
            return SUCCEEDS
        threats = count_cells(completions(grid, mine | move, both | move))
        place = count
        while place and threats_made[place - 1] > threats:
            moves[depth, place] = moves[depth, place - 1]
            threats_made[place] = threats_made[place - 1]
            place -= 1
        moves[depth, place] = move
        threats_made[place] = threats
        count += 1
    memory.untried[depth] = count
    return OPEN


@kernel
def _search(grid: Grid, mine: int, both: int, budget: int, memory: Memory) -> tuple[int, int]:
    """The verdict, and the budget that is left. The attacker is to move, and cannot win at once.

    It is depth-first, with its own stack, since numba cannot cache a recursive function.
    """
    table, moves, untried, _ = memory
    depth = 0
    while budget > 0:
        budget -= 1
        verdict = _enter(grid, mine, both, depth, memory)

        # Take moves back, until a player has another to try.
        while verdict != OPEN:
            if depth == 0:
                return verdict, budget
            depth -= 1
            both ^= moves[depth, untried[depth]]
            mine = both & ~mine
            if verdict == SUCCEEDS and untried[depth]:
                break
            verdict = FAILS if verdict == SUCCEEDS else SUCCEEDS
            key = _key(mine, both, depth)
            table[key % TABLE_SIZE] = key << 1 | verdict

        untried[depth] -= 1
        mine ^= both
        both |= moves[depth, untried[depth]]
        depth += 1
    return OPEN, 0


class GravityProver:
    """Proves wins on one board, and remembers what it has proved."""

    def __init__(self, rows: int, columns: int) -> None:
        self._grid = grid_of(rows, columns)
        self._memory = Memory(
            table=np.zeros(TABLE_SIZE, np.int64),
            moves=np.zeros((rows * columns, columns), np.int64),
            untried=np.zeros(rows * columns, np.int64),
            threats_made=np.zeros(columns, np.int64),
        )

    def prove(self, position: Position, budget: int) -> tuple[bool | None, int]:
        """Whether the player to move wins, or None if `budget` ran out; and what is left of it."""
        if position.winning_cells():
            return True, budget
        mine, both = self._bits(position.mine), self._bits(position.mine | position.theirs)
        verdict, budget = _search(self._grid, mine, both, budget, self._memory)
        if verdict == OPEN:
            return None, budget
        return verdict == SUCCEEDS, budget

    def _bits(self, cells: int) -> int:
        rows, columns = self._grid.rows, self._grid.columns
        bits = 0
        for cell in cells_of(cells):
            row, column = divmod(cell, columns)
            bits |= 1 << (column * (rows + 1) + rows - 1 - row)
        return bits
