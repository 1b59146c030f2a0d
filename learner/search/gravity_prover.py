"""`Solver.can_win`, compiled, for four in a row where marks fall.

The order of moves follows Pascal Pons's tutorial, "Solving Connect 4".
"""

import numpy as np

from learner.compiler import helper, kernel
from learner.game.rules import Position, cells_of
from learner.ntuple.bitboards import Grid, Numbers, completions, grid_of, non_losing_moves
from learner.ntuple.square_kernels import count_cells

TABLE_SIZE = 1_048_573
# Verdicts for the player to move. The attacker succeeds by winning, the defender by not losing.
FAILS, SUCCEEDS, OPEN = 0, 1, 2


@helper
def _line_up(grid: Grid, mine: int, both: int, cells: int, moves: Numbers, pulls: Numbers) -> int:
    """Sorts the moves so that the last makes most threats, or is nearest the centre."""
    count = 0
    for turn in range(grid.columns):
        column = grid.columns - 1 - turn // 2 if turn % 2 else turn // 2
        move = cells & ((1 << grid.rows) - 1 << column * (grid.rows + 1))
        if move:
            pull, place = count_cells(completions(grid, mine | move, both | move)), count
            while place and pulls[place - 1] > pull:
                moves[place], pulls[place] = moves[place - 1], pulls[place - 1]
                place -= 1
            moves[place], pulls[place] = move, pull
            count += 1
    return count


@helper
def _key(mine: int, both: int, depth: int) -> int:
    """Never 0, which is an empty entry. An entry is a key, then a bit for its verdict."""
    return (mine + both + 1) << 1 | depth & 1


@kernel
def _search(
    grid: Grid, mine: int, both: int, budget: int, table: Numbers, moves: Numbers, left: Numbers
) -> tuple[int, int]:
    """The verdict, and the budget that is left. The attacker is to move, and cannot win at once.

    At each depth, the first `left[depth]` of `moves[depth]` are still to be tried.
    """
    depth, last_choice = 0, grid.rows * grid.columns - 2 - count_cells(both)
    pulls = moves[-1]
    while budget > 0:
        budget -= 1
        key, cells = _key(mine, both, depth), non_losing_moves(grid, mine, both)
        if not cells:
            verdict = FAILS
        elif depth >= last_choice:
            verdict = SUCCEEDS if depth % 2 else FAILS
        elif table[key % TABLE_SIZE] >> 1 == key:
            verdict = table[key % TABLE_SIZE] & 1
        else:
            verdict, left[depth] = OPEN, _line_up(grid, mine, both, cells, moves[depth], pulls)

        while verdict != OPEN:
            if depth == 0:
                return verdict, budget
            depth -= 1
            both ^= moves[depth, left[depth]]
            mine = both & ~mine
            verdict = SUCCEEDS if verdict == FAILS else OPEN if left[depth] else FAILS
            if verdict != OPEN:
                key = _key(mine, both, depth)
                table[key % TABLE_SIZE] = key << 1 | verdict

        left[depth] -= 1
        mine, both = mine ^ both, both | moves[depth, left[depth]]
        depth += 1
    return OPEN, 0


class GravityProver:
    """It remembers what it has proved, for positions of one board."""

    def __init__(self, rows: int, columns: int) -> None:
        self._grid = grid_of(rows, columns)
        self._table = np.zeros(TABLE_SIZE, np.int64)
        self._moves = np.zeros((rows * columns + 1, columns), np.int64)
        self._left = np.zeros(rows * columns, np.int64)

    def can_win(self, position: Position, budget: int) -> tuple[bool | None, int]:
        """None if `budget` positions were too few to tell; and the budget that is left."""
        if position.winning_cells():
            return True, budget
        mine, both = self._bits(position.mine), self._bits(position.mine | position.theirs)
        verdict, budget = _search(
            self._grid, mine, both, budget, self._table, self._moves, self._left
        )
        return None if verdict == OPEN else verdict == SUCCEEDS, budget

    def _bits(self, cells: int) -> int:
        rows, columns, *_ = self._grid
        places = (divmod(cell, columns) for cell in cells_of(cells))
        return sum(1 << column * (rows + 1) + rows - 1 - row for row, column in places)
