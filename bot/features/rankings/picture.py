"""A rating over time."""

from functools import partial
from typing import NamedTuple

from bot.db.database import Reader
from bot.locales.translator import Translator
from bot.pictures.canvas import BLUE, MARGIN, MUTED, RULE, SMALL, TITLE, WIDTH, Canvas, Illustrated
from bot.pictures.curves import Frame
from bot.ratings.history import load_history
from bot.ratings.standings import Ladder
from bot.ratings.store import load_standings

HEIGHT = 440
FRAME = Frame(left=112, top=108, right=WIDTH - MARGIN - 8, bottom=HEIGHT - 72)
# Between the lines across it: the smallest of these that gives no more than five.
STEPS = 25, 50, 100, 200, 500, 1000, 2000


class GraphPoint(NamedTuple):
    moment: int
    rating: int


async def load_graph(reader: Reader, player: str, ladder: Ladder, now: int) -> list[GraphPoint]:
    """Each figure that the person was shown, with what idle months took, up to today's."""
    points: list[GraphPoint] = []
    for change in await load_history(reader, player, ladder):
        if not points or points[-1].rating != change.before:
            points.append(GraphPoint(change.moment, change.before))
        if change.after != change.before:
            points.append(GraphPoint(change.moment, change.after))
    standing = (await load_standings(reader, [player], [ladder])).get((player, ladder))
    if points and standing and points[-1].rating != standing.displayed:
        points.append(GraphPoint(now, standing.displayed))
    return points


def graph_of(tr: Translator, points: list[GraphPoint]) -> Illustrated | None:
    if len(points) < 2:
        return None
    first, last = points[0], points[-1]
    ratings = [point.rating for point in points]
    draw = partial(_draw, tr("stats.chart"), ratings, *tr.axis_ends(first.moment, last.moment))
    return Illustrated("", tr("stats.alt", first=first.rating, last=last.rating), draw)


def _draw(title: str, ratings: list[int], start: str, end: str) -> bytes:
    canvas = Canvas(HEIGHT, title)
    step = next(step for step in STEPS if max(ratings) // step - min(ratings) // step < 4)
    low, high = min(ratings) // step * step, (max(ratings) // step + 1) * step
    for rating in range(low, high + 1, step):
        y = FRAME.y((rating - low) / (high - low))
        canvas.line([(FRAME.left, y), (FRAME.right, y)], RULE, 1)
        canvas.text((FRAME.left - 14, y), str(rating), SMALL, MUTED, "rm")
    # Each change gets the same room, or an evening's games would be one upright line.
    room = (FRAME.right - FRAME.left) / (len(ratings) - 1)
    line = [
        (FRAME.left + index * room, FRAME.y((rating - low) / (high - low)))
        for index, rating in enumerate(ratings)
    ]
    canvas.fade(line, FRAME.bottom, BLUE)
    canvas.line(line, BLUE, 5)
    canvas.dot(line[-1], 9, BLUE)
    canvas.text((WIDTH - MARGIN, 48), str(ratings[-1]), TITLE, BLUE, "rm", bold=True)
    width = FRAME.right - FRAME.left
    if start == end:
        canvas.text((FRAME.left + width / 2, HEIGHT - 36), start, SMALL, MUTED, "mm")
    else:
        canvas.text((FRAME.left, HEIGHT - 36), start, SMALL, MUTED, room=0.48 * width)
        canvas.text((FRAME.right, HEIGHT - 36), end, SMALL, MUTED, "rm", room=0.48 * width)
    return canvas.png()
