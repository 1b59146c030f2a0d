"""The pupil's learning, beside the same pupil that has learned nothing."""

from functools import cache, reduce
from zlib import crc32

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learner.game.match import blocker, evaluate, play_game, random_player
from learner.game.rules import BOARDS, Position, Side
from learner.pupil import learning
from learner.pupil.features import features_for
from learner.pupil.learning import Pupil
from learner.pupil.lessons import lesson_of
from learner.pupil.skills import exams_for, held_out

THREE, CONNECT4 = BOARDS["3x3"], BOARDS["connect4"]


def games(rules, count, player=blocker, seed=0):
    rng = np.random.default_rng(seed)
    return [play_game(Position(rules), dict.fromkeys(Side, player), rng)[0] for _ in range(count)]


@cache
def taught(rules, count, player=blocker):
    moves = (game.moves for game in games(rules, count, player))
    return reduce(Pupil.after, moves, Pupil.blank(rules))


def lost(pupil):
    return evaluate(pupil.rules, pupil, blocker, 60, np.random.default_rng(0)).lost


@pytest.mark.parametrize("board", BOARDS)
def test_it_knows_nothing_at_first_and_learns_from_games(board):
    blank, pupil = Pupil.blank(BOARDS[board]), taught(BOARDS[board], 40)
    assert not blank.weights.any() and lost(pupil) < lost(blank) / 2
    for name, exam in exams_for(blank.rules).items():
        # It has no rule for a win or a block: to a blank pupil, all moves are alike.
        assert all(blank.candidates(p) == p.legal_moves() for p in exam.positions), name
        assert not exam.passed(blank.weights)
    assert pupil.skills()["win"] > 0.75 > blank.skills()["win"]


def test_random_games_teach_it_as_well():
    assert lost(taught(CONNECT4, 100, random_player)) < lost(Pupil.blank(CONNECT4)) / 2


def test_a_skills_share_is_that_of_the_moves_that_it_plays():
    pupil, exams = taught(CONNECT4, 5), exams_for(CONNECT4)
    assert list(exams) == ["win", "block_row", "block_column", "block_diagonal", "fork", "under"]
    is_right = {
        "win": lambda after: after.outcome,
        **dict.fromkeys(("block_row", "under"), lambda after: not after.winning_cells()),
    }
    for name, right in is_right.items():
        shares = [
            np.mean([bool(right(position.play(cell))) for cell in pupil.candidates(position)])
            for position in exams[name].positions
        ]
        assert pupil.skills()[name] == pytest.approx(np.mean(shares))


def test_it_never_studies_a_test_position_or_its_moves(monkeypatch):
    studied = []
    monkeypatch.setattr(learning, "_study", lambda weights, boards, rate: studied.extend(boards))
    tests = [position for exam in exams_for(THREE).values() for position in exam.positions]
    for position in tests:
        turned = [THREE.symmetries[3][cell] for cell in (*position.moves, position.options()[0])]
        Pupil.blank(THREE).after(tuple(turned))
    met = {board.canonical() for after in studied for board in after.history()[-2:]}
    assert met and met.isdisjoint(position.canonical() for position in tests)


def test_stored_weights_keep_their_meaning():
    """A change here calls for a new `SCHEME`, and a migration of the table `pupils`."""
    names = {b: crc32(repr(list(features_for(r).names)).encode()) for b, r in BOARDS.items()}
    assert names == {
        "3x3": 2291142113,
        "4x4": 2788530918,
        "5x5": 740057192,
        "connect4": 1580896005,
        "vanishing": 1442187388,
    }


@settings(max_examples=25)
@given(st.sampled_from(list(BOARDS.values())), st.integers(0, 1000), st.integers(0, 7))
def test_mirror_images_are_valued_alike(rules, seed, turn):
    pupil, (game,) = taught(rules, 40), games(rules, 1, random_player, seed)
    position, symmetry = game.history()[-2], rules.symmetries[turn % len(rules.symmetries)]
    image = pupil.move_values(Position(rules, [symmetry[cell] for cell in position.moves]))
    values = pupil.move_values(position)
    assert {symmetry[cell]: value for cell, value in values.items()} == pytest.approx(image)


def test_its_replay_is_bounded_and_holds_a_repeated_line_once(monkeypatch):
    monkeypatch.setattr(learning, "MOST_MOVES", 30)
    line, *others = (game.moves for game in games(THREE, 9))
    assert reduce(Pupil.after, [line] * 3, Pupil.blank(THREE)).replay == (bytes(line),)
    replay = reduce(Pupil.after, [line, *others], Pupil.blank(THREE)).replay
    assert 20 < sum(map(len, replay)) <= 30 and replay[-1] == bytes(others[-1])


def test_a_pupil_that_has_not_changed_has_no_lesson():
    pupil = taught(THREE, 40)
    assert not any(lesson_of(pupil, pupil, game, None) for game in games(THREE, 10))


def test_a_game_with_no_moves_changes_no_weight():
    assert not Pupil.blank(THREE).after(()).after(()).weights.any()
    assert held_out(THREE)
