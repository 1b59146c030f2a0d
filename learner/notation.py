"""Positions as text."""

import re
from functools import cache
from itertools import zip_longest

from learner.board import Position, Rules, cells_of, mask_of


def parse_position(rules: Rules, text: str) -> Position:
    """Read cells row by row (`x.o......`), or the moves so far (`0 2`). Raises `ValueError`."""
    text = text.strip().lower()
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
        return Position.after(rules, moves)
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
    under = (xs | os) << rules.columns & (1 << rules.cells) - 1
    if under & ~(xs | os):
        raise ValueError("a mark has nothing under it")

    @cache
    def game(mover: int, other: int) -> Position | None:
        """A game that ends with these marks, the last of which is one of `mover`."""
        if not mover:
            return Position(rules)
        covered = (mover | other) << rules.columns
        for cell in cells_of(mover & ~covered):
            earlier = mover & ~(1 << cell)
            over = any(line & earlier == line or line & other == line for line in rules.line_masks)
            if not over and (before := game(other, earlier)):
                return before.play(cell)
        return None

    position = game(xs, os) if xs.bit_count() > os.bit_count() else game(os, xs)
    if position is None:
        raise ValueError("no game leads to these marks")
    return position
