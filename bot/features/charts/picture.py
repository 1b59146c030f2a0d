"""The win-rate chart: a learning curve, and under it the results against people."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bot.pictures.canvas import (
    BLUE,
    GREEN,
    GREY,
    INK,
    MEDAL_COLOURS,
    MUTED,
    ORANGE,
    PANEL,
    PURPLE,
    SMALL,
    TITLE,
    WIDTH,
    Canvas,
    Spot,
    text_width,
)
from bot.pictures.curves import COLOURS, Frame, Plot, draw_legend
from bot.pupil.record import RIVALS

LEFT, RIGHT = 40, WIDTH - 40
# The heights of a panel's parts.
CAPTION, CURVE, AXIS, COLUMNS, BAR, LINE, FOOT = 128, 330, 100, 100, 44, 44, 20
GOLD = MEDAL_COLOURS[0]
RIVAL_COLOURS = dict(zip(RIVALS, (GREEN, BLUE, PURPLE, ORANGE), strict=True))


class Caption(NamedTuple):
    title: str
    note: str
    figure: str = ""
    colour: str = BLUE

    def in_words(self) -> str:
        return " ".join(filter(None, [f"{self.title}, {self.note}", self.figure]))

    def draw(self, canvas: Canvas, top: float) -> None:
        room = RIGHT - LEFT - text_width(self.figure, 88, bold=True) - 20
        canvas.text((LEFT, top + 52), self.title, TITLE, bold=True, room=room)
        canvas.text((LEFT, top + 96), self.note, SMALL, MUTED, room=room)
        canvas.text((RIGHT, top + 72), self.figure, 88, self.colour, "rm", bold=True)


class Line(NamedTuple):
    """The scores against one rival, each after so many games, and its row in the key."""

    name: str
    colour: str
    points: Sequence[tuple[int, float]]
    figure: str
    earlier: str = ""
    has_star: bool = False


class CurvePanel(NamedTuple):
    caption: Caption
    lines: Sequence[Line]
    axis: str
    # What a score is.
    measure: str
    language: str
    # The games from which on the last seven days are shaded, and the words for that.
    week_began: int | None = None
    week: str = ""
    # What a star means.
    caught_up: str = ""

    @property
    def height(self) -> int:
        return CAPTION + CURVE + AXIS + LINE * (len(self.lines) + 1) + FOOT

    def in_words(self) -> str:
        rows = [
            f"{line.name} {line.figure}" + (f" ({line.earlier})" if line.earlier else "")
            for line in self.lines
        ]
        return f"{self.caption.title}: {', '.join(rows)}. {self.measure}".rstrip()

    def draw(self, canvas: Canvas, top: int) -> None:
        self.caption.draw(canvas, top)
        frame = Frame(LEFT + 84, top + CAPTION + 44, RIGHT - 14, top + CAPTION + CURVE)
        games = sorted({games for line in self.lines for games, _ in line.points})
        plot = Plot(canvas, frame, games, self.language)
        if self.week_began is not None and self.week_began < games[-1]:
            left = plot.x(self.week_began)
            canvas.box((left, frame.top), (frame.right, frame.bottom), PANEL)
            canvas.line([(left, frame.top - 10), (frame.right, frame.top - 10)], GREY, 4)
            canvas.text((frame.right, frame.top - 32), self.week, SMALL, MUTED, "rm")
        plot.draw_axes()
        canvas.text((RIGHT, frame.bottom + 70), self.axis, SMALL, MUTED, "rm")
        for line in self.lines:
            width = 7 if line.colour == self.caption.colour else 4
            plot.draw_line(line.points, line.colour, width)
        self._draw_key(canvas, frame.bottom + AXIS + 18)

    def _draw_key(self, canvas: Canvas, top: float) -> None:
        for row, line in enumerate(self.lines):
            y = top + LINE * row
            canvas.dot((LEFT + 11, y), 11, line.colour)
            canvas.text((LEFT + 36, y), line.name, SMALL, room=215)
            canvas.text((LEFT + 340, y), line.figure, SMALL, INK, "rm", bold=True)
            if line.has_star:
                _draw_star(canvas, (LEFT + 368, y))
            canvas.text((RIGHT, y), line.earlier, SMALL, MUTED, "rm", room=320)
        y = top + LINE * len(self.lines)
        canvas.text((LEFT, y), self.measure, SMALL, MUTED, room=480)
        if any(line.has_star for line in self.lines):
            canvas.text((RIGHT, y), self.caught_up, SMALL, MUTED, "rm")
            _draw_star(canvas, (RIGHT - text_width(self.caught_up, SMALL) - 24, y))


class PeoplePanel(NamedTuple):
    """Each column is a stretch of time, as wide as it has games. A lone one lies down as a bar."""

    caption: Caption
    legend: Sequence[str] = ()
    columns: Sequence[Sequence[int]] = ()
    span: Sequence[str] = ()

    @property
    def height(self) -> int:
        if not self.columns:
            return CAPTION + FOOT
        return CAPTION + LINE + (COLUMNS + LINE if len(self.columns) > 1 else BAR) + FOOT + 10

    def in_words(self) -> str:
        return ", ".join([self.caption.in_words(), *self.legend]) + "."

    def draw(self, canvas: Canvas, top: int) -> None:
        canvas.box((0, top), (WIDTH, top + self.height), PANEL)
        self.caption.draw(canvas, top)
        draw_legend(canvas, (LEFT, top + CAPTION + 18), self.legend)
        top += CAPTION + LINE + 6
        if len(self.columns) == 1:
            # As a column of its own, each result takes its share of the width.
            _draw_columns(canvas, top, BAR, np.diag(self.columns[0]).tolist())
        elif self.columns:
            _draw_columns(canvas, top, COLUMNS, self.columns)
            first, last = self.span
            canvas.text((LEFT, top + COLUMNS + 28), first, SMALL, MUTED)
            if last != first:
                canvas.text((RIGHT, top + COLUMNS + 28), last, SMALL, MUTED, "rm")


def _draw_columns(canvas: Canvas, top: int, height: int, columns: Sequence[Sequence[int]]) -> None:
    bottom, fills = top + height, list(COLOURS.values())
    for column, left, right in _divide(RIGHT - LEFT, list(map(sum, columns)), 8):
        for result, low, high in _divide(height, columns[column], 3):
            canvas.box((LEFT + left, bottom - high), (LEFT + right, bottom - low), fills[result], 5)


def _divide(length: int, counts: Sequence[int], gap: int) -> Iterator[tuple[int, float, float]]:
    """Each count's index, and where its part begins and ends. A single game gets a sliver."""
    start, sliver = 0.0, 3
    room = length + gap - (gap + sliver) * sum(map(bool, counts))
    for index, count in enumerate(counts):
        if count:
            end = start + sliver + room * count / sum(counts)
            yield index, start, end
            start = end + gap


def _draw_star(canvas: Canvas, centre: Spot) -> None:
    turns = np.arange(10) * math.pi / 5
    corners = np.transpose([np.sin(turns), -np.cos(turns)] * np.tile([1, 0.48], 5))
    canvas.shape((centre + 16 * corners).tolist(), GOLD)


def draw_win_rate(panels: Sequence[CurvePanel | PeoplePanel]) -> bytes:
    canvas, top = Canvas(sum(panel.height for panel in panels)), 0
    for panel in panels:
        panel.draw(canvas, top)
        top += panel.height
    return canvas.png()
