"""The rules: boards, immutable positions, moves and outcomes.

Cells are numbered row by row from 0, at the top left. A set of cells is an integer with one bit
for each. A move is a cell. People and files name it by its *number*, which is the cell too, or
its column where marks fall.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from enum import StrEnum
from functools import cache, cached_property
from numbers import Real
from typing import NamedTuple, Self

import numpy as np

SMALLEST, LARGEST = 3, 9
REPETITIONS = 3
LONGEST_GAME = 100

# The moves of a game, or of its beginning.
Line = tuple[int, ...]


class IllegalMoveError(ValueError):
    """The rules do not allow this move."""


class Side(StrEnum):
    X = "x"
    O = "o"  # noqa: E741

    @property
    def other(self) -> Side:
        return Side.O if self is Side.X else Side.X


class Controls(StrEnum):
    """What a player points at to move."""

    CELLS = "cells"
    COLUMNS = "columns"


class Direction(StrEnum):
    """The way that a line runs."""

    ROW = "row"
    COLUMN = "column"
    DIAGONAL = "diagonal"


class Termination(StrEnum):
    LINE = "line"
    FULL = "full"
    REPETITION = "repetition"
    RESIGNED = "resigned"
    TIMEOUT = "timeout"


class Outcome(NamedTuple):
    winner: Side | None
    termination: Termination

    def value_for(self, side: Side | str) -> int:
        """1 if `side` won, -1 if it lost, 0 for a draw."""
        return {Side(side): 1, None: 0}.get(self.winner, -1)

    @property
    def played_out(self) -> bool:
        """Whether the board decided it. Giving up does not prove that a position was lost."""
        return self.termination not in (Termination.RESIGNED, Termination.TIMEOUT)


def whole_number(number: object, name: str, error: type[ValueError] = ValueError) -> int:
    """The number as an `int`, or else `error`. It takes numpy's integers too, and 1e3."""
    if not isinstance(number, Real) or number % 1:
        raise error(f"{name} must be a whole number, not {number!r:.40}")
    return int(float(number))


def mask_of(cells: Iterable[int]) -> int:
    mask = 0
    for cell in cells:
        mask |= 1 << cell
    return mask


def cells_of(mask: int) -> list[int]:
    cells = []
    while mask:
        lowest = mask & -mask
        cells.append(lowest.bit_length() - 1)
        mask ^= lowest
    return cells


def count_cells(mask: int) -> int:
    """`mask.bit_count()`, for functions that numba compiles too."""
    count = 0
    while mask:
        mask &= mask - 1
        count += 1
    return count


