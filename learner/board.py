"""The rules: boards, immutable positions, moves and outcomes.

Cells are numbered row by row from 0. A set of cells is an integer with one bit for each.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, cached_property
from typing import NamedTuple

SMALLEST, LARGEST = 3, 9
REPETITIONS = 3
LONGEST_GAME = 100


class IllegalMoveError(ValueError):
    """The rules do not allow this move."""


class Side(StrEnum):
    X = "x"
    O = "o"  # noqa: E741

    @property
    def other(self) -> Side:
        return Side.O if self is Side.X else Side.X


class Termination(StrEnum):
    LINE = "line"
    FULL = "full"
    REPETITION = "repetition"
    RESIGNED = "resigned"
    TIMEOUT = "timeout"


class Outcome(NamedTuple):
    winner: Side | None
    termination: Termination

    def value_for(self, side: Side) -> int:
        """1 if `side` won, -1 if it lost, 0 for a draw."""
        return 0 if self.winner is None else 1 if self.winner is side else -1

    @property
    def played_out(self) -> bool:
        """Whether the board decided it. Giving up does not prove that a position was lost."""
        return self.termination not in (Termination.RESIGNED, Termination.TIMEOUT)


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


@dataclass(frozen=True)
class Rules:
    """A square board, the length of a winning line, and how many marks a player may keep."""

    size: int
    line: int
    keep: int | None = None

    def __post_init__(self) -> None:
        if not SMALLEST <= self.size <= LARGEST:
            raise ValueError(f"the size must be from {SMALLEST} to {LARGEST}, not {self.size}")
        if not 2 <= self.line <= self.size:
            raise ValueError(f"the line must be from 2 to {self.size} long, not {self.line}")

    @cached_property
    def name(self) -> str:
        named = (name for name, rules in BOARDS.items() if rules == self)
        return next(named, f"{self.size}x{self.size}-{self.line}")

    @cached_property
    def cells(self) -> int:
        return self.size * self.size

    @cached_property
    def memory(self) -> int:
        """How many of the latest moves are on the board."""
        return 2 * self.keep if self.keep else LONGEST_GAME

    @cached_property
    def lines(self) -> tuple[tuple[int, ...], ...]:
        size, reach = self.size, self.line - 1
        return tuple(
            tuple((row + down * i) * size + col + right * i for i in range(self.line))
            for down, right in ((0, 1), (1, 0), (1, 1), (1, -1))
            for row in range(size)
            for col in range(size)
            if row + down * reach < size and 0 <= col + right * reach < size
        )

    @cached_property
    def line_masks(self) -> tuple[int, ...]:
        return tuple(mask_of(line) for line in self.lines)

    @cached_property
    def lines_through(self) -> tuple[tuple[int, ...], ...]:
        return tuple(
            tuple(line for line in self.line_masks if line >> cell & 1)
            for cell in range(self.cells)
        )

    @cached_property
    def symmetries(self) -> tuple[tuple[int, ...], ...]:
        """The eight turns and mirror images, each as the cell that every cell goes to."""
        last = self.size - 1
        points = [divmod(cell, self.size) for cell in range(self.cells)]
        images = []
        for _ in range(4):
            images.append(tuple(row * self.size + col for row, col in points))
            images.append(tuple(col * self.size + row for row, col in points))
            points = [(col, last - row) for row, col in points]
        return tuple(images)

    def canonical(self, moves: Sequence[int]) -> tuple[int, ...]:
        """One spelling for all the turns and mirror images of a line of play."""
        return min(tuple([image[cell] for cell in moves]) for image in self.symmetries)

    def completions(self, marks: int, free: int) -> int:
        """The free cells that would complete a line of `marks`."""
        found, unmarked = 0, ~marks
        for line in self.line_masks if marks.bit_count() >= self.line - 1 else ():
            if (line & unmarked).bit_count() == 1:
                found |= line
        return found & free


BOARDS = {
    "3x3": Rules(3, 3),
    "4x4": Rules(4, 4),
    "5x5": Rules(5, 4),
    "vanishing": Rules(3, 3, keep=3),
}


@cache
def rules_named(name: str) -> Rules:
    """The inverse of `Rules.name`."""
    if name in BOARDS:
        return BOARDS[name]
    if match := re.fullmatch(r"([3-9])x\1-([2-9])", name):
        return Rules(int(match[1]), int(match[2]))
    raise ValueError(f"unknown board {name[:40]!r}; the boards are {', '.join(BOARDS)}")


class Position(NamedTuple):
    """A game so far. `mine` are the marks of the player to move."""

    rules: Rules
    moves: tuple[int, ...] = ()
    mine: int = 0
    theirs: int = 0
    outcome: Outcome | None = None

    @classmethod
    def after(cls, rules: Rules, moves: Iterable[int]) -> Position:
        position = cls(rules)
        for cell in moves:
            position = position.play(cell)
        return position

    @property
    def turn(self) -> Side:
        return Side.O if len(self.moves) % 2 else Side.X

    @property
    def free(self) -> int:
        return (1 << self.rules.cells) - 1 & ~(self.mine | self.theirs)

    def marks(self, side: Side) -> int:
        return self.mine if side is self.turn else self.theirs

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

    def options(self) -> list[int]:
        """The moves left by looking as far as the reply: wins, or else blocks, or else all."""
        return cells_of(self.winning_cells() or self.threats() or self.free)

    def winning_line(self) -> list[int]:
        won = 0
        for line in self.rules.line_masks:
            if line & self.theirs == line:
                won |= line
        return cells_of(won)

    def play(self, cell: int) -> Position:
        rules = self.rules
        if self.outcome:
            raise IllegalMoveError("the game is over")
        if not 0 <= cell < rules.cells:
            raise IllegalMoveError(f"cell {cell} is off the board")
        if (self.mine | self.theirs) >> cell & 1:
            raise IllegalMoveError(f"cell {cell} is taken")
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
        return Position(rules, moves, self.theirs, marks, outcome)

    def history(self) -> list[Position]:
        """Every position of the game, from the empty board to this one."""
        positions = [Position(self.rules)]
        for cell in self.moves:
            positions.append(positions[-1].play(cell))
        return positions

    def __str__(self) -> str:
        return "".join(self.mark_at(cell) or "." for cell in range(self.rules.cells))


def _goes_in_circles(moves: tuple[int, ...], memory: int) -> bool:
    latest = moves[-memory:]
    seen = sum(moves[end - memory : end] == latest for end in range(len(moves), memory - 1, -2))
    return seen >= REPETITIONS or len(moves) >= LONGEST_GAME
