"""What the pupil sees of a board: lines that only one side has marks on, and how full they are.

Nothing here says what is good. A full line is one more feature, whose weight starts at zero.
"""

from collections.abc import Hashable, Sequence
from functools import cache
from itertools import combinations, product

import numpy as np

from learner.game.rules import Position, Rules
from learner.lms import Indices

# A cell, as the player who has just moved sees it. One that is `LATER` cannot be played yet: it
# has nothing under it, or a mark that is about to vanish.
LATER, MINE, THEIRS, FREE = KINDS = range(4)
# The index of no feature. Its weight stays zero.
NOTHING = 0

Line = tuple[int, ...]


class Features:
    """Gives each feature a weight's index, and looks up the features of many boards at once."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.names: dict[Hashable, int] = {None: NOTHING}
        self._lines = np.array(rules.lines)
        self._digits = len(KINDS) ** np.arange(rules.line)
        shape = len(rules.lines), 2, len(KINDS) ** rules.line
        self._of_line = np.zeros((*shape, 5 if rules.gravity else 4), np.int32)
        self._marks = np.zeros(shape[-1], np.intp)
        for side, sign in (MINE, 1), (THEIRS, -1):
            for filling in product((LATER, side, FREE), repeat=rules.line):
                if side in filling:
                    code = self._digits @ filling
                    self._marks[code] = marks = sign * filling.count(side)
                    for (number, line), mover in product(enumerate(rules.lines), range(2)):
                        found = self._indices(self._describe(line, filling, marks, mover))
                        self._of_line[number, mover, code, : len(found)] = found
        # Two lines that cross at a free cell show a fork. On a large board, they cost more time
        # than they are worth.
        pairs = combinations(enumerate(map(set, rules.lines if is_small(rules) else ())), 2)
        crossings = [(i, j, *a & b) for (i, a), (j, b) in pairs if len(a & b) == 1]
        self._crossings = np.array(crossings, np.intp).reshape(-1, 3).T
        self._of_crossing = np.zeros((2 * rules.line + 1,) * 2, np.int32)
        for a, b in product({*self._marks.tolist()} - {0} if crossings else (), repeat=2):
            (self._of_crossing[a, b],) = self._indices([("crossing", min(a, b), max(a, b))])

    def _describe(self, line: Line, filling: Line, marks: int, mover: int) -> list[Hashable]:
        """From the general, which a few games teach, to the particular, which takes hundreds."""
        rules, free = self.rules, filling.count(FREE)
        marked = tuple(kind in (MINE, THEIRS) for kind in filling)
        slope, place = _up_to_symmetry(rules, line, marked)
        names: list[Hashable] = [("any", marks), ("slope", marks, slope), ("place", marks, place)]
        if abs(marks) >= rules.line - 2 and (rules.gravity or rules.keep):
            names.append(("free", marks, free))
        if abs(marks) == rules.line - 1 and rules.gravity:
            # Who will get to fill the gap depends on its row, and on who moved first.
            names.append(("gap", marks, free, line[marked.index(False)] // rules.columns, mover))
        return names

    def _indices(self, names: list[Hashable]) -> list[int]:
        return [self.names.setdefault(name, len(self.names)) for name in names]

    def active(self, positions: Sequence[Position]) -> Indices:
        """A row for each position, with a weight's index for each time that its feature occurs."""
        masks = np.array([_masks(position) for position in positions])
        cells = (MINE, THEIRS, FREE) @ (masks[:, :, None] >> np.arange(self.rules.cells) & 1)
        codes = cells[:, self._lines] @ self._digits
        movers = [[len(position.moves) % 2] for position in positions]
        of_lines = self._of_line[np.arange(len(self._lines)), movers, codes]
        marks, (one, other, shared) = self._marks[codes], self._crossings
        of_crossings = self._of_crossing[marks[:, one], marks[:, other]]
        return np.hstack(
            [of_lines.reshape(len(positions), -1), of_crossings * (cells[:, shared] == FREE)]
        )


features_for = cache(Features)


def is_small(rules: Rules) -> bool:
    return rules.line <= 3


def _masks(position: Position) -> tuple[int, int, int]:
    going = 0 if position.outcome else position.leaving() | position.leaving(1)
    return position.theirs & ~going, position.mine & ~going, position.free


@cache
def _up_to_symmetry(rules: Rules, line: Line, marked: tuple[bool, ...]) -> tuple[int, Hashable]:
    """A line's direction, and its place with its marks, spelled alike for all its mirror images."""
    moved = ([symmetry[cell] for cell in line] for symmetry in rules.symmetries)
    images = [sorted(zip(cells, marked, strict=True)) for cells in moved]
    return min(second[0] - first[0] for first, second, *_ in images), tuple(min(images))