@dataclass(frozen=True)
class Rules:
    """A board of `size` rows, and the length of a winning line.

    It is square unless `columns` is given. A player with `keep` marks loses the oldest with each
    move. With `gravity`, a mark falls to the lowest empty cell of its column.
    """

    size: int
    line: int
    keep: int | None = None
    _: KW_ONLY
    columns: int = 0
    gravity: bool = False

    def __post_init__(self) -> None:
        numbers = {"size": self.size, "line": self.line, "columns": self.columns or self.size}
        if self.keep is not None:
            numbers["keep"] = self.keep
        for name, number in numbers.items():
            object.__setattr__(self, name, whole_number(number, name))
        for side in (self.rows, self.columns):
            if not SMALLEST <= side <= LARGEST:
                raise ValueError(f"the size must be from {SMALLEST} to {LARGEST}, not {side}")
        longest, most = max(self.rows, self.columns), (self.cells - 1) // 2
        if not 2 <= self.line <= longest:
            raise ValueError(f"the line must be from 2 to {longest} long, not {self.line}")
        if self.keep is not None and not self.line <= self.keep <= most:
            raise ValueError(f"a player must keep from {self.line} to {most} marks here")
        if self.keep and self.gravity:
            raise ValueError("marks cannot both fall and vanish")

    @cached_property
    def name(self) -> str:
        """Its name in `BOARDS`, or else one that spells out the rules, such as `7x7-5`."""
        spelled = f"{self.columns}x{self.rows}-{self.line}"
        if self.keep:
            spelled += f"-keep{self.keep}"
        if self.gravity:
            spelled += "-gravity"
        return next((name for name, rules in BOARDS.items() if rules == self), spelled)

    @property
    def rows(self) -> int:
        return self.size

    @cached_property
    def cells(self) -> int:
        return self.rows * self.columns

    @property
    def controls(self) -> Controls:
        return Controls.COLUMNS if self.gravity else Controls.CELLS

    def number_of(self, cell: int) -> int:
        """What people and files call this move."""
        return cell % self.columns if self.gravity else cell

    def playable(self, taken: int) -> int:
        """The cells where a mark can go, when those in `taken` have one."""
        every_cell = (1 << self.cells) - 1
        if self.gravity:
            # The floor is one more row, all taken. A mark can rest on whatever is taken.
            floor = ((1 << self.columns) - 1) << self.cells
            return ((taken | floor) >> self.columns) & ~taken
        return every_cell & ~taken

    @cached_property
    def memory(self) -> int:
        """How many of the latest moves are on the board."""
        return 2 * self.keep if self.keep else LONGEST_GAME

    @cached_property
    def lines(self) -> tuple[tuple[int, ...], ...]:
        rows, columns, reach = self.rows, self.columns, self.line - 1
        return tuple(
            tuple((row + down * i) * columns + col + right * i for i in range(self.line))
            for down, right in ((0, 1), (1, 0), (1, 1), (1, -1))
            for row in range(rows)
            for col in range(columns)
            if row + down * reach < rows and 0 <= col + right * reach < columns
        )

    @cached_property
    def line_masks(self) -> tuple[int, ...]:
        return tuple(mask_of(line) for line in self.lines)

    @cached_property
    def directions(self) -> tuple[Direction, ...]:
        """The direction of each of `lines`."""
        by_step = {1: Direction.ROW, self.columns: Direction.COLUMN}
        return tuple(by_step.get(line[1] - line[0], Direction.DIAGONAL) for line in self.lines)

    @cached_property
    def lines_through(self) -> tuple[tuple[int, ...], ...]:
        return tuple(
            tuple(line for line in self.line_masks if line >> cell & 1)
            for cell in range(self.cells)
        )

    @cached_property
    def symmetries(self) -> tuple[tuple[int, ...], ...]:
        """The turns and mirror images that change nothing, each as where every cell goes."""
        grid = np.arange(self.cells).reshape(self.rows, self.columns)
        if self.gravity:
            images = [grid, np.fliplr(grid)]
        else:
            turned = [np.rot90(grid, turns) for turns in range(4)]
            mirrored = [np.rot90(grid.T, turns) for turns in range(4)]
            images = [image for pair in zip(turned, mirrored, strict=True) for image in pair]
        return tuple(tuple(image.ravel().tolist()) for image in images if image.shape == grid.shape)

    def canonical(self, moves: Sequence[int]) -> tuple[int, ...]:
        """One spelling for all the turns and mirror images of a line of play."""
        return min(tuple([image[cell] for cell in moves]) for image in self.symmetries)

    def completions(self, marks: int, free: int) -> int:
        """The free cells that would complete a line of `marks`."""
        if marks.bit_count() < self.line - 1:
            return 0
        found, unmarked = 0, ~marks
        for line in self.line_masks:
            if (line & unmarked).bit_count() == 1:
                found |= line
        return found & free


# The games by name. Each module of `learner.variants` adds its own.
BOARDS: dict[str, Rules] = {}
ALIASES = {"connectfour": "connect4", "tictactoe": "3x3", "noughtsandcrosses": "3x3"}


# Rules, or their name: "3x3", "connect4", "7x7-5".
Board = Rules | str


def rules_named(board: Board) -> Rules:
    """The inverse of `Rules.name`. It also reads people's own spelling, such as `Connect Four`."""
    if isinstance(board, Rules):
        return board
    name = str(board)
    if name in BOARDS:
        return BOARDS[name]
    word = re.sub(r"[\s_-]", "", name.lower().replace("×", "x"))
    return BOARDS.get(ALIASES.get(word, word)) or _spelled_rules(name)


@cache
def _spelled_rules(name: str) -> Rules:
    match = re.fullmatch(r"([3-9])x([3-9])-([2-9])(?:-keep([1-9][0-9]?)|(-gravity))?", name)
    if not match:
        raise ValueError(f"unknown board {name[:40]!r}; the boards are {', '.join(BOARDS)}")
    columns, rows, line, keep, gravity = match.groups()
    return Rules(
        int(rows),
        int(line),
        int(keep) if keep else None,
        columns=int(columns),
        gravity=bool(gravity),
    )


class _Fields(NamedTuple):
    rules: Rules
    moves: Line
    mine: int
    theirs: int
    outcome: Outcome | None


