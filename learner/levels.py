"""The levels, and what has been measured of them."""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from learner.board import Side


class Level(StrEnum):
    CLASSIC = "classic"
    EASY = "easy"
    MEDIUM = "medium"
    HARD = "hard"
    MASTER = "master"


class BySide(NamedTuple):
    x: int
    o: int


class Strength(NamedTuple):
    """A level's ratings, once its weights are strong and before."""

    trained: BySide
    untrained: BySide


class Measured(NamedTuple):
    """A game's figures, as `python -m benchmarks.levels` prints them."""

    # By yardstick: the share of games that minimax wins over both sides, ties broken at random.
    minimax_wins: Mapping[str, float]
    # A game against `easy` is never rated, so that level needs none.
    strengths: Mapping[Level, Strength]

    def rating(self, level: Level, side: Side, *, trained: bool) -> int:
        strength = self.strengths[level]
        ratings = strength.trained if trained else strength.untrained
        return ratings.x if side is Side.X else ratings.o
