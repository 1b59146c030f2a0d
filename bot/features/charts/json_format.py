"""Every figure of `tinkertoe winrate --json`."""

from collections.abc import Mapping
from typing import TypeVar

from bot.db.database import Reader
from bot.features.charts.scoreboard import (
    FIXED_LEVELS,
    Matchup,
    leaves_out_search,
    load_curve,
    measure,
)
from bot.features.charts.store import load_result_counts, totals
from bot.training.in_play import WeightsInPlay
from bot.training.rounds import BEGINNER
from learner.brain import Level
from learner.game.match import Score
from learner.game.rules import Rules
from learner.variants import variant_for

Figure = TypeVar("Figure")


def _named(by_yardstick: Mapping[str, Figure]) -> dict[str, Figure]:
    return {"beginner" if name == BEGINNER else name: it for name, it in by_yardstick.items()}


async def win_rate_json(
    reader: Reader, in_play: WeightsInPlay, rules: Rules, only: Level | None, patience: float
) -> dict[str, object]:
    levels, yardsticks = [only] if only else list(reversed(Level)), variant_for(rules).yardsticks
    rehearsed = in_play.appeal(rules).metadata.games_rehearsed
    players = {level: (level, bool(rehearsed)) for level in levels if level in FIXED_LEVELS}
    alone = Level.MASTER, False
    matchups = [
        Matchup(level, name, knows_people)
        for level, knows_people in (alone, *players.values())
        for name in yardsticks
    ]
    estimates = measure(rules, in_play.brain(rules), matchups, patience)

    def scores(level: Level, knows_people: bool) -> dict[str, Score]:
        return {name: estimates[Matchup(level, name, knows_people)].score for name in yardsticks}

    def shares(player: tuple[Level, bool]) -> object:
        return _named({name: score._asdict() for name, score in scores(*player).items()})

    trained = in_play.safe(rules).metadata.trained
    now = trained, {name: score.won for name, score in scores(*alone).items()}
    curves = {
        Level.MASTER: await load_curve(reader, in_play, rules, Level.MASTER) or [now],
        Level.CLASSIC: await load_curve(reader, in_play, rules, Level.CLASSIC),
    }
    counts = await load_result_counts(reader, rules.name)
    return {
        "board": rules.name,
        "error": max(estimate.error for estimate in estimates.values()),
        "search_left_out": leaves_out_search(rules),
        "now": {level: shares(player) for level, player in players.items()},
        "self_play_alone": {Level.MASTER: shares(alone)},
        "games": {"self_play": trained, "people": rehearsed},
        "curves": {
            level: [{"games": games, "won": _named(won)} for games, won in curve]
            for level, curve in curves.items()
        },
        "people": {
            level: totals([count for count in counts if count.level == level])._asdict()
            for level in levels
        },
    }
