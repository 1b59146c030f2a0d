"""Boards that are not square, and marks that fall."""

import numpy as np
import pytest

from learner.game import notation
from learner.game.match import play_game, random_player
from learner.game.notation import parse_position
from learner.game.rules import (
    Controls,
    IllegalMoveError,
    Position,
    Rules,
    Side,
    cells_of,
    rules_named,
)

FALLING = Rules(6, 4, columns=7, gravity=True)


def test_gravity_reaches_the_known_numbers_of_positions():
    """OEIS A212693."""
    layer, counts = [Position(FALLING)], []
    for _ in range(8):
        following = (before.play(cell) for before in layer for cell in before.legal_moves())
        layer = list({(after.mine, after.theirs): after for after in following}.values())
        counts.append(len(layer))
    assert counts == [7, 49, 238, 1120, 4263, 16422, 54859, 184275]


def test_a_move_is_a_cell_and_its_number_is_its_column():
    position = Position.from_numbers(FALLING, [3, 3, 4])
    assert position.moves == (38, 31, 39)
    assert [FALLING.number_of(cell) for cell in position.moves] == [3, 3, 4]
    assert (FALLING.controls, Rules(3, 3).controls) == (Controls.COLUMNS, Controls.CELLS)
    assert len(FALLING.lines) == 69


@pytest.mark.parametrize(
    ("numbers", "message"),
    [
        ([0] * 7, "column 0 is full"),
        ([7], "column 7 is off the board"),
        ([-1], "off the board"),
        ([0, 1] * 4, "the game is over"),
    ],
)
def test_illegal_columns_are_named(numbers, message):
    with pytest.raises(IllegalMoveError, match=message):
        Position.from_numbers(FALLING, numbers)


def test_a_mark_cannot_float():
    with pytest.raises(IllegalMoveError, match="nothing under it"):
        Position(FALLING).play(3)


@pytest.mark.parametrize(
    ("rules", "count"), [(FALLING, 2), (Rules(3, 3, columns=4), 4), (Rules(4, 3), 8)]
)
def test_symmetries_turn_games_into_games(rules, count):
    assert len(set(rules.symmetries)) == count
    rng = np.random.default_rng(0)
    for _ in range(20):
        final, outcome = play_game(Position(rules), dict.fromkeys(Side, random_player), rng)
        for image in rules.symmetries:
            assert Position(rules, [image[cell] for cell in final.moves]).outcome == outcome


def test_fallen_marks_are_read_from_cells_and_from_columns():
    rng = np.random.default_rng(0)
    for _ in range(20):
        final, _ = play_game(Position(FALLING), dict.fromkeys(Side, random_player), rng)
        for position in final.history()[::-5]:
            assert parse_position(FALLING, str(position))[2:] == position[2:]
        columns = " ".join(str(FALLING.number_of(cell)) for cell in final.moves)
        assert parse_position(FALLING, columns) == final


@pytest.mark.parametrize(
    ("cells", "message"),
    [("x......" + "." * 7, "nothing under it"), ("x......o......", "no game leads")],
)
def test_impossible_stacks_are_refused(cells, message):
    with pytest.raises(ValueError, match=message):
        parse_position(FALLING, cells.rjust(42, "."))


@pytest.mark.parametrize(
    "rules", [Rules(4, 4, keep=4), Rules(4, 3, columns=5), Rules(5, 4, gravity=True), Rules(7, 5)]
)
def test_a_name_tells_rules_apart(rules):
    assert rules_named(rules.name) == rules


@pytest.mark.parametrize("columns", range(7, 10))
def test_a_large_position_that_no_game_reaches_is_refused_after_little_work(columns, monkeypatch):
    """Every column has O at the bottom, which a search from the top finds out last."""
    rules, steps = Rules(9, 9, columns=columns, gravity=True), []
    monkeypatch.setattr(notation, "cells_of", lambda mask: steps.append(0) or cells_of(mask))
    cells = "." * columns + ("x" * columns + "o" * columns) * 4
    with pytest.raises(ValueError, match="no game"):
        parse_position(rules, cells)
    assert len(steps) < 110 * len(cells)
