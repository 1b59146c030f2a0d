"""Games and positions as text."""

import re
from itertools import zip_longest
from string import ascii_lowercase, digits

from learner.game.rules import (
    BOARDS,
    Board,
    IllegalMoveError,
    Line,
    Position,
    Rules,
    cells_of,
    mask_of,
    rules_named,
)

NUMERALS = digits + ascii_lowercase
# Whether marks could have fallen in turn can take exponential time to tell, so the search stops.
DEAD_ENDS_PER_MARK = 100


def pack(position: Position) -> str:
    """A short spelling, as for a button's id: `board/moves`, with one numeral for each move."""
    rules = position.rules
    moves = "".join(NUMERALS[rules.number_of(cell)] for cell in position.lasting_moves)
    return f"{rules.name}/{moves}"


def unpack(text: str) -> Position:
    """Raises `ValueError`."""
    board, moves = text.split("/")
    if board not in BOARDS:
        raise ValueError(f"unknown board {board!r}")
    return Position.from_numbers(BOARDS[board], map(NUMERALS.index, moves))


def counts_from_one(rules: Rules, text: str) -> bool:
    """Whether a game is in the spelling of solver sites: columns from 1, with no spaces."""
    return rules.gravity and bool(re.fullmatch("[0-9]{2,}", text.strip()))


def parse_game(rules: Rules, text: str) -> Position:
    """Read moves from 0 (`3 3 4`) or, where marks fall, as solver sites spell them (`445`).

    Raises `ValueError`, which names the move and the cause.
    """
    from_one = counts_from_one(rules, text)
    words = list(text.strip()) if from_one else text.replace(",", " ").split()
    position = Position(rules)
    for count, word in enumerate(words, 1):
        try:
            position = position.play(_cell_named(position, word, from_one))
        except IllegalMoveError as error:
            raise IllegalMoveError(f"move {count}: {error}") from None
    return position


def _cell_named(position: Position, word: str, from_one: bool) -> int:
    if not re.fullmatch("[0-9]{1,2}", word):
        raise IllegalMoveError(f"{word[:20]!a} is not a move; write them as in 0 2 1")
    if not from_one or position.outcome:
        return position.cell_for(int(word))
    if not 1 <= int(word) <= position.rules.columns:
        raise IllegalMoveError(f"column {word} is off the board; without spaces they count from 1")
    try:
        return position.cell_for(int(word) - 1)
    except IllegalMoveError:
        raise IllegalMoveError(f"column {word} is full") from None


def parse_position(rules: Board, text: str) -> Position:
    """Read cells row by row (`x.o......`), or the moves so far (`0 2`). Raises `ValueError`."""
    if not isinstance(text, str):
        raise ValueError(f'a position is text, such as "x.o......" or "0 2", not {text!r:.40}')
    rules, text = rules_named(rules), text.strip().lower()
    if counts_from_one(rules, text) and not re.fullmatch("0[0-9]", text):
        raise ValueError("columns count from 0 here, with spaces between them: 4453 is 3 3 4 2")
    if re.fullmatch(r"[0-9]{1,2}([ ,]+[0-9]{1,2})*", text):
        return Position.from_numbers(rules, map(int, re.findall(r"[0-9]+", text)))
    if stray := re.search(r"[^xo.]", text):
        raise ValueError(f"a cell is x, o or ., not {stray[0]!a}")
    if len(text) != rules.cells:
        raise ValueError(f"{rules.name} has {rules.cells} cells, not {len(text)}")
    xs, os = ([cell for cell, mark in enumerate(text) if mark == side] for side in "xo")
    if len(xs) - len(os) not in (0, 1):
        raise ValueError(f"X moves first, so there cannot be {len(xs)} x and {len(os)} o")
    if rules.keep and len(xs) > 1:
        raise ValueError("the order of the marks matters here: give the moves, such as 1 4 0")
    if rules.gravity:
        return _stacked(rules, mask_of(xs), mask_of(os))
    _put_winning_move_last(rules, xs if len(xs) > len(os) else os)
    moves = [cell for pair in zip_longest(xs, os) for cell in pair if cell is not None]
    try:
        return Position(rules, moves)
    except ValueError:
        raise ValueError("play went on after a line was complete") from None


def _put_winning_move_last(rules: Rules, cells: list[int]) -> None:
    marks = shared = mask_of(cells)
    for line in rules.line_masks:
        if line & marks == line:
            shared &= line
    cells.sort(key=lambda cell: shared >> cell & 1)


def _stacked(rules: Rules, xs: int, os: int) -> Position:
    """Finds an order in which these marks could have fallen, by taking them off the top."""
    under = ((xs | os) << rules.columns) & ((1 << rules.cells) - 1)
    if under & ~(xs | os):
        raise ValueError("a mark has nothing under it")

    dead_ends: set[int] = set()

    def order(mover: int, other: int) -> Line | None:
        """The moves that lead to these marks, the last of which is one of `mover`."""
        both = mover | other
        if not mover:
            return ()
        if both in dead_ends:
            return None
        # The highest mark comes first, which leaves the most columns to choose from.
        for cell in cells_of(mover & ~(both << rules.columns)):
            earlier = mover & ~(1 << cell)
            if both == xs | os and (_has_line(rules, earlier) or _has_line(rules, other)):
                continue
            before = order(other, earlier)
            if before is not None:
                return (*before, cell)
        dead_ends.add(both)
        if len(dead_ends) > DEAD_ENDS_PER_MARK * (xs | os).bit_count():
            raise ValueError("no game was found that leads to these marks; give its moves instead")
        return None

    moves = order(xs, os) if xs.bit_count() > os.bit_count() else order(os, xs)
    if moves is None:
        raise ValueError("no game leads to these marks")
    return Position(rules, moves)


def _has_line(rules: Rules, marks: int) -> bool:
    return any(line & marks == line for line in rules.line_masks)
