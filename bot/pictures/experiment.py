"""The textbook experiment: its results, and its seven weights, against training games."""

import math
from collections.abc import Mapping, Sequence

from bot.pictures.canvas import (
    BLUE,
    BODY,
    GREEN,
    MARGIN,
    MEDAL_COLOURS,
    MUTED,
    PURPLE,
    SMALL,
    WIDTH,
    Canvas,
    Spot,
)
from bot.pictures.curves import COLOURS, Frame, Plot, draw_legend
from learner.textbook.experiment import Spread, Stage
from learner.textbook.features import MEANINGS

LEFT, RIGHT, ROW = MARGIN + 88, WIDTH - MARGIN - 20, 40
RESULTS = Frame(LEFT, 190, RIGHT, 370), Frame(LEFT, 490, RIGHT, 670)
WEIGHTS = Frame(LEFT, 790, RIGHT, 1070)
# The two weights of a kind of line share a colour.
WEIGHT_COLOURS = MUTED, GREEN, GREEN, PURPLE, PURPLE, MEDAL_COLOURS[0], MEDAL_COLOURS[0]


def draw_experiment(
    results: Mapping[str, Sequence[Spread]], stages: Sequence[Stage], notes: Sequence[str]
) -> bytes:
    """`results` are by the opponent that measured them, and `stages` are one run's."""
    notes_top = round(WEIGHTS.bottom) + 8 * ROW
    canvas = Canvas(notes_top + ROW * len(notes), "The textbook learner")
    draw_legend(canvas, (MARGIN, 98), list(COLOURS))
    for frame, (name, curve) in zip(RESULTS, results.items(), strict=False):
        canvas.text((MARGIN, frame.top - 40), f"Against {name}", BODY, bold=True)
        plot = Plot(canvas, frame, [spread.games for spread in curve])
        lower = [(plot.x(spread.games), frame.y(spread.least_won)) for spread in curve]
        upper = [(plot.x(spread.games), frame.y(spread.most_won)) for spread in curve]
        canvas.area([*lower, *reversed(upper)], BLUE)
        plot.draw_shares([(spread.games, spread.mean._asdict()) for spread in curve])
    _draw_weights(plot._replace(frame=WEIGHTS), stages)
    for row, note in enumerate(notes):
        canvas.text((MARGIN, notes_top + ROW * row), note, SMALL, MUTED)
    return canvas.png()


def _draw_weights(plot: Plot, stages: Sequence[Stage]) -> None:
    canvas, ticks = plot.canvas, _round_ticks(stages)

    def share(weight: float) -> float:
        return (weight - ticks[0]) / (ticks[-1] - ticks[0])

    canvas.text((MARGIN, WEIGHTS.top - 40), "Its weights", BODY, bold=True)
    for tick in ticks:
        plot.draw_level(share(tick), f"{tick:g}")
    plot.draw_games()
    canvas.text((WIDTH / 2, WEIGHTS.bottom + 72), "Training games", SMALL, MUTED, "mm")
    for index, meaning in enumerate(MEANINGS):
        spots = [(plot.x(stage.games), WEIGHTS.y(share(stage.weights[index]))) for stage in stages]
        canvas.line(spots, WEIGHT_COLOURS[index], 3)
        for spot in spots:
            _draw_marker(canvas, spot, 8, index)
        row, column = divmod(index + 1, 2) if index else (0, 0)  # the bias has a row to itself
        x, y = MARGIN + column * (WIDTH / 2 - MARGIN), WEIGHTS.bottom + ROW * (3.2 + row)
        _draw_marker(canvas, (x + 10, y), 12, index)
        canvas.text((x + 28, y), f"w{index} {meaning}", SMALL - 2)


def _draw_marker(canvas: Canvas, spot: Spot, radius: int, weight: int) -> None:
    """Mine point up, theirs point down, and the bias is a square."""
    is_bias, is_mine = weight == 0, weight % 2 == 1
    sides = 4 if is_bias else 3
    turn = 0 if is_bias or is_mine else 180
    canvas.polygon(spot, radius, sides, turn, WEIGHT_COLOURS[weight])


def _round_ticks(stages: Sequence[Stage]) -> list[float]:
    """A few round numbers that span every weight, and zero."""
    values = [0, *(weight for stage in stages for weight in stage.weights)]
    least_step = (max(values) - min(values)) / 5
    power = 10 ** math.floor(math.log10(least_step))
    step = next(power * size for size in (1, 2, 5, 10) if power * size >= least_step)
    first, last = math.floor(min(values) / step), math.ceil(max(values) / step)
    return [step * count for count in range(first, last + 1)]
