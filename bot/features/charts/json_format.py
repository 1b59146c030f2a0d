"""Every figure of `tinkertoe winrate --json`. Those of the levels are measured on the spot."""

import time
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple, TypeVar

from bot.context import Context
from bot.features.charts.service import load_practice, named_shares
from bot.features.charts.store import load_history, total
from bot.players.person import EVERYWHERE
from bot.training.curves import BEGINNER, Point
from learner.agents.evaluation import PRECISION, Estimate, refine
from learner.agents.levels import Brain, Level
from learner.game.match import BASELINES
from learner.game.rules import Rules
from learner.variants import variant_for

Figure = TypeVar("Figure")

# Seconds of measuring after which rougher figures will do.
PATIENCE = 30.0


class Matchup(NamedTuple):
    level: Level
    knows_people: bool
    baseline: str


def _measure(
    rules: Rules, brain: Brain, matchups: Collection[Matchup], effort: float
) -> dict[Matchup, Estimate]:
    """Always works on the roughest estimate, and gives each at least a few games."""
    end = time.monotonic() + PATIENCE
    alone = replace(brain, response=None)
    estimates = dict.fromkeys(matchups, Estimate())
    while True:
        matchup, roughest = max(estimates.items(), key=lambda item: item[1].error)
        if roughest.error <= PRECISION or (roughest.games and time.monotonic() > end):
            return estimates
        player = brain if matchup.knows_people else alone
        opponent = BASELINES[matchup.baseline]
        estimates[matchup] = refine(
            roughest, rules, player.player(matchup.level, budget=effort), opponent
        )


def _named(by_baseline: Mapping[str, Figure]) -> dict[str, Figure]:
    return {"beginner" if name == BEGINNER else name: it for name, it in by_baseline.items()}


async def win_rate_json(
    context: Context, rules: Rules, server: int | None, only: Level | None
) -> dict[str, object]:
    reader, in_play, variant = context.database, context.in_play, variant_for(rules)
    levels = [only] if only else list(reversed(Level))
    rehearsed = in_play.people(rules).metadata.lessons
    # `even` follows each person and `pupil` each server, so neither has one strength to measure.
    fixed = [level for level in levels if level not in (Level.EVEN, Level.PUPIL)]
    players = [(Level.MASTER, False), *((level, bool(rehearsed)) for level in fixed)]
    matchups = [Matchup(*player, name) for player in players for name in BASELINES]
    # A game that is too large to audit is too large to measure with its search.
    search_left_out = bool(variant.search and not variant.verifier)
    estimates = _measure(rules, in_play.brain(rules), matchups, effort=float(not search_left_out))

    def shares(level: Level, knows_people: bool) -> dict[str, dict[str, float]]:
        found = {name: estimates[Matchup(level, knows_people, name)] for name in BASELINES}
        return _named({name: estimate.score._asdict() for name, estimate in found.items()})

    trained, alone = in_play.champion(rules).metadata.trained, shares(Level.MASTER, False)
    curves = await load_practice(reader, in_play, rules)
    if not curves[Level.MASTER]:
        curves[Level.MASTER] = [
            Point(trained, {name: score["won"] for name, score in alone.items()})
        ]
    pupil = await context.progress(server or EVERYWHERE, rules)
    return {
        "board": rules.name,
        "error": max(estimate.error for estimate in estimates.values()),
        "search_left_out": search_left_out,
        "now": {level: shares(level, bool(rehearsed)) for level in fixed},
        "self_play_alone": {Level.MASTER: alone},
        "games": {"self_play": trained, "people": rehearsed},
        "curves": {
            level: [{"games": games, "won": _named(won)} for games, won, _ in curve]
            for level, curve in curves.items()
        },
        "people": {
            level: total((await load_history(reader, rules.name, server, level)).values())._asdict()
            for level in levels
        },
        "pupil": {
            "games": pupil.games,
            "curve": [{"games": games, **score} for games, score in named_shares(pupil)],
            "skills": dict(pupil.skills),
        },
    }
