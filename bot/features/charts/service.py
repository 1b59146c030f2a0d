"""Gathering what a chart shows."""

from typing import NamedTuple

from bot.context import Context
from bot.db.database import Reader
from bot.features.charts.store import Tally, load_history
from bot.pictures.curves import COLOURS, Curve
from bot.players.person import EVERYWHERE
from bot.pupil.service import PupilProgress
from bot.training.curves import BEGINNER, Point
from learner.agents.levels import Level
from learner.game.rules import Rules

# The levels whose practice is recorded. The others play with `master`'s weights, less well.
PRACTISED = Level.MASTER, Level.CLASSIC


class Chart(NamedTuple):
    rules: Rules
    # Whose `curve` it is. A level that has no weights of its own has none.
    view: Level
    curve: Curve | None
    baseline: str
    pupil: PupilProgress
    # The results against people, at the `level` that was asked for or else at all of them.
    history: dict[int, Tally]
    level: Level | None


def named_shares(pupil: PupilProgress) -> Curve:
    return [(games, dict(zip(COLOURS, shares, strict=True))) for games, *shares in pupil.curve]


def _shares(point: Point, baseline: str) -> dict[str, float]:
    won, lost = point.won[baseline], point.lost.get(baseline)
    return {"won": won} | ({} if lost is None else {"drawn": max(1 - won - lost, 0), "lost": lost})


async def load_chart(
    context: Context,
    reader: Reader,
    rules: Rules,
    server: int | None,
    level: Level | None,
    view: Level | None = None,
) -> Chart:
    """With no `server`, it has the results on every server, and the pupil that belongs to none."""
    pupil = await context.pupils.progress(server or EVERYWHERE, rules)
    view = view or level or (Level.PUPIL if pupil.games else Level.MASTER)
    curve, baseline = None, BEGINNER
    if view is Level.PUPIL:
        curve = named_shares(pupil)
    elif view in PRACTISED:
        points = await context.in_play.curve(reader, rules, view)
        # A game brings a baseline of its own where the beginner soon loses every time.
        baseline = next((name for it in points for name in it.won if name != BEGINNER), BEGINNER)
        curve = [
            (point.games, _shares(point, baseline)) for point in points if baseline in point.won
        ]
    history = await load_history(reader, rules.name, server, level)
    return Chart(rules, view, curve, baseline, pupil, history, level)
