"""Zobrist keys and the opponent model, on boards of any shape."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from learner.game.rules import BOARDS, Position, Rules
from learner.game.zobrist import keys_after
from learner.people import opponent_model
from learner.variants import variant_of
from tests.support.positions import every_position, positions

THREE, VANISHING = BOARDS["3x3"], BOARDS["vanishing"]
FALLING = Rules(6, 4, columns=7, gravity=True)


@given(positions(st.sampled_from([*BOARDS.values(), FALLING]), over=False))
def test_mirror_images_share_their_keys(position):
    cells = position.legal_moves()
    for image in position.rules.symmetries:
        mirrored = Position(position.rules, [image[cell] for cell in position.moves])
        assert keys_after(mirrored, [image[cell] for cell in cells]) == keys_after(position, cells)


def test_each_of_the_764_boards_after_a_move_has_its_own_key():
    boards = every_position(THREE).values()
    assert len({key for board in boards for key in keys_after(board, board.legal_moves())}) == 764


def test_the_order_of_marks_matters_only_where_they_vanish():
    for rules, alike in ((THREE, True), (VANISHING, False)):
        one, other = (Position(rules, moves) for moves in ([0, 4, 5, 7], [5, 4, 0, 7]))
        assert (keys_after(one, [1]) == keys_after(other, [1])) is alike


def test_stored_keys_keep_their_meaning():
    assert keys_after(Position(THREE, [4]), [0, 1]) == [815950114, 754814378]


def test_every_kind_of_cell_has_a_weight_of_its_own():
    slots = set(opponent_model.cell_slots(FALLING).tolist())
    assert len(slots) == 24 and max(slots) < opponent_model.LATER
    assert not slots & set(range(opponent_model.LINE_CONTEXT, opponent_model.OPENING))


@pytest.mark.parametrize(
    ("moves", "missed"), [([0, 6, 1, 6, 2], "row"), ([0, 6, 0, 6, 0], "column")]
)
def test_with_no_games_a_block_is_missed_as_published_for_its_direction(moves, missed):
    people, position = variant_of(FALLING).opponent_model(), Position.from_numbers(FALLING, moves)
    (block,) = position.options()
    assert 1 - people.chances(position)[block] == pytest.approx(getattr(people.published, missed))


def test_it_learns_a_column_and_a_missed_block_where_marks_fall():
    people = variant_of(FALLING).opponent_model()
    quiet, stacked = (Position.from_numbers(FALLING, moves) for moves in ([3], [0, 6, 0, 6, 0]))
    for _ in range(200):
        people.observe(quiet, quiet.cell_for(1))
        people.observe(stacked, stacked.cell_for(0))
    chances = people.chances(quiet)
    assert set(chances) == set(quiet.legal_moves()) and np.isclose(sum(chances.values()), 1)
    assert chances[quiet.cell_for(1)] == pytest.approx(chances[quiet.cell_for(5)])
    assert chances[quiet.cell_for(1)] > 0.35
    assert (
        people.vector[opponent_model.BLOCKS] > 0.9 and people.vector[opponent_model.BLOCKS + 1] == 0
    )
