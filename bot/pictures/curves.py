"""What charts of learning share: an axis of games, and the shares won, drawn and lost on it."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from babel.numbers import format_compact_decimal, format_percent

from bot.pictures.canvas import (
    BLUE,
    GREY,
    MUTED,
    ORANGE,
    RULE,
    SMALL,
    WIDTH,
    Canvas,
    Spot,
    text_width,
)

COLOURS = {"won": BLUE, "drawn": GREY, "lost": ORANGE}
# So many games, and the share of each result in a test then.
Curve = Sequence[tuple[int, Mapping[str, float]]]


class Frame(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def y(self, share: float) -> float:
        return self.bottom - share * (self.bottom - self.top)


class Plot(NamedTuple):
    """Most is learned early, so the `games` at which it was tested lie on a logarithmic axis."""

    canvas: Canvas
    frame: Frame
    games: Sequence[int]
    language: str = "en"

    def x(self, games: int) -> float:
        first = next(filter(None, self.games), 1)
        along = math.log1p(games / first) / math.log1p(max([first, *self.games]) / first)
        return self.frame.left + along * (self.frame.right - self.frame.left)

    def draw_level(self, share: float, label: str) -> None:
        y = self.frame.y(share)
        self.canvas.line([(self.frame.left, y), (self.frame.right, y)], RULE, 2)
        self.canvas.text((self.frame.left - 18, y), label, SMALL, MUTED, "rm", room=90)

    def draw_games(self) -> None:
        """Labels both ends, and then the roundest numbers that have room."""
        most = max(self.games, default=0)
        round_ones = (digit * 10**power for digit in (1, 3) for power in range(len(str(most))))
        taken: list[tuple[float, float]] = []
        for games in (0, most, *(games for games in round_ones if games < most)):
            short = format_compact_decimal(games, locale=self.language, fraction_digits=1)
            label = short if most >= 10_000 else str(games)
            half = text_width(label, SMALL) / 2
            x = min(self.x(games), WIDTH - 16 - half)
            if all(abs(x - other) > half + reach + 22 for other, reach in taken):
                taken.append((x, half))
                self.canvas.text((x, self.frame.bottom + 32), label, SMALL, MUTED, "mm")

    def draw_axes(self) -> None:
        for share in (0, 0.5, 1):
            self.draw_level(share, format_percent(share, locale=self.language))
        self.draw_games()

    def draw_line(self, points: Sequence[tuple[int, float]], colour: str, width: int) -> None:
        """Through the share after each number of games, with a dot at its end."""
        spots = [(self.x(games), self.frame.y(share)) for games, share in points]
        if len(spots) > 1:
            self.canvas.line(spots, colour, width)
        self.canvas.dot(spots[-1], 2 * width, colour)

    def draw_shares(self, curve: Curve) -> None:
        """The axes, and a line for each result."""
        self.draw_axes()
        for result, colour in COLOURS.items():
            self.draw_line([(games, shares[result]) for games, shares in curve], colour, 4)


def draw_legend(canvas: Canvas, spot: Spot, names: Sequence[str]) -> None:
    """Names the results, or the first of them."""
    (x, y), widths = spot, [text_width(name, SMALL) + 60 for name in names]
    squeeze = min(1, (WIDTH - 2 * x + 28) / (sum(widths) or 1))
    for name, colour, width in zip(names, COLOURS.values(), widths, strict=False):
        canvas.dot((x + 11, y), 11, colour)
        canvas.text((x + 32, y), name, SMALL, room=width * squeeze - 59)
        x += width * squeeze
