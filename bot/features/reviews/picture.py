"""A review's pictures: the marked board above who was winning, and the replay."""

import io
from collections.abc import Mapping

from PIL import Image

from bot.pictures.canvas import BODY, GREY, INK, MARGIN, PAPER, RULE, SMALL, WIDTH, Canvas, tint
from bot.pictures.diagram import SIZE, Grid, colour_of, draw_board
from learner.analysis.review import Review
from learner.game.rules import Position, Side

LEFT, RIGHT = MARGIN, WIDTH - MARGIN
# From the middle of the line to a certain win, and to the words beyond that.
REACH, LABELS = 64, 92
PIN = 24
# A replay is cut to the board, and reduced, since Pillow holds all of its frames at once.
SIDE, SCALE = (WIDTH - SIZE) / 2 - 50, 0.7
# Milliseconds: for a move, and for the deciding one and the ending.
PACE, PAUSE = 800, 3000


def draw_replay(final: Position, deciding: int, captions: Mapping[int, str], ending: str) -> bytes:
    """A GIF with a frame for each move, and one for the `ending`.

    The `deciding` move, counted from 1, keeps its mark while it is on the board.
    """
    scenes = [(position, captions.get(n, "")) for n, position in enumerate(final.history())]
    durations = [PACE] * len(scenes)
    if deciding in captions:
        durations[deciding] = PAUSE
    scenes.append((final, ending))
    durations.append(PAUSE)
    # With one palette for all, a frame stores only what has changed. The last has every colour.
    palette = _frame(final, deciding, ending).quantize(63, Image.Quantize.MAXCOVERAGE)
    frames = (
        _frame(position, deciding, caption).quantize(palette=palette, dither=Image.Dither.NONE)
        for position, caption in scenes
    )
    file = io.BytesIO()
    next(frames).save(file, "GIF", save_all=True, append_images=frames, duration=durations, loop=0)
    return file.getvalue()


def _frame(position: Position, deciding: int, caption: str) -> Image.Image:
    bottom = Grid(position.rules).bottom
    height = bottom + 2 * MARGIN + 8
    canvas = Canvas(height)
    is_on_the_board = deciding > 0 and 0 <= len(position.moves) - deciding < position.rules.memory
    draw_board(canvas, position, mistake=position.moves[deciding - 1] if is_on_the_board else None)
    room = WIDTH - 2 * SIDE - MARGIN
    canvas.text((WIDTH / 2, bottom + MARGIN), caption, BODY, INK, "mm", bold=True, room=room)
    size = round((WIDTH - 2 * SIDE) * SCALE), round(height * SCALE)
    return canvas.image().resize(size, Image.Resampling.BOX, (SIDE, 0, WIDTH - SIDE, height))


def draw_review(review: Review, winning: Mapping[Side, str]) -> bytes:
    """The board shows the most telling moment, or else the end of the game."""
    rules = review.final.rules
    middle = Grid(rules).bottom + MARGIN + LABELS
    canvas = Canvas(middle + LABELS + MARGIN)
    if review.moments:
        moment = review.moments[0]
        draw_board(canvas, moment.after, moment.better, moment.played, moment.advice_is_proved)
    else:
        draw_board(canvas, review.final)
    for side, y in ((Side.X, middle - LABELS), (Side.O, middle + LABELS)):
        canvas.dot((LEFT + 12, y), 12, colour_of(rules, side))
        canvas.text((LEFT + 34, y), winning[side], SMALL)
    _draw_lead(canvas, review, middle)
    return canvas.png()


def _draw_lead(canvas: Canvas, review: Review, middle: float) -> None:
    """A step for each position, which is faint where it is an estimate."""
    rules = review.final.rules
    step = (RIGHT - LEFT) / len(review.lead)
    outline = []
    canvas.line([(LEFT, middle), (RIGHT, middle)], RULE, 2)
    for ply, (value, proved) in enumerate(review.lead):
        left, y = LEFT + ply * step, middle - value * REACH
        colour = tint(colour_of(rules, Side.X if value > 0 else Side.O), 0.9 if proved else 0.35)
        canvas.box((left, min(y, middle)), (left + step, max(y, middle)), colour)
        outline += [(left, y), (left + step, y)]
    canvas.line(outline, INK, 4)
    # Each moment has a height of its own, since they are often neighbours.
    pinned = review.moments or ([review.deciding] if review.deciding else [])
    for rank, moment in reversed(list(enumerate(pinned))):
        pin = LEFT + (moment.ply + 1) * step, middle + (0, -2 * PIN, 2 * PIN)[rank]
        canvas.dot(pin, PIN, GREY if rank else INK)
        canvas.text(pin, str(moment.ply + 1), SMALL, INK if rank else PAPER, "mm", bold=True)
