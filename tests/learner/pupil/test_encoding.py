"""A pupil comes back whole from its bytes, and from those of the scheme before."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from zlib import crc32

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from learner.game.rules import BOARDS
from learner.pupil.encoding import decode, decode_old, encode
from learner.pupil.learning import MOST_LOST_GAMES, MOST_MOVES, Pupil
from learner.pupil.losses import LOST, MOST_BOARDS
from learner.pupil.matches import match
from tests.support.pupils import played, points, taught

THREE, CONNECT4 = BOARDS["3x3"], BOARDS["connect4"]
SAMPLE = Path(__file__).parents[2] / "samples" / "format-4.db"


def stored_by_the_old_scheme(board):
    query = "SELECT record, weights, replay FROM pupils WHERE board = ? ORDER BY server"
    with closing(sqlite3.connect(f"{SAMPLE.as_uri()}?immutable=1", uri=True)) as database:
        record, weights, replay = database.execute(query, [board]).fetchone()
    return json.loads(record)["games"], weights, replay


@pytest.mark.parametrize("board", BOARDS)
def test_a_decoded_pupil_goes_on_exactly_as_the_first_would(board):
    rules = BOARDS[board]
    lost, *others = (game for game in played(rules, 30, seed=1) if game.outcome.winner)
    pupil = taught(rules, 3).after(lost.moves, lost.turn)
    decoded = decode(rules, encode(pupil))
    assert decoded.board_weights == pupil.board_weights != {}
    assert (decoded.games, decoded.replay, decoded.lost_games) == (
        4,
        pupil.replay,
        (bytes(lost.moves),),
    )
    assert encode(decoded.after(others[0].moves)) == encode(pupil.after(others[0].moves))
    assert decode(rules, encode(Pupil.blank(rules))).replay == ()


@given(st.data())
def test_damage_is_noticed(data):
    whole = encode(taught(THREE, 3))
    start, noise = data.draw(st.integers(0, len(whole))), data.draw(st.binary(max_size=64))
    for damaged in whole[:start], whole[:start] + noise + whole[start + len(noise) :]:
        if damaged != whole:
            with pytest.raises(ValueError, match="checksum"):
                decode(THREE, damaged)


def test_another_boards_pupil_is_refused():
    with pytest.raises(ValueError):
        decode(BOARDS["vanishing"], encode(taught(THREE, 3)))


@pytest.mark.parametrize("board", BOARDS)
def test_the_fullest_pupil_is_small(board):
    fullest = replace(
        Pupil.blank(BOARDS[board]),
        board_weights=dict.fromkeys(range(MOST_BOARDS), LOST),
        replay=(bytes(7),) * (MOST_MOVES // 7),
        lost_games=(bytes(42),) * MOST_LOST_GAMES,
    )
    assert len(encode(fullest)) < 121_000


# The moves that version 0.3.0 makes with the sample's weights.
OLD_MOVES = {
    "3x3": 3557212204,
    "4x4": 2575359381,
    "5x5": 2251900292,
    "vanishing": 2322374517,
    "connect4": 982355176,
}


@pytest.mark.parametrize("board", BOARDS)
def test_an_old_pupil_makes_the_same_moves_and_goes_on_from_there(board):
    rules, (games, weights, replay) = BOARDS[board], stored_by_the_old_scheme(board)
    pupil = decode(rules, encode(decode_old(rules, games, weights, replay)))
    positions = [position for game in played(rules, 20) for position in game.history()[:-1]]
    assert crc32(repr([*map(pupil.candidates, positions)]).encode()) == OLD_MOVES[board]
    assert (pupil.games, b"\xff".join(pupil.replay)) == (games, replay)

    assert np.allclose(
        pupil.latest[: len(weights) // 8],
        np.frombuffer(weights, "<f4")[len(weights) // 8 :],
        atol=1e-3,
    )
    old = pupil.compiled()
    for game in played(rules, 10):
        pupil = pupil.after(game.moves)
    assert pupil.games == games + 10 and points(match(pupil.compiled(), old)) > 0.5


def test_damage_to_an_old_pupil_is_noticed():
    games, weights, replay = stored_by_the_old_scheme("connect4")
    noise = np.random.default_rng(0).bytes(64)
    for damaged in (
        (weights[:-4], replay),
        (noise + weights[64:], replay),
        (b"\xff" * 64 + weights[64:], replay),
        (weights, noise),
    ):
        with pytest.raises(ValueError):
            decode_old(CONNECT4, games, *damaged)
