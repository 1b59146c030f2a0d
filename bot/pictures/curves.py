"""Shares of games against the number of training games."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bot.pictures.canvas import (
    BLUE,
    GREEN,
    MARGIN,
    MUTED,
    ORANGE,
    PURPLE,
    RULE,
    WIDTH,
    Canvas,
    Spot,
    text_width,
)

Curves = Mapping[str, Sequence[tuple[int, float]]]
# Around a curve: at each number of games, the lowest share and the highest.
Band = Sequence[tuple[int, float, float]]

# Each curve has a shape as well as a colour: the sides and the turn of its marker.
STYLES = ((BLUE, 24, 0), (ORANGE, 4, 0), (GREEN, 3, 0), (PURPLE, 4, 45))
LABEL = 22
AXIS_LEFT = MARGIN + 62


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


def draw_grid(canvas: Canvas, frame: Frame) -> None:
    for percent in range(0, 101, 25):
        y = frame.y(percent / 100)
        canvas.line([(frame.left, y), (frame.right, y)], RULE, 1)
        if frame.left == AXIS_LEFT:
            canvas.text((frame.left - 10, y), f"{percent}%", LABEL, MUTED, "rm")


def _marker(canvas: Canvas, spot: Spot, index: int, radius: int) -> None:
    colour, sides, turn = STYLES[index]
    canvas.polygon(spot, radius + (sides < 5) + (sides < 4), sides, turn, colour)


def draw_legend(canvas: Canvas, y: float, names: Sequence[str], dashed: str = "") -> None:
    x: float = MARGIN
    for index, name in enumerate(names):
        _marker(canvas, (x + 9, y), index, 8)
        canvas.text((x + 26, y), name, 24)
        x += text_width(name, 24) + 52
    if dashed:
        canvas.dashes(x, x + 42, y)
        canvas.text((x + 50, y), dashed, 24)


def draw_curves(canvas: Canvas, frame: Frame, curves: Curves, bands: Sequence[Band] = ()) -> None:
    """The axis is logarithmic, with one step at its start for "no games yet"."""
    counts = [games for curve in curves.values() for games, _ in curve if games] or [10]
    first = math.floor(math.log10(min(counts))) - 1
    last = math.ceil(math.log10(max(counts)))

    def x(games: int) -> float:
        along = (math.log10(games) - first) / (last - first) if games else 0
        return frame.left + along * (frame.right - frame.left)

    draw_grid(canvas, frame)
    step = math.ceil((last - first) * 56 / (frame.right - frame.left))
    for games in (0, *(10**power for power in range(first + step, last + 1, step))):
        canvas.text((x(games), frame.bottom + 24), short(games), LABEL, MUTED, "mm")
    for band, (colour, _, _) in zip(bands, STYLES, strict=False):
        lower = [(x(games), frame.y(lowest)) for games, lowest, _ in band]
        upper = [(x(games), frame.y(highest)) for games, _, highest in band]
        canvas.area([*lower, *reversed(upper)], colour)
    for index, curve in reversed(list(enumerate(curves.values()))):
        spots = [(x(games), frame.y(share)) for games, share in curve]
        canvas.line(spots, STYLES[index][0], 3)
        for spot in spots:
            _marker(canvas, spot, index, 5)


def draw_learning_curves(
    title: str, subtitle: str, curves: Curves, bands: Sequence[Band] = (), notes: Sequence[str] = ()
) -> bytes:
    canvas = Canvas(630 + 34 * len(notes), title)
    canvas.text((MARGIN, 92), subtitle, 24, MUTED)
    draw_legend(canvas, 136, list(curves))
    draw_curves(canvas, Frame(AXIS_LEFT, 176, WIDTH - MARGIN - 10, 530), curves, bands)
    canvas.text((WIDTH / 2, 590), "Training games", 24, MUTED, "mm")
    for number, note in enumerate(notes):
        canvas.text((MARGIN, 632 + 34 * number), note, 24, MUTED)
    return canvas.png()
