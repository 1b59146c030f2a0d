"""What a chart shows. Every figure was recorded as it was learned, so nothing is measured here."""

from typing import NamedTuple

from bot.context import Context, Progress
from bot.db.database import Reader
from bot.features.charts.store import Tally, load_history
from bot.pictures.curves import COLOURS, Curve
from bot.players.person import EVERYWHERE
from bot.training.checkpoints import DraftMetadata
from bot.training.in_play import WeightsInPlay
from bot.training.rounds import BEGINNER
from bot.training.store import Kind, peek_metadata
from learner.brain import Level
from learner.game.rules import Rules
from learner.measure import Point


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
    """The curves that training recorded. They end at the weights in play, also after a rollback."""
    draft = await peek_metadata(reader, rules, Kind.DRAFT, DraftMetadata)
    safe = in_play.safe(rules).metadata
    earlier = [point for point in draft.curves.get(Level.MASTER, []) if point[0] < safe.trained]
    return {
        Level.MASTER: [*earlier, (safe.trained, dict(safe.won))] if safe.won else [],
        Level.CLASSIC: in_play.classic(rules).metadata.curves.get(Level.CLASSIC, []),
    }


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
        baseline = next((name for _, won in points for name in won if name != BEGINNER), BEGINNER)
        curve = [(games, {"won": won[baseline]}) for games, won in points if baseline in won]
    history = await load_history(reader, rules.name, server, level)
    return Chart(rules, view, curve, baseline, pupil, history, level)
