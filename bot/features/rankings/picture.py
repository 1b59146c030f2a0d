"""A rating over time."""

from functools import partial

from bot.locales.translator import Translator
from bot.pictures.canvas import BLUE, MARGIN, MUTED, RULE, SMALL, TITLE, WIDTH, Canvas, Illustrated
from bot.pictures.curves import Frame
from bot.ratings.standings import RatingPoint

HEIGHT = 440
FRAME = Frame(left=112, top=108, right=WIDTH - MARGIN - 8, bottom=HEIGHT - 72)
# Between the lines across it: the smallest of these that gives no more than five.
STEPS = 25, 50, 100, 200, 500, 1000, 2000


def history_of(tr: Translator, points: list[RatingPoint]) -> Illustrated | None:
    if len(points) < 2:
        return None
    first, last = points[0], points[-1]
    draw = partial(_draw, tr("stats.chart"), points, *tr.axis_ends(first.moment, last.moment))
    return Illustrated("", tr("stats.alt", first=first.rating, last=last.rating), draw)


def _draw(title: str, points: list[RatingPoint], start: str, end: str) -> bytes:
    canvas, ratings = Canvas(HEIGHT, title), [point.rating for point in points]
    step = next(step for step in STEPS if max(ratings) // step - min(ratings) // step < 4)
    low, high = min(ratings) // step * step, (max(ratings) // step + 1) * step
    for rating in range(low, high + 1, step):
        y = FRAME.y((rating - low) / (high - low))
        canvas.line([(FRAME.left, y), (FRAME.right, y)], RULE, 1)
        canvas.text((FRAME.left - 14, y), str(rating), SMALL, MUTED, "rm")
    # Each change gets the same room, or an evening's games would be one upright line.
    room = (FRAME.right - FRAME.left) / (len(points) - 1)
    line = [
        (FRAME.left + index * room, FRAME.y((rating - low) / (high - low)))
        for index, rating in enumerate(ratings)
    ]
    canvas.fade(line, FRAME.bottom, BLUE)
    canvas.line(line, BLUE, 5)
    canvas.dot(line[-1], 9, BLUE)
    canvas.text((WIDTH - MARGIN, 48), str(ratings[-1]), TITLE, BLUE, "rm", bold=True)
    canvas.text((FRAME.left, HEIGHT - 36), start, SMALL, MUTED)
    canvas.text((FRAME.right, HEIGHT - 36), end, SMALL, MUTED, "rm")
    return canvas.png()
