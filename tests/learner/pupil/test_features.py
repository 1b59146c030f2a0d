"""What the pupil sees, and that its compiled code sees the same."""

import subprocess
import sys
from collections import Counter
from zlib import crc32

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learner.game.match import random_player
from learner.game.rules import BOARDS, Position
from learner.pupil.agent import PupilAgent
from learner.pupil.features import features_for
from tests.support.positions import positions
from tests.support.pupils import played

CONNECT4 = BOARDS["connect4"]


def noisy(rules):
    weights = np.random.default_rng(0).normal(size=len(features_for(rules).names))
    weights[0] = 0
    return PupilAgent(rules, weights.astype(np.float32), {})


def seen(board, family):
    features = features_for(board.rules)
    names = list(features.names)
    active = (names[index] for index in features.active([board])[0] if index)
    return Counter(name[1:] for name in active if name[0] == family)


def test_it_sees_threats_that_cannot_be_played_yet():
    """x has just moved.

    x x x .
    x x x .
    o o o _ _ _ o o
    """
    board = Position.from_numbers(CONNECT4, [6, 0, 6, 1, 5, 2, 0, 5, 1, 5, 2, 6, 0, 6, 1, 6, 2])
    mine, theirs, mine_in_an_even_row = 1, 2, 4
    assert seen(board, "column")[theirs, mine_in_an_even_row, 1, 1] == 1
    waiting = {
        (owner, height, below) for owner, _, _, _, height, below, _ in seen(board, "waiting")
    }
    assert {(theirs, 0, 0), (mine, 1, theirs), (mine, 2, mine + theirs)} <= waiting
    assert seen(board, "any")[(-3,)] == 2


def test_it_tells_apart_the_ages_of_marks_that_vanish():
    one, other = (Position("vanishing", moves) for moves in ([0, 1, 5, 6, 7], [0, 1, 7, 6, 5]))
    assert str(one) == str(other) and seen(one, "slot") != seen(other, "slot")


@pytest.mark.parametrize("board", BOARDS)
def test_the_compiled_values_are_the_plain_ones(board):
    plain = noisy(BOARDS[board])
    for game in played(plain.rules, 12) + played(plain.rules, 12, random_player):
        for position in game.history()[:-1]:
            values = plain.compiled().move_values(position)
            assert values == pytest.approx(plain.move_values(position), abs=1e-10)


def test_they_agree_where_a_move_draws_by_repetition():
    position, plain = Position("vanishing"), noisy(BOARDS["vanishing"])
    while not position.outcome:
        values = plain.compiled().move_values(position)
        assert values == pytest.approx(plain.move_values(position), abs=1e-10)
        position = position.play((0, 1, 2, 4, 3, 5, 7, 6)[len(position.moves) % 8])
    assert position.outcome.termination == "repetition"


@settings(max_examples=40)
@given(positions(st.sampled_from(list(BOARDS.values())), over=False), st.integers(0, 7))
def test_mirror_images_are_valued_alike(position, turn):
    rules = position.rules
    agent, symmetry = noisy(rules), rules.symmetries[turn % len(rules.symmetries)]
    image = agent.move_values(Position(rules, [symmetry[cell] for cell in position.moves]))
    values = agent.move_values(position)
    assert {symmetry[cell]: value for cell, value in values.items()} == pytest.approx(image)


def test_stored_weights_keep_their_meaning():
    """A change here calls for a new `SCHEME`, which can read this one."""
    found = {}
    for name, rules in BOARDS.items():
        boards = [board for game in played(rules, 5) for board in game.history()[1:]]
        active = np.sort(features_for(rules).active(boards), axis=1)
        found[name] = len(features_for(rules).names), crc32(active[active > 0].astype("<i4"))
    assert found == {
        "3x3": (8780, 1545318988),
        "4x4": (667, 3332155700),
        "5x5": (919, 110707785),
        "connect4": (11247, 1375123826),
        "vanishing": (8876, 1944628783),
    }


def test_playing_loads_no_compiler():
    program = """
import sys
from learner import Position
from learner.pupil import encoding, lessons, matches, skills
from learner.pupil.learning import Pupil
position = Position("3x3", [0, 3, 1, 4, 2])
pupil = encoding.decode(position.rules, encoding.encode(Pupil.blank(position.rules)))
lessons.lesson_of(pupil, position, position.turn)
sys.exit("numba" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
