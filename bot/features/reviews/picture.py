"""A review's picture: the marked board, and who was winning, move by move."""

from collections.abc import Mapping

from bot.pictures.canvas import GREY, INK, MARGIN, PAPER, RULE, SMALL, WIDTH, Canvas, tint
from bot.pictures.diagram import Grid, colour_of, draw_board
from learner.analysis.review import Analysis
from learner.game.rules import Position, Rules, Side

LEFT, RIGHT = MARGIN, WIDTH - MARGIN
# From the middle of the line to a certain win, and to the words beyond that.
REACH, LABELS = 64, 92
PIN = 24


def draw_review(final: Position, analysis: Analysis, winning: Mapping[Side, str]) -> bytes:
    """The board shows the most telling moment, or else the end of the game."""
    middle = Grid(final.rules).bottom + MARGIN + LABELS
    canvas = Canvas(middle + LABELS + MARGIN)
    if analysis.moments:
        moment = analysis.moments[0]
        draw_board(canvas, moment.position.play(moment.played), moment.better)
    else:
        draw_board(canvas, final)
    for side, y in ((Side.X, middle - LABELS), (Side.O, middle + LABELS)):
        canvas.dot((LEFT + 12, y), 12, colour_of(final.rules, side))
        canvas.text((LEFT + 34, y), winning[side], SMALL)
    _draw_lead(canvas, final.rules, analysis, middle)
    return canvas.png()


def _draw_lead(canvas: Canvas, rules: Rules, analysis: Analysis, middle: float) -> None:
    """A step for each position, which is faint where it is an estimate."""
    step, outline = (RIGHT - LEFT) / len(analysis.lead), []
    canvas.line([(LEFT, middle), (RIGHT, middle)], RULE, 2)
    for ply, (value, proved) in enumerate(analysis.lead):
        left, y = LEFT + ply * step, middle - value * REACH
        colour = tint(colour_of(rules, Side.X if value > 0 else Side.O), 0.9 if proved else 0.35)
        canvas.box((left, min(y, middle)), (left + step, max(y, middle)), colour)
        outline += [(left, y), (left + step, y)]
    canvas.line(outline, INK, 4)
    # Each moment has a height of its own, since they are often neighbours.
    for rank, moment in reversed(list(enumerate(analysis.moments))):
        pin = LEFT + (moment.ply + 1) * step, middle + (0, -2 * PIN, 2 * PIN)[rank]
        canvas.dot(pin, PIN, GREY if rank else INK)
        canvas.text(pin, str(moment.ply + 1), SMALL, INK if rank else PAPER, "mm", bold=True)
