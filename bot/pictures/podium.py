"""The first three of a ranking."""

from typing import NamedTuple

from bot.pictures.canvas import (
    BODY,
    MEDAL_COLOURS,
    PAPER,
    SMALL,
    WIDTH,
    Canvas,
    text_width,
    writable,
)

HEIGHT, STEP_WIDTH, GAP = 420, 236, 14
STEP_TOPS = 168, 224, 264
CROWN = (-30, 0), (-38, -44), (-16, -24), (0, -52), (16, -24), (38, -44), (30, 0)


class Finisher(NamedTuple):
    """Someone on the podium. `place` is 1, 2 or 3, and may be shared."""

    place: int
    name: str
    score: str


def name_lines(name: str) -> list[str]:
    """A name on one line or two. It is left out if it cannot be drawn whole and legibly."""

    def width(lines: list[str]) -> float:
        return max(text_width(line, SMALL, bold=True) for line in lines)

    words = writable(name).split()
    if not words:
        return []
    lines = [" ".join(words)]
    if width(lines) > STEP_WIDTH and len(words) > 1:
        splits = ([" ".join(words[:at]), " ".join(words[at:])] for at in range(1, len(words)))
        lines = min(splits, key=width)
    return lines if width(lines) <= STEP_WIDTH else []


def _draw_step(canvas: Canvas, x: float, finisher: Finisher) -> None:
    medal, top = MEDAL_COLOURS[finisher.place - 1], STEP_TOPS[finisher.place - 1]
    left, right = x - STEP_WIDTH / 2, x + STEP_WIDTH / 2
    canvas.fade([(left, top), (right, top)], HEIGHT, medal)
    canvas.box((left, top - 4), (right, top + 4), medal, 4)
    lines, y = name_lines(finisher.name), top - 36
    letters = BODY + 6 if len(lines) == 1 else SMALL
    for line in reversed(lines):
        canvas.text((x, y), line, letters, anchor="mm", bold=True, room=STEP_WIDTH)
        y -= letters + 4
    if finisher.place == 1:
        canvas.shape([(x + across, y + 4 + down) for across, down in CROWN], medal)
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
