"""The win-rate chart: a learning curve, and under it the results against people."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bot.pictures.canvas import (
    MEDAL_COLOURS,
    MUTED,
    PANEL,
    PAPER,
    RULE,
    SMALL,
    TITLE,
    WIDTH,
    Canvas,
    Spot,
    text_width,
)
from bot.pictures.curves import COLOURS, Curve, Frame, Plot, draw_legend

LEFT, RIGHT = 40, WIDTH - 40
# The heights of a panel's parts.
HEAD, CURVE, AXIS, COLUMNS, BAR, LINE, FOOT = 184, 280, 90, 110, 44, 40, 24
GOLD = MEDAL_COLOURS[0]


class Caption(NamedTuple):
    title: str
    note: str
    figure: str = ""
    # The result whose share the figure is.
    result: str = "won"

    def draw(self, canvas: Canvas, top: float, legend: Sequence[str]) -> None:
        room = RIGHT - LEFT - text_width(self.figure, 88, bold=True) - 20
        canvas.text((LEFT, top + 52), self.title, TITLE, bold=True, room=room)
        canvas.text((LEFT, top + 96), self.note, SMALL, MUTED, room=room)
        canvas.text((RIGHT, top + 72), self.figure, 88, COLOURS[self.result], "rm", bold=True)
        draw_legend(canvas, (LEFT, top + 146), legend)


class CurvePanel(NamedTuple):
    caption: Caption
    legend: Sequence[str]
    curve: Curve
    axis: str
    milestones_title: str
    milestones: Sequence[tuple[int, str]]
    language: str

    @property
    def height(self) -> int:
        rows = math.ceil(len(self.milestones) / 2)
        return HEAD + CURVE + AXIS + (LINE * (rows + 1) + 16 if rows else 0) + FOOT

    def in_words(self) -> str:
        lines = [f"{self.caption.title}, {self.caption.note}: {', '.join(self.legend)}."]
        if reached := ", ".join(f"{name} ({games})" for games, name in self.milestones):
            lines.append(f"{self.milestones_title}: {reached}.")
        return "\n".join(lines) if self.legend else ""

    def draw(self, canvas: Canvas, top: int) -> None:
        self.caption.draw(canvas, top, self.legend)
        frame = Frame(LEFT + 84, top + HEAD + 6, RIGHT - 14, top + HEAD + CURVE)
        plot = Plot(canvas, frame, [games for games, _ in self.curve], self.language)
        if len(line := plot.spots(self.curve, self.caption.result)) == len(self.curve) > 1:
            canvas.fade(line, frame.bottom, COLOURS[self.caption.result])
        plot.draw_shares(self.curve, bold=self.caption.result)
        canvas.text((RIGHT, frame.bottom + 70), self.axis, SMALL, MUTED, "rm")
        for games, _ in self.milestones:
            x = plot.x(games)
            _draw_star(canvas, (x, float(np.interp(x, *np.transpose(line)))))
        if self.milestones:
            self._draw_key(canvas, frame.bottom + AXIS + 36)

    def _draw_key(self, canvas: Canvas, top: float) -> None:
        _draw_star(canvas, (LEFT + 13, top))
        canvas.text((LEFT + 38, top), self.milestones_title, SMALL, MUTED, room=RIGHT - LEFT - 38)
        rows, half = math.ceil(len(self.milestones) / 2), (RIGHT - LEFT) / 2
        indent = text_width(str(self.milestones[-1][0]), SMALL, bold=True) + 12
        for index, (games, name) in enumerate(self.milestones):
            x, y = LEFT + indent + index // rows * half, top + LINE * (index % rows + 1)
            canvas.text((x - 12, y), str(games), SMALL, GOLD, "rm", bold=True)
            canvas.text((x, y), name, SMALL, room=half - indent - 8)


class PeoplePanel(NamedTuple):
    """Each column is a stretch of time, as wide as it has games. A lone one lies down as a bar."""

    caption: Caption
    legend: Sequence[str] = ()
    columns: Sequence[Sequence[int]] = ()
    span: Sequence[str] = ()

    @property
    def height(self) -> int:
        return HEAD + (COLUMNS + LINE if len(self.columns) > 1 else BAR) + FOOT

    def in_words(self) -> str:
        return f"{self.caption.title}, {self.caption.note}{', '.join(('', *self.legend))}."

    def draw(self, canvas: Canvas, top: int) -> None:
        canvas.box((0, top), (WIDTH, top + self.height), PANEL)
        self.caption.draw(canvas, top, self.legend)
        top, columns, tall = top + HEAD - 6, self.columns, COLUMNS
        if not columns:
            canvas.box((LEFT, top), (RIGHT, top + BAR), RULE, 5)
        elif len(columns) == 1:
            columns, tall = np.diag(columns[0]).tolist(), BAR
        else:
            canvas.text((LEFT, top + tall + 30), self.span[0], SMALL, MUTED)
            canvas.text((RIGHT, top + tall + 30), self.span[1], SMALL, MUTED, "rm")
        y, fills = top + tall, list(COLOURS.values())
        for column, left, right in _divide(RIGHT - LEFT, list(map(sum, columns)), 8):
            for result, low, high in _divide(tall, columns[column], 3):
                canvas.box((LEFT + left, y - high), (LEFT + right, y - low), fills[result], 5)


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
    # The dark edge keeps stars apart where they overlap.
    for radius, colour in ((23, PAPER), (17, GOLD)):
        canvas.shape((centre + radius * corners).tolist(), colour)


def draw_win_rate(panels: Sequence[CurvePanel | PeoplePanel]) -> bytes:
    canvas, top = Canvas(sum(panel.height for panel in panels)), 0
    for panel in panels:
        panel.draw(canvas, top)
        top += panel.height
    return canvas.png()
