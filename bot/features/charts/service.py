"""What a chart shows. Every figure was recorded as it was learned, so nothing is measured here."""

from typing import NamedTuple

from bot.context import Context, Progress
from bot.db.database import Reader
from bot.features.charts.store import Tally, load_history
from bot.pictures.curves import COLOURS, Curve
from bot.players.person import EVERYWHERE
from bot.training.curves import BEGINNER, Point
from bot.training.in_play import WeightsInPlay
from learner.agents.levels import Level
from learner.game.rules import Rules


class Chart(NamedTuple):
    rules: Rules
    # Whose `curve` it is. Only some levels have weights, and so a curve, of their own.
    view: Level
    curve: Curve | None
    baseline: str
    pupil: Progress
    # The results against people, at the `level` that was asked for or else at all of them.
    history: dict[int, Tally]
    level: Level | None


def named_shares(pupil: Progress) -> Curve:
    return [(games, dict(zip(COLOURS, shares, strict=True))) for games, *shares in pupil.curve]


async def load_practice(
    reader: Reader, in_play: WeightsInPlay, rules: Rules
) -> dict[Level, list[Point]]:
    return {it: await in_play.curve(reader, rules, it) for it in (Level.MASTER, Level.CLASSIC)}


async def load_chart(
    context: Context,
    reader: Reader,
    rules: Rules,
    server: int | None,
    level: Level | None,
    view: Level | None = None,
) -> Chart:
    """With no `server`, it has the results on every server, and the pupil that belongs to none."""
    pupil = await context.progress(server or EVERYWHERE, rules)
    view = view or level or (Level.PUPIL if pupil.games else Level.MASTER)
    curve, baseline = None, BEGINNER
    if view is Level.PUPIL:
        curve = named_shares(pupil)
    elif (points := (await load_practice(reader, context.in_play, rules)).get(view)) is not None:
        # A game brings a baseline of its own where the beginner soon loses every time.
        baseline = next(
            (name for _, won, _ in points for name in won if name != BEGINNER), BEGINNER
        )
        curve = [(games, {"won": won[baseline]}) for games, won, _ in points if baseline in won]
    history = await load_history(reader, rules.name, server, level)
    return Chart(rules, view, curve, baseline, pupil, history, level)
