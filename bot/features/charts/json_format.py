"""Every figure of `tinkertoe winrate --json`. Those of the levels are measured on the spot."""

import time
from collections.abc import Mapping
from dataclasses import replace
from itertools import product

from bot.context import Context
from bot.features.charts.service import PRACTISED
from bot.features.charts.store import load_history, total
from bot.players.person import EVERYWHERE
from bot.pupil import record as pupil_record
from bot.pupil.store import PupilKey
from bot.training.curves import BEGINNER, Point
from learner.agents.agent import Agent
from learner.agents.evaluation import PRECISION, Estimate, refine
from learner.agents.levels import Level
from learner.game.match import BASELINES
from learner.game.rules import Rules
from learner.variants import variant_for

# Seconds of measuring after which rougher figures will do.
TIME_LIMIT = 30.0
# `master`, with nothing learned from people.
ALONE = "alone"


def _measure(rules: Rules, agents: Mapping[str, Agent]) -> dict[tuple[str, str], Estimate]:
    """Always works on the roughest estimate, and gives each at least a few games."""
    end = time.monotonic() + TIME_LIMIT
    estimates = dict.fromkeys(product(agents, BASELINES), Estimate())
    while True:
        (name, baseline), roughest = max(estimates.items(), key=lambda item: item[1].error)
        if roughest.error <= PRECISION or (roughest.games and time.monotonic() > end):
            return estimates
        estimates[name, baseline] = refine(roughest, rules, agents[name], BASELINES[baseline])


def _named(by_baseline: Mapping[str, object]) -> dict[str, object]:
    return {"beginner" if name == BEGINNER else name: it for name, it in by_baseline.items()}


async def win_rate_json(
    context: Context, rules: Rules, server: int | None, only: Level | None
) -> dict[str, object]:
    reader, in_play, variant = context.database, context.in_play, variant_for(rules)
    # A game that is too large to verify is too large to measure with its search.
    search_left_out = bool(variant.search and not variant.verifier)
    brain, budget = in_play.brain(rules), float(not search_left_out)
    levels = [only] if only else list(Level)
    trained = in_play.champion(rules).metadata.trained
    fixed = [level for level in levels if level.rank is not None]
    agents = {str(level): brain.player(level, budget=budget) for level in fixed}
    agents[ALONE] = replace(brain, response=None).player(Level.MASTER, budget=budget)
    estimates = _measure(rules, agents)

    def shares(name: str) -> object:
        return _named({each: estimates[name, each].score._asdict() for each in BASELINES})

    curves = {level: await in_play.curve(reader, rules, level) for level in PRACTISED}
    if not curves[Level.MASTER]:
        won, _, lost = estimates[ALONE, BEGINNER].score
        curves[Level.MASTER] = [Point(trained, {BEGINNER: won}, {BEGINNER: lost})]
    pupil = await context.pupils.tested_now(PupilKey(server or EVERYWHERE, rules.name))
    return {
        "board": rules.name,
        "error": max(estimate.error for estimate in estimates.values()),
        "search_left_out": search_left_out,
        "now": {level: shares(level) for level in fixed},
        "self_play_alone": {Level.MASTER: shares(ALONE)},
        "games": {"self_play": trained, "people": in_play.people(rules).metadata.people_games},
        "curves": {
            level: [
                {"games": games, "won": _named(won), "lost": _named(lost)}
                for games, won, lost in curve
            ]
            for level, curve in curves.items()
        },
        "people": {
            level: total((await load_history(reader, rules.name, server, level)).values())._asdict()
            for level in levels
        },
        "pupil": _pupil(pupil),
    }


def _pupil(record: pupil_record.PupilRecord) -> dict[str, object]:
    curves = {
        rival: [
            {"games": match.games, "won": match.won, "drawn": match.drawn, "lost": match.lost}
            for match in record.matches.get(rival, ())
        ]
        for rival in pupil_record.RIVALS
    }
    return {
        "games": record.games,
        "practice_games": record.practice_games,
        "curve": curves.pop(pupil_record.BEGINNER),
        "rivals": curves,
        "skills": {name: skill.right for name, skill in record.skills.items()},
    }
