"""A pupil as bytes, and back. It also reads the scheme before this one.

The bytes are a checksum, a header, and then the parts that the header gives the sizes of.
"""

import struct
import zlib
from dataclasses import replace
from io import BytesIO

import numpy as np

from learner.game.rules import Position, Rules
from learner.pupil.features import features_for
from learner.pupil.learning import Pupil

# Stored with the bytes. It changes whenever their meaning does.
SCHEME, OLD_SCHEME = "pupil-2", "pupil-1"

CHECKSUM = struct.Struct("<I")
# Its games, its practice games, and the lengths of its board weights, replay and lost games.
HEADER = struct.Struct("<IQIII")
WEIGHT, HALF_WEIGHT = np.dtype("<f4"), np.dtype("<f2")
BOARD_WEIGHT = np.dtype([("key", "<u4"), ("weight", "<f8")])
BETWEEN_GAMES = b"\xff"
# The old scheme has no checksum, but no learning takes a weight this far from zero.
ABSURD_WEIGHT = 100


def encode(pupil: Pupil) -> bytes:
    boards = np.array(list(pupil.board_weights.items()), BOARD_WEIGHT).tobytes()
    replay, lost_games = BETWEEN_GAMES.join(pupil.replay), BETWEEN_GAMES.join(pupil.lost_games)
    parts = (
        HEADER.pack(pupil.games, pupil.practice_games, len(boards), len(replay), len(lost_games)),
        pupil.weights.astype(WEIGHT).tobytes(),
        pupil.latest.astype(HALF_WEIGHT).tobytes(),
        boards,
        replay,
        lost_games,
    )
    body = b"".join(parts)
    return _checksum(pupil.rules, body) + body


def decode(rules: Rules, data: bytes) -> Pupil:
    """Raises `ValueError` unless `encode` made these bytes, of a pupil on this board."""
    checksum, body = data[: CHECKSUM.size], data[CHECKSUM.size :]
    if checksum != _checksum(rules, body):
        raise ValueError("the pupil's weights do not match their checksum")
    read, size = BytesIO(body).read, len(features_for(rules).names)
    games, practice_games, boards, replay, lost_games = HEADER.unpack(read(HEADER.size))
    return Pupil(
        rules,
        weights=np.frombuffer(read(size * WEIGHT.itemsize), WEIGHT).astype(np.float32),
        latest=np.frombuffer(read(size * HALF_WEIGHT.itemsize), HALF_WEIGHT).astype(np.float16),
        board_weights=dict(np.frombuffer(read(boards), BOARD_WEIGHT).tolist()),
        replay=_split_games(read(replay)),
        lost_games=_split_games(read(lost_games)),
        games=games,
        practice_games=practice_games,
    )


def decode_old(rules: Rules, games: int, weights: bytes, replay: bytes) -> Pupil:
    """A pupil of `OLD_SCHEME`, or `ValueError`. Newer features weigh zero, so it plays the same."""
    old_size = features_for(rules).old_scheme_size
    if len(weights) != 2 * old_size * WEIGHT.itemsize:
        raise ValueError(f"the pupil's weights have the wrong size, {len(weights)} bytes")
    both = np.frombuffer(weights, WEIGHT).reshape(2, old_size)
    if not (np.abs(both) < ABSURD_WEIGHT).all():
        raise ValueError("the pupil's weights are not ones that it can have learned")
    pupil = replace(Pupil.blank(rules), games=games, replay=_split_games(replay))
    pupil.weights[:old_size], pupil.latest[:old_size] = both
    for moves in pupil.replay:
        Position(rules, moves)  # Raises if a move is illegal. The kernels would not notice.
    return pupil


def _checksum(rules: Rules, body: bytes) -> bytes:
    return CHECKSUM.pack(zlib.crc32(body, zlib.crc32(rules.name.encode())))


def _split_games(data: bytes) -> tuple[bytes, ...]:
    return tuple(moves for moves in data.split(BETWEEN_GAMES) if moves)
