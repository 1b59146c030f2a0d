"""The win-rate chart: each level now, the learning curves, and results against people."""

import math
from typing import NamedTuple

from bot.pictures.canvas import (
    BLUE,
    GREEN,
    GREY,
    INK,
    MARGIN,
    MUTED,
    ORANGE,
    PAPER,
    RULE,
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


class PeoplePanel(NamedTuple):
    title: str
    summary: str
    results: list[str]
    bars: list[Bar]
    counts_label: str


class LevelBar(NamedTuple):
    """`from_people` is the part of `won` that games with people added."""

    level: str
    won: float
    label: str
    from_people: float = 0


class NowPanel(NamedTuple):
    title: str
    bars: list[LevelBar]
    people_label: str
    # What flawless play that sets no traps would win.
    flawless: float | None
    flawless_label: str


class PracticePanel(NamedTuple):
    title: str
    curves: Curves
    games_label: str


def _block(canvas: Canvas, frame: Frame, fill: str) -> None:
    canvas.box(frame[:2], frame[2:], fill)
    for y in range(int(frame.top) + 6, int(frame.bottom) - 2, 7) if fill == ORANGE else ():
        canvas.line([(frame.left, y), (frame.right, y)], PAPER, 1)


def _draw_key(canvas: Canvas, x: float, y: float, name: str, fill: str) -> float:
    """Returns where the next one starts."""
    _block(canvas, Frame(x, y - 11, x + 22, y + 11), fill)
    canvas.text((x + 30, y), name, LABEL)
    return x + text_width(name, LABEL) + 56


def _draw_now(canvas: Canvas, panel: NowPanel) -> None:
    canvas.text((MARGIN, 100), panel.title, 28, bold=True)
    left, width, top, pitch = MARGIN + 120, RIGHT - MARGIN - 190, 124, 32
    for index, (level, won, label, from_people) in enumerate(panel.bars):
        y = top + pitch * (index + 0.5)
        canvas.text((MARGIN, y), level, 24, room=112)
        for share, fill in ((1, RULE), (won, GREEN), (won - from_people, BLUE)):
            canvas.box((left, y - 11), (left + width * share, y + 11), fill)
        if from_people:
            x = left + width * (won - from_people)
            canvas.line([(x, y - 11), (x, y + 11)], PAPER, 3)
        canvas.text((RIGHT + 10, y), label, 24, INK, "rm", bold=True)
    bottom, x = top + pitch * len(panel.bars), float(MARGIN)
    if any(bar.from_people for bar in panel.bars):
        x = _draw_key(canvas, x, bottom + 24, panel.people_label, GREEN)
    if panel.flawless is not None:
        mark = left + width * panel.flawless
        canvas.line([(mark, top - 2), (mark, bottom + 2)], INK, 3)
        canvas.line([(x + 4, bottom + 11), (x + 4, bottom + 37)], INK, 3)
        canvas.text((x + 16, bottom + 24), panel.flawless_label, LABEL, room=RIGHT - x - 6)


def _draw_practice(canvas: Canvas, panel: PracticePanel) -> None:
    canvas.text((MARGIN, 362), panel.title, 28, bold=True)
    draw_legend(canvas, 398, list(panel.curves))
    draw_curves(canvas, Frame(AXIS_LEFT, 430, RIGHT, 610), panel.curves)
    canvas.text(((AXIS_LEFT + RIGHT) / 2, 662), panel.games_label, LABEL, MUTED, "mm")


def _draw_people(canvas: Canvas, panel: PeoplePanel) -> None:
    canvas.text((MARGIN, 706), panel.title, 28, bold=True)
    frame = Frame(AXIS_LEFT, 824, RIGHT, 950)
    canvas.text((MARGIN, 740), panel.summary, 24, MUTED)
    draw_grid(canvas, frame)
    x: float = MARGIN
    for name, fill in zip(panel.results, FILLS, strict=True):
        x = _draw_key(canvas, x, 774, name, fill)
    if panel.bars:
        canvas.text((RIGHT, 774), panel.counts_label, LABEL, MUTED, "rm", room=RIGHT - x)
    pitch = (frame.right - frame.left) / max(len(panel.bars), 1)
    half = min(pitch * 0.4, 60)
    for index, (label, *counts) in enumerate(panel.bars):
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


def draw_win_rate(title: str, now: NowPanel, practice: PracticePanel, people: PeoplePanel) -> bytes:
    canvas = Canvas(1000, title)
    _draw_now(canvas, now)
    _draw_practice(canvas, practice)
    _draw_people(canvas, people)
    return canvas.png()
