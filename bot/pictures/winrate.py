"""The win-rate chart: results against people above, learning curves below."""

import math
from typing import NamedTuple

from bot.pictures.canvas import (
    BLUE,
    GREY,
    INK,
    MARGIN,
    MUTED,
    ORANGE,
    PAPER,
    WIDTH,
    Canvas,
    text_width,
)
from bot.pictures.curves import (
    AXIS_LEFT,
    LABEL,
    Curves,
    Frame,
    draw_curves,
    draw_grid,
    draw_legend,
    short,
)

RIGHT = WIDTH - MARGIN - 10
# Won, drawn and lost are told apart by their order, and by dark, light and striped.
FILLS = BLUE, GREY, ORANGE


class Bar(NamedTuple):
    label: str
    won: int
    drawn: int
    lost: int


class CurvePanel(NamedTuple):
    title: str
    curves: Curves
    minimax: float


class WinRateChart(NamedTuple):
    title: str
    people_title: str
    summary: str
    results: list[str]
    bars: list[Bar]
    counts_label: str
    training_title: str
    games_label: str
    panels: list[CurvePanel]


def _block(canvas: Canvas, frame: Frame, fill: str) -> None:
    canvas.box(frame[:2], frame[2:], fill)
    for y in range(int(frame.top) + 6, int(frame.bottom) - 2, 7) if fill == ORANGE else ():
        canvas.line([(frame.left, y), (frame.right, y)], PAPER, 1)


def _draw_people(canvas: Canvas, chart: WinRateChart) -> None:
    canvas.text((MARGIN, 108), chart.people_title, 28, bold=True)
    frame = Frame(AXIS_LEFT, 236, RIGHT, 456)
    canvas.text((MARGIN, 144), chart.summary, 24, MUTED)
    draw_grid(canvas, frame)
    x: float = MARGIN
    for name, fill in zip(chart.results, FILLS, strict=True):
        _block(canvas, Frame(x, 172, x + 22, 194), fill)
        canvas.text((x + 30, 183), name, 24)
        x += text_width(name, 24) + 58
    if chart.bars:
        canvas.text((RIGHT, 183), chart.counts_label, LABEL, MUTED, "rm", room=RIGHT - x)
    pitch = (frame.right - frame.left) / max(len(chart.bars), 1)
    half = min(pitch * 0.4, 60)
    for index, (label, *counts) in enumerate(chart.bars):
        x = frame.left + pitch * (index + 0.5)
        below, games = 0, sum(counts)
        for count, fill in zip(counts, FILLS, strict=True):
            if count:
                top, bottom = frame.y((below + count) / games), frame.y(below / games)
                _block(canvas, Frame(x - half, top, x + half, bottom), fill)
                below += count
        if games:
            canvas.text((x, frame.top - 16), short(games), LABEL, INK, "mm")
        if index % math.ceil((text_width(label, LABEL) + 24) / pitch) == 0:
            canvas.text((x, frame.bottom + 24), label, LABEL, MUTED, "mm")


def draw_win_rate(chart: WinRateChart) -> bytes:
    canvas = Canvas(1000, chart.title)
    _draw_people(canvas, chart)
    canvas.text((MARGIN, 546), chart.training_title, 28, bold=True)
    draw_legend(canvas, 588, list(chart.panels[0].curves), dashed="minimax")
    gap = 48
    width = (RIGHT - AXIS_LEFT - gap) / 2
    for index, panel in enumerate(chart.panels):
        left = AXIS_LEFT + index * (width + gap)
        frame = Frame(left, 662, left + width, 912)
        canvas.text((left + width / 2, 634), panel.title, 24, INK, "mm", room=width)
        draw_curves(canvas, frame, panel.curves)
        canvas.dashes(frame.left, frame.right, frame.y(panel.minimax))
    canvas.text(((AXIS_LEFT + RIGHT) / 2, 972), chart.games_label, 24, MUTED, "mm")
    return canvas.png()
