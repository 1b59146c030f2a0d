"""What the pupil sees of a board, as the player who has just moved sees it.

Nothing here says what is good. A full line is one more feature, whose weight starts at zero.

Each family of features is a function that gives them names, and each name gets a weight. `Features`
puts every name's index in a table, so that a board's features can be looked up. In the pictures,
x is mine, o is theirs, _ is empty and can be played, and . is empty and cannot be played yet.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from learner.game.rules import Position, Rules
from learner.lms import Indices

# The kinds of cell. One that is `LATER` has nothing under it, or a mark that is about to vanish.
LATER, MINE, THEIRS, FREE = KINDS = range(4)
# The index of no feature. Its weight stays zero.
NOTHING = 0
# The most features that one line has.
PER_LINE = 6
# Counts stop here: none, one, or several.
SEVERAL = 2
# A *threat* is an empty cell that would complete a line. Its owner is 1 (me), 2 (them) or 3 (both),
# and its kind adds 3 if it is in an even row, counting from 1 at the bottom. Kind 0 is no threat.
THREAT_KINDS = 7
# A board of so few cells has few positions. They share out `SLOTS` weights, a prime number.
SMALL_BOARD, SLOTS = 9, 8191
# The value of that feature. At 1, its share of each step would be too small to matter.
SLOT_VALUE = 3

Cells = tuple[int, ...]


def line_shapes(rules: Rules, line: Cells, kinds: Cells, turn: int) -> list[Hashable]:
    """A line that only one side has marks on: from the general, which a few games teach, down.

    x _ x x    three of mine; in a row; in just these cells; with one cell that can be played
    """
    marks, free = _marks(kinds), kinds.count(FREE)
    marked = tuple(kind in (MINE, THEIRS) for kind in kinds)
    slope, place = _up_to_symmetry(rules, line, marked)
    names: list[Hashable] = [("any", marks), ("slope", marks, slope), ("place", marks, place)]
    if abs(marks) >= rules.line - 2 and (rules.gravity or rules.keep):
        names.append(("free", marks, free))
    if abs(marks) == rules.line - 1 and rules.gravity:
        # Who will get to fill the gap depends on its row, and on who moved first.
        row = line[marked.index(False)] // rules.columns
        names.append(("gap", marks, free, row, turn))
    return names


def whole_line(rules: Rules, line: Cells, kinds: Cells, turn: int) -> Hashable:
    """The same line in full: its place, the kind of each cell, and who moved first.

    o _ . o    is not    o . _ o
    """
    _, place = _up_to_symmetry(rules, line, kinds)
    return "whole", place, turn


def crossing(
    my_threats: int, my_pairs: int, their_threats: int, their_pairs: int, free: int, blocks: int
) -> Hashable:
    """An empty cell, by the lines through it that lack one mark (threats) or two (pairs).

    o _ *    Two pairs of theirs meet at *, so a mark there would make two threats.
    _ x _    `blocks` are the threats of mine that they must see to first.
    _ _ o
    """
    if my_threats or my_pairs or their_threats or their_pairs:
        return my_threats, my_pairs, their_threats, their_pairs, free, blocks
    return None


def waiting_cell(
    owner: int, my_pairs: int, their_pairs: int, even: int, height: int, below: int, turn: int
) -> Hashable:
    """Where marks fall: an empty cell, by what must happen before it can be played.

    x x x .    A threat of mine, at a `height` of one above the cell that can be played.
    o o o _    But the threat `below` it is theirs, so it will never count.
    """
    if owner or my_pairs or their_pairs:
        return "waiting", owner, my_pairs, their_pairs, even, height, below, turn
    return None


def column_threats(lowest: int, second: int, touching: int, turn: int) -> Hashable:
    """Where marks fall: the kinds of a column's two lowest threats.

    x x x .    Two that are `touching`: whoever blocks the lower one opens the upper.
    x x x .
    o x o _
    """
    return ("column", lowest, second, touching, turn) if lowest else None


def board_threats(*counts_and_turn: int) -> Hashable:
    """Where marks fall: how many columns have a lowest threat of each kind.

    As the board fills up, these decide who runs out of safe moves.
    """
    return "board", counts_and_turn


def whole_board(slot: int) -> Hashable:
    """On the smallest boards: the position itself, with the age of each mark if marks vanish.

    _ x _    This loses for o, and no line alone tells it from boards that do not.
    _ _ _    Its slot is its number, modulo `SLOTS`.
    o _ _
    """
    return "slot", slot


class Features:
    """The index of each feature's weight, in a table for each family."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.names: dict[Hashable, int] = {None: NOTHING}
        self.lines = np.array(rules.lines)
        # [line, cell]: 1 where the line goes through the cell.
        self._through = np.eye(rules.cells)[self.lines].sum(axis=1)
        # A line's *state* is a number, with the kind of each of its cells as a digit.
        self._digits = len(KINDS) ** np.arange(rules.line)
        states = len(KINDS) ** rules.line
        # [state]: as `_marks` counts them, or 0 if both sides have some.
        self.marks = np.zeros(states, np.int32)
        # [line, turn, state, n]
        self.of_line = np.zeros((len(rules.lines), 2, states, PER_LINE), np.int32)

        # Stored weights are in this order. Those of the scheme `pupil-1` come first.
        for kinds, (number, line), turn in self._every_line():
            state = self._digits @ kinds
            self.marks[state] = _marks(kinds)
            for n, name in enumerate(line_shapes(rules, line, kinds, turn)):
                self.of_line[number, turn, state, n] = self._index(name)
        self.of_crossing = self._table(crossing, 3, 3, 3, 3, 2, 3)
        self.old_scheme_size = len(self.names)

        for kinds, (number, line), turn in self._every_line():
            if _can_occur(rules, line, kinds):
                name = whole_line(rules, line, kinds, turn)
                self.of_line[number, turn, self._digits @ kinds, -1] = self._index(name)
        turns = 2 if rules.gravity else 0  # Without gravity, these tables are empty.
        self.of_waiting_cell = self._table(waiting_cell, 4, 3, 3, 2, 4, 4, turns)
        self.of_column = self._table(column_threats, THREAT_KINDS, THREAT_KINDS, 2, turns)
        self.of_board = self._table(board_threats, 3, 3, 3, 3, 3, 3, turns)
        is_small = rules.cells <= SMALL_BOARD
        self.of_slot = self._table(whole_board, SLOTS if is_small else 0)
        self.mark_numbers = _mark_numbers(rules) if is_small else np.zeros((0, 0, 0), np.int64)

    def _every_line(self) -> list[tuple[Cells, tuple[int, Cells], int]]:
        """Each way for one side alone to have marks on a line, on each line, at either turn."""
        one_sided = [
            kinds
            for side in (MINE, THEIRS)
            for kinds in product((LATER, side, FREE), repeat=self.rules.line)
            if side in kinds
        ]
        return list(product(one_sided, enumerate(self.rules.lines), range(2)))

    def _index(self, name: Hashable) -> int:
        return self.names.setdefault(name, len(self.names))

    def _table(self, family: Callable[..., Hashable], *sizes: int) -> Indices:
        """`sizes` say how many values each of the family's arguments can take."""
        indices = [self._index(family(*arguments)) for arguments in np.ndindex(sizes)]
        return np.array(indices, np.int32).reshape(sizes)

    def active(self, boards: Sequence[Position]) -> Indices:
        """A row for each board, with a weight's index for each time that its feature occurs."""
        cells = self._kinds(boards)
        turn = np.array([[len(board.moves) % 2] for board in boards])
        states = cells[:, self.lines] @ self._digits
        of_lines = self.of_line[np.arange(len(self.lines)), turn, states]

        # Each of these is [board, cell], and is 0 where the cell has a mark.
        empty, free = (cells == FREE) | (cells == LATER), (cells == FREE).astype(int)
        full = self.rules.line
        wanted = np.array([full - 1, full - 2, 1 - full, 2 - full]).reshape(4, 1, 1)
        lines_through = (self.marks[states] == wanted) @ self._through
        counts = np.minimum(lines_through, SEVERAL).astype(int) * empty
        my_threats, my_pairs, their_threats, their_pairs = counts

        to_block = np.minimum((my_threats * free > 0).sum(axis=1, keepdims=True), SEVERAL)
        blocks = np.where(their_pairs == SEVERAL, to_block, 0)
        crossings = self.of_crossing[my_threats, my_pairs, their_threats, their_pairs, free, blocks]

        found = [of_lines, crossings]
        if self.rules.gravity:
            owner = (my_threats > 0) + 2 * (their_threats > 0)
            found += self._in_columns(np.array([empty, owner, my_pairs, their_pairs]), turn)
        if len(self.of_slot):
            slots = [self._number(board) % SLOTS for board in boards]
            found.append(self.of_slot[slots].repeat(SLOT_VALUE))
        return np.hstack([family.reshape(len(boards), -1) for family in found])

    def _kinds(self, boards: Sequence[Position]) -> Indices:
        """[board, cell]: the kind of each cell."""
        masks = np.array([_masks(board) for board in boards])
        bits = masks[:, :, np.newaxis] >> np.arange(self.rules.cells) & 1
        kinds: Indices = MINE * bits[:, 0] + THEIRS * bits[:, 1] + FREE * bits[:, 2]
        return kinds

    def _number(self, board: Position) -> int:
        """A number for a small board, which its turns and mirror images share."""
        newest_first = list(reversed(board.moves))[: self.rules.memory]
        return int(self.mark_numbers[range(len(newest_first)), newest_first].sum(axis=0).min())

    def _in_columns(self, by_cell: Indices, turn: Indices) -> list[Indices]:
        """The three families that come with gravity."""
        rows, columns = self.rules.rows, self.rules.columns
        # Each of these is [board, column, row], from the bottom up.
        by_column = by_cell.reshape(4, -1, rows, columns).swapaxes(2, 3)[..., ::-1]
        empty, owner, my_pairs, their_pairs = by_column
        even = np.arange(rows) % 2
        height = np.clip(empty.cumsum(axis=2) - 1, 0, 3)
        below = np.zeros_like(owner)
        below[..., 1:] = np.bitwise_or.accumulate(owner, axis=2)[..., :-1]
        turns = turn[..., np.newaxis]
        waiting = self.of_waiting_cell[owner, my_pairs, their_pairs, even, height, below, turns]

        kind = np.where(owner, owner + 3 * even, 0)
        threats_so_far = (owner > 0).cumsum(axis=2)
        lowest = (kind * (threats_so_far == 1)).sum(axis=2)
        second = (kind * (threats_so_far == 2)).sum(axis=2)
        touching = ((threats_so_far == 1).sum(axis=2) == 1) & (second > 0)
        of_columns = self.of_column[lowest, second, touching.astype(int), turn]

        counts = (lowest == np.arange(1, THREAT_KINDS).reshape(-1, 1, 1)).sum(axis=2)
        of_board = self.of_board[*np.minimum(counts, SEVERAL), turn[:, 0]]
        return [waiting, of_columns, of_board]


