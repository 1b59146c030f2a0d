"""Boards as pictures: heat maps and the diagrams of a review."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from PIL import ImageColor

from bot.pictures.canvas import BLUE, GREEN, INK, MARGIN, MUTED, ORANGE, PAPER, WIDTH, Canvas, Spot

SIDE, TOP, GAP = 352, 136, 3
EMPTY, MARKED, WRONG, RIGHT = "#eef0f3", "#fff0b8", "#fbdccb", "#cdeee3"


class HeatMap(NamedTuple):
    """`values` are from −1 to 1. Every cell is also labelled."""

    title: str
    scale: str
    values: list[float]
    labels: list[str]


class Mark(NamedTuple):
    symbol: str
    number: int


class Diagram(NamedTuple):
    title: str
    marks: dict[int, Mark]
    line: Sequence[int] = ()
    wrong: int | None = None
    right: Sequence[int] = ()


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


def _draw_mark(canvas: Canvas, centre: Spot, pitch: float, mark: Mark) -> None:
    (x, y), reach, width = centre, pitch * 0.2, round(pitch / 14)
    if mark.symbol == "O":
        canvas.ring(centre, reach * 1.2, ORANGE, width)
    else:
        for lean in (reach, -reach):
            canvas.line([(x - reach, y - lean), (x + reach, y + lean)], BLUE, width)
    corner = x - pitch / 2 + GAP + 4, y - pitch / 2 + GAP + 4
    canvas.text(corner, str(mark.number), round(pitch / 5) + 2, MUTED, "lt")


def draw_diagrams(title: str, size: int, diagrams: list[Diagram], legend: str) -> bytes:
    canvas = Canvas(TOP + SIDE + 64, title)
    pitch = SIDE / size
    for left, diagram in zip(_lefts(len(diagrams)), diagrams, strict=True):
        fills = dict.fromkeys(diagram.line, MARKED) | dict.fromkeys(diagram.right, RIGHT)
        tints = [
            WRONG if cell == diagram.wrong else fills.get(cell, EMPTY) for cell in range(size**2)
        ]
        centres = list(_tiles(canvas, left, diagram.title, tints))
        for cell, mark in diagram.marks.items():
            _draw_mark(canvas, centres[cell], pitch, mark)
        if len(diagram.line) <= size and diagram.line:
            canvas.line([centres[diagram.line[0]], centres[diagram.line[-1]]], INK, 3)
        for x, y in (centres[cell] for cell in diagram.right):
            tick = [(-0.16, 0), (-0.04, 0.13), (0.18, -0.14)]
            canvas.line(
                [(x + dx * pitch, y + dy * pitch) for dx, dy in tick], GREEN, round(pitch / 14)
            )
        if diagram.wrong is not None:
            x, y = centres[diagram.wrong]
            canvas.text(
                (x + pitch * 0.34, y - pitch * 0.27), "?", round(pitch / 3), INK, "mm", bold=True
            )
    canvas.text((WIDTH / 2, TOP + SIDE + 30), legend, 22, MUTED, "mm")
    return canvas.png()
