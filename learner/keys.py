"""Keys: a 32-bit number for each board, which its turns and mirror images share (Zobrist's hash).

Keys are stored, so they must never change.
"""

from collections.abc import Sequence
from functools import cache
from hashlib import blake2s

import numpy as np
from numpy.typing import NDArray

from learner.board import Position, Rules


@cache
def _mark_codes(rules: Rules) -> NDArray[np.uint32]:
    """[plies since the mark was made, its cell, symmetry]. Age matters only where marks vanish."""
    states = rules.memory if rules.keep else 2
    codes = [
        [_scramble(f"{state} {cell}") for cell in range(rules.cells)] for state in range(states)
    ]
    by_age = np.array(codes, np.uint32)[np.arange(rules.memory) % states]
    return by_age[:, np.array(rules.symmetries).T]


def _scramble(text: str) -> int:
    return int.from_bytes(blake2s(text.encode(), digest_size=4).digest(), "big")


def keys_after(position: Position, cells: Sequence[int]) -> list[int]:
    """The key of the board after each of these moves."""
    codes = _mark_codes(position.rules)
    marks = position.moves[: -len(codes) : -1]
    board = np.bitwise_xor.reduce(codes[range(1, len(marks) + 1), marks])
    keys: list[int] = (codes[0].take(cells, 0) ^ board).min(axis=1).tolist()
    return keys