features_for = cache(Features)


def _masks(board: Position) -> tuple[int, int, int]:
    """The cells that are `MINE`, `THEIRS` and `FREE`, for the player who has just moved."""
    vanishing = 0 if board.outcome else board.leaving() | board.leaving(1)
    return board.theirs & ~vanishing, board.mine & ~vanishing, board.free


def _marks(kinds: Cells) -> int:
    """How many marks a one-sided line has. Theirs count as negative."""
    return kinds.count(MINE) - kinds.count(THEIRS)


def _mark_numbers(rules: Rules) -> NDArray[np.int64]:
    """[age, cell, symmetry]: what a mark adds to its board's number, which has a digit a cell."""
    # Where marks stay, a mark's age only tells whose it is.
    ages = rules.memory if rules.keep else 2
    digits = 1 + np.arange(rules.cells) % ages
    places = (1 + ages) ** np.array(rules.symmetries).T
    return np.ascontiguousarray(np.multiply.outer(digits, places))


def _can_occur(rules: Rules, line: Cells, kinds: Cells) -> bool:
    """False for the states that the rules plainly forbid, which need no weight."""
    if not rules.gravity:
        return bool(rules.keep) or LATER not in kinds
    kind_of = dict(zip(line, kinds, strict=True))
    for cell, kind in kind_of.items():
        under = cell + rules.columns
        if under >= rules.cells and kind == LATER:
            return False
        if under in kind_of and (kind == LATER) != (kind_of[under] in (FREE, LATER)):
            return False
    return True


@cache
def _up_to_symmetry(rules: Rules, line: Cells, labels: Cells) -> tuple[int, Hashable]:
    """A line's direction, and its labelled cells, spelled alike for all its mirror images."""
    moved = ([symmetry[cell] for cell in line] for symmetry in rules.symmetries)
    images = [sorted(zip(cells, labels, strict=True)) for cells in moved]
    return min(second[0] - first[0] for first, second, *_ in images), tuple(min(images))
