"""Gathering what a chart shows."""

from collections.abc import Mapping
from typing import NamedTuple

from bot.context import Context
from bot.db.database import Reader
from bot.features.charts.store import Tally, load_history
from bot.players.person import EVERYWHERE
from bot.pupil.record import OwnResults, PupilRecord
from bot.pupil.store import PupilKey, load_record
from bot.training.curves import Point
from bot.training.queue import Learner, count_waiting
from learner.agents.levels import Level
from learner.game.rules import Rules

# The levels whose practice is recorded. The others play with `master`'s weights, less well.
PRACTISED = Level.MASTER, Level.CLASSIC


class Chart(NamedTuple):
    rules: Rules
    # Whom it is about, and that one's results against people.
    level: Level
    history: dict[int, Tally]
    now: int
    pupil: PupilRecord
    # The games that it has yet to learn.
    waiting: int = 0
    # For another level: its tests, if it is `PRACTISED`, and the games behind its weights.
    curve: list[Point] | None = None
    own_games: int = 0
    people_games: int = 0


async def load_chart(
    context: Context, reader: Reader, rules: Rules, server: int | None, level: Level | None
) -> Chart:
    """With no `server`, a level's results are those on every server.

    With no `level`, it is about the pupil, unless that has seen no game.
    """
    key = PupilKey(server or EVERYWHERE, rules.name)
    pupil = await load_record(reader, key)
    waiting = await count_waiting(reader, Learner.PUPIL, key.board, key.server)
    level = level or (Level.PUPIL if pupil.games or waiting else Level.MASTER)
    if level is Level.PUPIL:
        history = await load_history(reader, rules.name, key.server, level)
        history = latest_part(history, pupil.results)
        return Chart(rules, level, history, context.clock(), pupil, waiting)

    in_play = context.in_play
    weights = in_play.classic(rules) if level is Level.CLASSIC else in_play.champion(rules)
    learner = Learner.CLASSIC if level is Level.CLASSIC else Learner.NETWORK
    return Chart(
        rules,
        level,
        await load_history(reader, rules.name, server, level),
        context.clock(),
        pupil,
        waiting=await count_waiting(reader, learner, rules.name),
        curve=await in_play.curve(reader, rules, level) if level in PRACTISED else None,
        own_games=weights.metadata.trained,
        people_games=weights.metadata.people_games,
    )


def latest_part(history: Mapping[int, Tally], results: OwnResults) -> dict[int, Tally]:
    """The end of a history, with just these results. What came before was another pupil's."""
    left, part = Tally(*results), {}
    for moment in reversed(list(history)):
        taken = Tally(*map(min, history[moment], left))
        left = Tally(left.won - taken.won, left.drawn - taken.drawn, left.lost - taken.lost)
        if any(taken):
            part[moment] = taken
    return dict(sorted(part.items()))
