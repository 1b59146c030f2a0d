"""Heat maps."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from PIL import ImageColor

from bot.pictures.canvas import BLUE, INK, MARGIN, MUTED, ORANGE, PAPER, WIDTH, Canvas, Spot

SIDE, TOP, GAP = 352, 136, 3
EMPTY, MARKED, WRONG, RIGHT = "#eef0f3", "#fff0b8", "#fbdccb", "#cdeee3"


class HeatMap(NamedTuple):
    """`values` are from −1 to 1. Every cell is also labelled."""

    title: str
    scale: str
    values: list[float]
    labels: list[str]


def _lefts(boards: int) -> list[float]:
    return [(WIDTH - SIDE) / 2] if boards == 1 else [MARGIN, WIDTH - MARGIN - SIDE]


def _tiles(canvas: Canvas, left: float, title: str, fills: list[str]) -> Iterator[Spot]:
    """Draws a titled grid, and gives the centre of each cell."""
    size = math.isqrt(len(fills))
    pitch = SIDE / size
    canvas.text((left + SIDE / 2, TOP - 26), title, 26, INK, "mm", bold=True, room=SIDE)
    for cell, fill in enumerate(fills):
        x, y = left + cell % size * pitch, TOP + cell // size * pitch
        canvas.box((x + GAP, y + GAP), (x + pitch - GAP, y + pitch - GAP), fill, 8)
        yield x + pitch / 2, y + pitch / 2


def _heat(value: float) -> str:
    ends = zip(
        ImageColor.getrgb(EMPTY), ImageColor.getrgb(BLUE if value > 0 else ORANGE), strict=True
    )
    return "#" + "".join(f"{round(pale + (deep - pale) * abs(value)):02x}" for pale, deep in ends)


def draw_heat_maps(title: str, maps: list[HeatMap]) -> bytes:
    canvas = Canvas(TOP + SIDE + 64, title)
    for left, heat in zip(_lefts(len(maps)), maps, strict=True):
        size = math.isqrt(len(heat.values))
        centres = _tiles(canvas, left, heat.title, [_heat(value) for value in heat.values])
        for centre, value, label in zip(centres, heat.values, heat.labels, strict=True):
            canvas.text(
                centre, label, 30, PAPER if abs(value) > 0.7 else INK, "mm", room=SIDE / size - 12
            )
        canvas.text((left + SIDE / 2, TOP + SIDE + 28), heat.scale, 22, MUTED, "mm", room=SIDE)
    return canvas.png()
