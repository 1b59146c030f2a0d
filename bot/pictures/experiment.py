"""The textbook experiment: games won, and the seven weights, against training games."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bot.pictures.canvas import (
    BLUE,
    BODY,
    GREEN,
    MARGIN,
    MEDAL_COLOURS,
    MUTED,
    ORANGE,
    PURPLE,
    RULE,
    SMALL,
    WIDTH,
    Canvas,
    Spot,
)
from bot.pictures.curves import Frame, short
from learner.textbook.experiment import Spread, Stage
from learner.textbook.features import MEANINGS

LEFT, RIGHT = MARGIN + 80, WIDTH - MARGIN - 20
WINS, WEIGHTS = Frame(LEFT, 150, RIGHT, 430), Frame(LEFT, 570, RIGHT, 890)
ROW = 40


class Marker(NamedTuple):
    """A curve has a shape as well as a colour: a regular polygon, turned so many degrees."""

    colour: str
    sides: int
    turn: int = 0

    def draw(self, canvas: Canvas, spot: Spot, radius: int) -> None:
        canvas.polygon(spot, radius + 6 // self.sides, self.sides, self.turn, self.colour)


OPPONENT_MARKERS = Marker(BLUE, 24), Marker(ORANGE, 4)
# The two weights of a kind of line share a colour. Mine points up, and theirs down.
WEIGHT_MARKERS = (
    Marker(MUTED, 24),
    *(Marker(colour, 3, turn) for colour in (GREEN, PURPLE, MEDAL_COLOURS[0]) for turn in (0, 180)),
)


class Panel(NamedTuple):
    """Its games are on a logarithmic axis, with one step at the start for "no games yet"."""

    canvas: Canvas
    frame: Frame
    powers: int
    # The values that get a grid line, from the lowest to the highest.
    ticks: Sequence[float]

    def spot(self, games: int, value: float) -> Spot:
        along = (math.log10(games) + 1 if games else 0) / (self.powers + 1)
        height = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return self.frame.left + along * (self.frame.right - self.frame.left), self.frame.y(height)

    def draw_axes(self, tick_format: str) -> None:
        for tick in self.ticks:
            left, y = self.spot(0, tick)
            self.canvas.line([(left, y), (self.frame.right, y)], RULE, 1 if tick else 3)
            self.canvas.text((left - 14, y), format(tick, tick_format), SMALL, MUTED, "rm", room=90)
        for games in (0, *(10**power for power in range(self.powers + 1))):
            x, y = self.spot(games, self.ticks[0])
            self.canvas.text((x, y + 30), short(games), SMALL, MUTED, "mm")

    def draw_curve(self, points: Sequence[tuple[int, float]], marker: Marker) -> None:
        spots = [self.spot(*point) for point in points]
        self.canvas.line(spots, marker.colour, 3)
        for spot in spots:
            marker.draw(self.canvas, spot, 6)


def draw_experiment(
    results: Mapping[str, Sequence[Spread]], stages: Sequence[Stage], notes: Sequence[str]
) -> bytes:
    """`results` are by the opponent that measured them, and `stages` are one run's."""
    most_games = max(spread.games for curve in results.values() for spread in curve)
    powers = math.ceil(math.log10(max(most_games, 1)))
    notes_top = round(WEIGHTS.bottom) + 8 * ROW
    canvas = Canvas(notes_top + ROW * len(notes), "Games won by the textbook learner")
    _draw_wins(Panel(canvas, WINS, powers, (0, 0.25, 0.5, 0.75, 1)), results)
    _draw_weights(Panel(canvas, WEIGHTS, powers, _round_ticks(stages)), stages)
    for row, note in enumerate(notes):
        canvas.text((MARGIN, notes_top + ROW * row), note, SMALL, MUTED)
    return canvas.png()


def _draw_wins(panel: Panel, results: Mapping[str, Sequence[Spread]]) -> None:
    panel.draw_axes(".0%")
    for column, (name, curve) in enumerate(results.items()):
        marker = OPPONENT_MARKERS[column]
        lower = [panel.spot(spread.games, spread.least_won) for spread in curve]
        upper = [panel.spot(spread.games, spread.most_won) for spread in curve]
        panel.canvas.area([*lower, *reversed(upper)], marker.colour)
        panel.draw_curve([(spread.games, spread.mean.won) for spread in curve], marker)
        _draw_key(panel.canvas, column, WINS.top - 46, marker, f"against {name}")


def _draw_weights(panel: Panel, stages: Sequence[Stage]) -> None:
    canvas = panel.canvas
    canvas.text((MARGIN, WEIGHTS.top - 50), "Its weights", BODY, bold=True)
    panel.draw_axes("g")
    canvas.text((WIDTH / 2, WEIGHTS.bottom + 72), "Training games", SMALL, MUTED, "mm")
    for index, (marker, meaning) in enumerate(zip(WEIGHT_MARKERS, MEANINGS, strict=True)):
        panel.draw_curve([(stage.games, stage.weights[index]) for stage in stages], marker)
        row, column = divmod(index + 1, 2) if index else (0, 0)  # the bias has a row to itself
        _draw_key(canvas, column, WEIGHTS.bottom + ROW * (3.2 + row), marker, f"w{index} {meaning}")


def _draw_key(canvas: Canvas, column: int, y: float, marker: Marker, text: str) -> None:
    x = MARGIN + column * (WIDTH / 2 - MARGIN)
    marker.draw(canvas, (x + 10, y), 10)
    canvas.text((x + 28, y), text, SMALL - 2)


def _round_ticks(stages: Sequence[Stage]) -> list[float]:
    """A few round numbers that span every weight, and zero."""
    values = [0, *(weight for stage in stages for weight in stage.weights)]
    least_step = (max(values) - min(values)) / 5
    power = 10 ** math.floor(math.log10(least_step))
    step = next(power * size for size in (1, 2, 5, 10) if power * size >= least_step)
    first, last = math.floor(min(values) / step), math.ceil(max(values) / step)
    return [step * count for count in range(first, last + 1)]
