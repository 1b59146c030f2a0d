"""The first three of a ranking."""

from typing import NamedTuple

from bot.pictures.canvas import BODY, MEDAL_COLOURS, PAPER, WIDTH, Canvas, shortened, writable

HEIGHT, STEP_WIDTH, GAP = 420, 236, 14
STEP_TOPS = 168, 224, 264
CROWN = (-30, 0), (-38, -44), (-16, -24), (0, -52), (16, -24), (38, -44), (30, 0)


class Finisher(NamedTuple):
    """`place` is 1, 2 or 3, and may be shared."""

    place: int
    name: str
    score: str


def _draw_step(canvas: Canvas, x: float, finisher: Finisher) -> None:
    medal, top, half = (
        MEDAL_COLOURS[finisher.place - 1],
        STEP_TOPS[finisher.place - 1],
        STEP_WIDTH / 2,
    )
    canvas.fade([(x - half, top), (x + half, top)], HEIGHT, medal)
    canvas.box((x - half, top - 4), (x + half, top + 4), medal, 4)
    name = shortened(writable(finisher.name), BODY, STEP_WIDTH)
    canvas.text((x, top - 36), name, BODY + 6, anchor="mm", bold=True, room=STEP_WIDTH)
    if finisher.place == 1:
        foot = top - 76
        canvas.shape([(x + right, foot + down) for right, down in CROWN], medal)
    size = 72 if finisher.place == 1 else 56
    canvas.text((x, top + size * 0.8), finisher.score, size, medal, "mm", True, STEP_WIDTH - GAP)
    canvas.dot((x, HEIGHT - 44), 24, medal)
    canvas.text((x, HEIGHT - 44), str(finisher.place), BODY, PAPER, "mm", bold=True)


def draw_podium(*finishers: Finisher) -> bytes:
    """Give the best first."""
    canvas = Canvas(HEIGHT)
    left_to_right = [*finishers[1:2], finishers[0], *finishers[2:]]
    for index, finisher in enumerate(left_to_right):
        from_middle = index - (len(finishers) - 1) / 2
        _draw_step(canvas, WIDTH / 2 + from_middle * (STEP_WIDTH + GAP), finisher)
    return canvas.png()
