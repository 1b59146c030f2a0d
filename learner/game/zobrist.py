"""Zobrist hashing: a 32-bit *key* for each board, which its turns and mirror images share.

Keys are stored, so they must never change.
"""

from collections.abc import Sequence
from functools import cache
from hashlib import blake2s
from struct import Struct

from learner.game.rules import Position, Rules


@cache
def _mark_codes(rules: Rules) -> tuple[list[list[int]], Struct]:
    """Codes by plies since the mark was made and by its cell, and how to take one apart.

    A code holds 32 random bits for each symmetry, side by side, so one XOR serves them all.
    """
    ages = rules.memory if rules.keep else 2  # where marks stay, age only tells whose they are
    codes = [
        [
            int.from_bytes(b"".join(_scramble(age, image[cell]) for image in rules.symmetries))
            for cell in range(rules.cells)
        ]
        for age in range(ages)
    ]
    return codes, Struct(f">{len(rules.symmetries)}I")


def _scramble(age: int, cell: int) -> bytes:
    return blake2s(f"{age} {cell}".encode(), digest_size=4).digest()


def keys_after(position: Position, cells: Sequence[int]) -> list[int]:
    """The key of the board after each of these moves: the least of its images' hashes."""
    codes, images = _mark_codes(position.rules)
    board = 0
    newest_first = position.moves[: -position.rules.memory : -1]
    for age, cell in enumerate(newest_first, 1):
        board ^= codes[age % len(codes)][cell]
    return [min(images.unpack((board ^ codes[0][cell]).to_bytes(images.size))) for cell in cells]
