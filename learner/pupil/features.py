"""What the pupil sees of a board: lines that only one side has marks on, and where they meet.

Nothing here says what is good. A full line is one more feature, whose weight starts at zero.
"""

from collections.abc import Hashable, Sequence
from functools import cache
from itertools import product

import numpy as np

from learner.game.rules import Position, Rules
from learner.lms import Indices

# Stored with the weights. It changes whenever their meaning does.
SCHEME = "pupil-1"
# A cell, as the player who has just moved sees it. One that is `LATER` cannot be played yet: it
# has nothing under it, or a mark that is about to vanish.
LATER, MINE, THEIRS, FREE = KINDS = range(4)
# The index of no feature. Its weight stays zero.
NOTHING = 0
# An empty cell's state: the lines through it (none, one or more) that lack one mark of mine, two
# of mine, one of theirs and two of theirs; whether it is free; and, where they could fork, how many
# cells they must block first.
CELL_STATES = 3, 3, 3, 3, 2, 3

Cells = tuple[int, ...]


class Features:
    """Gives each feature a weight's index, and looks up the features of many boards at once."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.names: dict[Hashable, int] = {None: NOTHING}
        self._lines = np.array(rules.lines)
        self._through = np.eye(rules.cells)[self._lines].sum(axis=1)
        # A line's state is a number, with a digit for each of its cells.
        self._digits, states = len(KINDS) ** np.arange(rules.line), len(KINDS) ** rules.line
        # By state: how many marks it has, if they are one side's. Theirs count as negative.
        self._marks = np.zeros(states, int)
        self._of_line = np.zeros((len(rules.lines), 2, states, 5), np.int32)
        for side, sign in (MINE, 1), (THEIRS, -1):
            for kinds in product((LATER, side, FREE), repeat=rules.line):
                state = self._digits @ kinds
                self._marks[state] = marks = sign * kinds.count(side)
                for (number, line), turn in product(enumerate(rules.lines), range(2)):
                    found = self._indices(_describe(rules, line, kinds, marks, turn))
                    self._of_line[number, turn, state, : len(found)] = found
        of_cell = self._indices([s if any(s[:4]) else None for s in np.ndindex(CELL_STATES)])
        self._of_cell = np.reshape(of_cell, CELL_STATES)

    def _indices(self, names: list[Hashable]) -> list[int]:
        return [self.names.setdefault(name, len(self.names)) for name in names]

    def active(self, positions: Sequence[Position]) -> Indices:
        """A row for each position, with a weight's index for each time that its feature occurs."""
        masks = np.array([_masks(position) for position in positions])
        cells = (MINE, THEIRS, FREE) @ (masks[:, :, None] >> np.arange(self.rules.cells) & 1)
        states = cells[:, self._lines] @ self._digits
        turns = [[len(position.moves) % 2] for position in positions]
        of_lines = self._of_line[np.arange(len(self._lines)), turns, states]
        of_cells = self._cell_features(cells, self._marks[states])
        return np.hstack([of_lines.reshape(len(positions), -1), of_cells])

    def _cell_features(self, cells: Indices, marks: Indices) -> Indices:
        """Lines that meet at an empty cell show a fork."""
        full, free = self.rules.line, cells == FREE
        short = np.array([full - 1, full - 2, 1 - full, 2 - full])[:, None, None]
        counts = np.minimum((marks == short) @ self._through, 2).astype(int)
        my_threats, _, _, their_pairs = counts
        to_block = np.count_nonzero(my_threats * free, axis=1, keepdims=True)
        block_first = (their_pairs == 2) * np.minimum(to_block, 2)
        found: Indices = self._of_cell[(*counts, free.astype(int), block_first)]
        return np.where(free | (cells == LATER), found, NOTHING)


features_for = cache(Features)


def is_small(rules: Rules) -> bool:
    return rules.line <= 3


def _masks(position: Position) -> tuple[int, int, int]:
    going = 0 if position.outcome else position.leaving() | position.leaving(1)
    return position.theirs & ~going, position.mine & ~going, position.free


def _describe(rules: Rules, line: Cells, kinds: Cells, marks: int, turn: int) -> list[Hashable]:
    """A line's features: from the general, which a few games teach, to the particular."""
    if not marks:
        return []
    marked, free = tuple(kind in (MINE, THEIRS) for kind in kinds), kinds.count(FREE)
    slope, place = _up_to_symmetry(rules, line, marked)
    names: list[Hashable] = [("any", marks), ("slope", marks, slope), ("place", marks, place)]
    if abs(marks) >= rules.line - 2 and (rules.gravity or rules.keep):
        names.append(("free", marks, free))
    if abs(marks) == rules.line - 1 and rules.gravity:
        # Who will get to fill the gap depends on its row, and on who moved first.
        names.append(("gap", marks, free, line[marked.index(False)] // rules.columns, turn))
    return names


@cache
def _up_to_symmetry(rules: Rules, line: Cells, marked: tuple[bool, ...]) -> tuple[int, Hashable]:
    """A line's direction, and its place with its marks, spelled alike for all its mirror images."""
    moved = ([symmetry[cell] for cell in line] for symmetry in rules.symmetries)
    images = [sorted(zip(cells, marked, strict=True)) for cells in moved]
    return min(second[0] - first[0] for first, second, *_ in images), tuple(min(images))