class Position(_Fields):
    """A game so far. `mine` are the marks of the player to move."""

    __slots__ = ()

    def __new__(cls, board: Board, moves: Iterable[int] = ()) -> Self:
        position = cls._make((rules_named(board), (), 0, 0, None))
        for cell in moves:
            position = position.play(cell)
        return position

    def __reduce__(self) -> tuple[object, ...]:
        return type(self)._make, (tuple(self),)

    @classmethod
    def from_numbers(cls, rules: Rules, numbers: Iterable[int]) -> Position:
        position = cls(rules)
        for number in numbers:
            position = position.play(position.cell_for(number))
        return position

    @property
    def turn(self) -> Side:
        return Side.O if len(self.moves) % 2 else Side.X

    @property
    def free(self) -> int:
        """The cells that can be played now."""
        return self.rules.playable(self.mine | self.theirs)

    @property
    def lasting_moves(self) -> tuple[int, ...]:
        """A shorter way to this board, which leaves out rounds whose marks have vanished."""
        vanished = max(len(self.moves) - self.rules.memory, 0)
        return self.moves[vanished - vanished % 2 :]

    def cell_for(self, number: int) -> int:
        """The move that people and files call `number`. Raises `IllegalMoveError`."""
        if not self.rules.gravity or self.outcome:
            return self._checked(number)
        number = whole_number(number, "a column", IllegalMoveError)
        if not 0 <= number < self.rules.columns:
            raise IllegalMoveError(f"column {number} is off the board; columns count from 0")
        for cell in cells_of(self.free):
            if self.rules.number_of(cell) == number:
                return cell
        raise IllegalMoveError(f"column {number} is full")

    def marks(self, side: Side | str) -> int:
        return self.mine if Side(side) is self.turn else self.theirs

    def mark_at(self, cell: int) -> Side | None:
        if self.mine >> cell & 1:
            return self.turn
        return self.turn.other if self.theirs >> cell & 1 else None

    def legal_moves(self) -> list[int]:
        return [] if self.outcome else cells_of(self.free)

    def leaving(self, plies_ahead: int = 0) -> int:
        """The mark that vanishes with the next move (or the one after it), if any."""
        index = len(self.moves) + plies_ahead - self.rules.memory
        return 1 << self.moves[index] if index >= 0 else 0

    def winning_cells(self) -> int:
        """Where the player to move would complete a line."""
        return self.rules.completions(self.mine & ~self.leaving(), self.free)

    def threats(self) -> int:
        """Where the opponent will complete a line unless it is blocked."""
        return self.rules.completions(self.theirs & ~self.leaving(1), self.free)

    def urgent_cells(self) -> int:
        """The wins of the player to move, or else the threats that they must block."""
        return self.winning_cells() or self.threats()

    def overlooks(self, cell: int) -> bool:
        """Whether this move misses a win or a block."""
        urgent = self.urgent_cells()
        return bool(urgent) and not urgent >> cell & 1

    def options(self) -> list[int]:
        """The moves left by looking as far as the reply: wins, or else blocks, or else all."""
        return cells_of(self.urgent_cells() or self.free)

    def is_forced(self) -> bool:
        """Whether there is nothing to think about: a win to take, or one option."""
        return bool(self.winning_cells()) or (self.threats() or self.free).bit_count() == 1

    def winning_line(self) -> list[int]:
        won = 0
        for line in self.rules.line_masks:
            if line & self.theirs == line:
                won |= line
        return cells_of(won)

    def require_board(self, rules: Rules) -> None:
        if rules is not self.rules and rules != self.rules:
            raise ValueError(f"these weights are for {rules.name}, not {self.rules.name}")

    def require_unfinished(self) -> None:
        if self.outcome:
            raise IllegalMoveError("the game is over")

    def _checked(self, cell: int) -> int:
        rules = self.rules
        self.require_unfinished()
        cell = cell if type(cell) is int else whole_number(cell, "a move", IllegalMoveError)
        if not 0 <= cell < rules.cells:
            raise IllegalMoveError(f"cell {cell} is off the board; cells count from 0")
        if (self.mine | self.theirs) >> cell & 1:
            raise IllegalMoveError(f"cell {cell} is taken")
        if rules.gravity and not self.free >> cell & 1:
            raise IllegalMoveError(f"cell {cell} has nothing under it")
        return cell

    def play(self, cell: int) -> Self:
        rules, cell = self.rules, self._checked(cell)
        marks = self.mine | 1 << cell
        moves = (*self.moves, cell)
        outcome = None
        if rules.keep:
            marks &= ~self.leaving()
            if _goes_in_circles(moves, rules.memory):
                outcome = Outcome(None, Termination.REPETITION)
        elif len(moves) == rules.cells:
            outcome = Outcome(None, Termination.FULL)
        for line in rules.lines_through[cell]:
            if line & marks == line:
                outcome = Outcome(self.turn, Termination.LINE)
        return tuple.__new__(type(self), (rules, moves, self.theirs, marks, outcome))

    def history(self) -> list[Position]:
        """Every position of the game, from the empty board to this one."""
        positions = [Position(self.rules)]
        for cell in self.moves:
            positions.append(positions[-1].play(cell))
        return positions

    def canonical(self) -> str:
        """One spelling of its cells for every turn and mirror image, and any order of the moves."""
        cells = str(self)
        return min("".join(cells[cell] for cell in image) for image in self.rules.symmetries)

    def __str__(self) -> str:
        return "".join(self.mark_at(cell) or "." for cell in range(self.rules.cells))


def _goes_in_circles(moves: tuple[int, ...], memory: int) -> bool:
    latest = moves[-memory:]
    seen = sum(moves[end - memory : end] == latest for end in range(len(moves), memory - 1, -2))
    return seen >= REPETITIONS or len(moves) >= LONGEST_GAME
