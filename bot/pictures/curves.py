"""What charts of training share."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from bot.pictures.canvas import Spot


class Frame(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def y(self, share: float) -> float:
        return self.bottom - share * (self.bottom - self.top)


def short(number: int) -> str:
    for size, letter in ((10**9, "G"), (10**6, "M"), (10**3, "k")):
        if number >= size:
            return f"{round(number / size, 1 if number < 10 * size else 0):g}{letter}"
    return str(number)


def smooth(spots: Sequence[Spot]) -> list[Spot]:
    """Monotone cubic interpolation: it passes through every spot, and overshoots none."""
    chords = [(y1 - y0) / (x1 - x0) for (x0, y0), (x1, y1) in pairwise(spots)]
    inner = (2 * a * b / (a + b) if a * b > 0 else 0 for a, b in pairwise(chords))
    slopes, line = pairwise([chords[0], *inner, chords[-1]]), [spots[0]]
    for ((x0, y0), (x1, y1)), (leaving, arriving) in zip(pairwise(spots), slopes, strict=True):
        for t in (step / 16 for step in range(1, 17)):
            bend = (x1 - x0) * t * (1 - t) * (leaving * (1 - t) - arriving * t)
            line.append((x0 + (x1 - x0) * t, y0 + (y1 - y0) * t * t * (3 - 2 * t) + bend))
    return line
