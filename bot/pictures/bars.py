"""A few figures, as bars."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from bot.pictures.canvas import MARGIN, PANEL, SMALL, WIDTH, Canvas, Illustrated

# Room above the bars for the title, and the height of a bar's row.
HEADING, ROW = 116, 84


class Bar(NamedTuple):
    name: str
    figure: str
    length: float  # from 0 to 1
    colour: str


def with_bars(text: str, title: str, bars: Sequence[Bar]) -> Illustrated:
    alt_text = "\n".join([title, *(f"{bar.name}: {bar.figure}" for bar in bars)])
    return Illustrated(text, alt_text, partial(draw_bars, title, bars))


def draw_bars(title: str, bars: Sequence[Bar]) -> bytes:
    canvas, room = Canvas(HEADING - 20 + ROW * len(bars), title), WIDTH - 2 * MARGIN
    for row, (name, figure, length, colour) in enumerate(bars):
        y = HEADING + ROW * row
        canvas.text((MARGIN, y), name, SMALL, room=room - 130)
        canvas.text((WIDTH - MARGIN, y), figure, SMALL, anchor="rm", bold=True)
        canvas.box((MARGIN, y + 22), (WIDTH - MARGIN, y + 38), PANEL)
        canvas.box((MARGIN, y + 22), (MARGIN + room * length, y + 38), colour)
    return canvas.png()
