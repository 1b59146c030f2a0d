"""The win-rate chart: the learning curve, and under it the results against people."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from bot.pictures.canvas import (
    BLUE,
    GREEN,
    GREY,
    INK,
    MUTED,
    ORANGE,
    PANEL,
    RULE,
    SMALL,
    TITLE,
    WIDTH,
    Canvas,
    Spot,
    text_width,
)
from bot.pictures.curves import Frame, short, smooth

LEFT, RIGHT = 40, WIDTH - 40
# The heights of a panel's parts.
CAPTION, CURVE, COLUMNS, BAR, LINE, FOOT = 140, 350, 148, 44, 44, 20
# Won, drawn and lost always stand in this order, so colour is not their only sign.
FILLS = BLUE, GREY, ORANGE


class Caption(NamedTuple):
    title: str
    note: str
    figure: str


class PracticePanel(NamedTuple):
    caption: Caption
    won: float
    curve: Sequence[tuple[int, float]]
    axis: str
    # Names a last stretch, from the curve's end to `won`.
    taught: str = ""
    # Names a flat line at `won`, and the curve, where that is another level's.
    levels: Sequence[str] = ()


class PeoplePanel(NamedTuple):
    """Without `columns`, one bar shows the `total`."""

    caption: Caption
    total: Sequence[int]
    legend: Sequence[str]
    columns: Sequence[Sequence[int]]
    span: Sequence[str]
    note: str

    @property
    def height(self) -> int:
        lines = 2 if self.columns or self.note else 1
        return CAPTION + (COLUMNS if self.columns else BAR) + 12 + lines * LINE + FOOT


def _draw_caption(canvas: Canvas, top: float, caption: Caption) -> None:
    room = RIGHT - LEFT - text_width(caption.figure, 88, bold=True) - 20
    canvas.text((LEFT, top + 54), caption.title, TITLE, bold=True, room=room)
    canvas.text((LEFT, top + 98), caption.note, SMALL, MUTED, room=room)
    canvas.text((RIGHT, top + 74), caption.figure, 88, BLUE, "rm", bold=True)


def _draw_bar(canvas: Canvas, top: float, parts: Sequence[float], fills: Sequence[str]) -> None:
    left, gap = float(LEFT), 6
    room = RIGHT - LEFT - gap * (sum(map(bool, parts)) - 1)
    for part, fill in zip(parts, fills, strict=True):
        if width := room * part / sum(parts):
            canvas.box((left, top), (left + width, top + BAR), fill, 10)
            left += width + gap


def _draw_legend(canvas: Canvas, y: float, names: Sequence[str], fills: Sequence[str]) -> None:
    x, widths = float(LEFT), [text_width(name, SMALL) + 60 for name in names]
    squeeze = min(1, (RIGHT - LEFT + 28) / sum(widths))
    for name, fill, width in zip(names, fills, widths, strict=True):
        canvas.dot((x + 11, y), 11, fill)
        canvas.text((x + 32, y), name, SMALL, room=width * squeeze - 59)
        x += width * squeeze


def _draw_curve(canvas: Canvas, panel: PracticePanel) -> None:
    """The axis is logarithmic, with one step at its start for "no games yet"."""
    end, most_games = RIGHT - 14, panel.curve[-1][0]
    frame = Frame(LEFT + 84, CAPTION + 16, end - 90 * bool(panel.taught), CAPTION + CURVE - 108)
    first = math.log10(min(games for games, _ in panel.curve if games)) - 1
    highest = max(panel.won, *(won for _, won in panel.curve))
    ceiling = next(ceiling for ceiling in (0.1, 0.3, 0.6, 1) if highest <= ceiling)

    def at(games: int, won: float) -> Spot:
        along = (math.log10(games) - first) / (math.log10(most_games) - first) if games else 0
        return frame.left + along * (frame.right - frame.left), frame.y(won / ceiling)

    for share in (0, ceiling / 2, ceiling):
        y = at(0, share)[1]
        canvas.line([(frame.left, y), (end, y)], RULE, 2)
        canvas.text((frame.left - 16, y), f"{share:.0%}", SMALL, MUTED, "rm")
    powers = (10**power for power in range(1, len(str(most_games))))
    ticks = [games for games in powers if frame.left + 50 < at(games, 0)[0] < frame.right - 90]
    for games in (0, *ticks, most_games):
        canvas.text((at(games, 0)[0], frame.bottom + 30), short(games), SMALL, MUTED, "mm")
    canvas.text((RIGHT, frame.bottom + 70), panel.axis, SMALL, MUTED, "rm")

    spots, now = smooth([at(*point) for point in panel.curve]), (end, at(0, panel.won)[1])
    colour = GREY if panel.levels else BLUE
    canvas.fade(spots, frame.bottom, colour)
    canvas.line(spots, colour, 7)
    canvas.dot(spots[0], 9, colour)
    if panel.taught:
        canvas.fade([spots[-1], now], frame.bottom, GREEN)
        canvas.line([spots[-1], now], GREEN, 7)
        canvas.dot(spots[-1], 9, colour)
        _draw_legend(canvas, frame.bottom + 70, [panel.taught], [GREEN])
    if panel.levels:
        canvas.line([(frame.left, now[1]), now], BLUE, 7)
        _draw_legend(canvas, frame.bottom + 70, panel.levels, [BLUE, GREY])
    canvas.dot(now, 15, GREEN if panel.taught else BLUE)
    canvas.dot(now, 7, INK)


def _draw_columns(canvas: Canvas, top: float, columns: Sequence[Sequence[int]]) -> None:
    pitch = (RIGHT - LEFT + 10) / len(columns)
    for index, counts in enumerate(columns):
        left, bottom = LEFT + index * pitch, top + COLUMNS
        for count, fill in zip(counts, FILLS, strict=True):
            if tall := COLUMNS * count / sum(counts):
                gap = min(3, tall / 2)
                canvas.box((left, bottom - tall + gap), (left + pitch - 10, bottom), fill, 5)
                bottom -= tall


def _draw_people(canvas: Canvas, top: int, panel: PeoplePanel) -> None:
    canvas.box((0, top), (WIDTH, top + panel.height), PANEL)
    _draw_caption(canvas, top, panel.caption)
    last_line = top + panel.height - FOOT - LINE / 2
    if panel.columns:
        _draw_columns(canvas, top + CAPTION, panel.columns)
        under = top + CAPTION + COLUMNS + 28
        canvas.text((LEFT, under), panel.span[0], SMALL, MUTED)
        canvas.text((RIGHT, under), panel.span[1], SMALL, MUTED, "rm")
        canvas.text((WIDTH / 2, under), panel.note, SMALL, MUTED, "mm", room=400)
        _draw_legend(canvas, last_line, panel.legend, FILLS)
    else:
        _draw_bar(canvas, top + CAPTION, panel.total, FILLS)
        _draw_legend(canvas, top + CAPTION + BAR + 34, panel.legend, FILLS)
        canvas.text((LEFT, last_line), panel.note, SMALL, MUTED, room=RIGHT - LEFT)


def draw_win_rate(practice: PracticePanel, people: PeoplePanel | None) -> bytes:
    """A part with too little to show is drawn as one bar, or left out."""
    has_curve = len(practice.curve) > 1
    fold = CAPTION + (CURVE if has_curve else BAR + LINE)
    canvas = Canvas(fold + (people.height if people else 0))
    _draw_caption(canvas, 0, practice.caption)
    if has_curve:
        _draw_curve(canvas, practice)
    else:
        _draw_bar(canvas, CAPTION, (practice.won, 1 - practice.won), (BLUE, RULE))
    if people:
        _draw_people(canvas, fold, people)
    return canvas.png()
