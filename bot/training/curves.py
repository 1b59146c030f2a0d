"""The learning curves of self-play: how the weights scored against baselines after each round."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from learner.agents.agent import Agent
from learner.agents.evaluation import PRECISION, score_against
from learner.game.match import BASELINES, Score
from learner.game.rules import Rules

# The baseline of every curve. A game may add one of its own.
BEGINNER = "blocker"
MOST_POINTS = 48
# How close a curve's first point is. More would hold up a board's first round for seconds.
ROUGH = 0.05


class Point(NamedTuple):
    """Shares of games, by baseline. Points that format 3 stored have no `lost`."""

    games: int
    won: Mapping[str, float]
    lost: Mapping[str, float] = {}


def read_curve(stored: Sequence[Sequence[Any]]) -> list[Point]:
    return [Point(*point) for point in stored]


def measure(rules: Rules, agent: Agent, games: int, others: Mapping[str, Score] = {}) -> Point:
    error = PRECISION if games else ROUGH
    scores = {BEGINNER: score_against(rules, agent, BASELINES[BEGINNER], error), **others}
    won = {name: score.won for name, score in scores.items()}
    return Point(games, won, {name: score.lost for name, score in scores.items()})


def with_point(curve: Sequence[Point], point: Point) -> list[Point]:
    """The curve with this point. A full one drops the point that a log axis will miss least."""
    points = sorted([*(old for old in curve if old.games != point.games), point])
    if len(points) > MOST_POINTS:
        inner = range(1, len(points) - 1)
        del points[min(inner, key=lambda i: points[i + 1].games / (points[i - 1].games + 1))]
    return points
