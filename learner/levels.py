"""The levels, and what has been measured of them."""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from learner.game.rules import Side

# `even` plays at a strength from 0 to 100. At the first it imitates people, and at the full one
# it is `master`.
FIRST_STRENGTH, FULL_STRENGTH = 20, 100
# About as strong as `easy`, which has no rating to go by.
EASY_STRENGTH = 15


class Level(StrEnum):
    CLASSIC = "classic"
    EASY = "easy"
    MEDIUM = "medium"
    HARD = "hard"
    MASTER = "master"
    EVEN = "even"
    PUPIL = "pupil"

    @property
    def rated(self) -> bool:
        """Whether a game against it can move a person's rating."""
        return self not in (Level.EASY, Level.PUPIL)


class BySide(NamedTuple):
    x: int
    o: int


class Strength(NamedTuple):
    """A level's ratings, once its weights are strong and before."""

    trained: BySide
    untrained: BySide

    def rating(self, side: Side, trained: bool) -> int:
        ratings = self.trained if trained else self.untrained
        return ratings.x if side is Side.X else ratings.o


class SlipRates(NamedTuple):
    """How often people miss a win, and a block in each direction."""

    win: float
    row: float
    column: float
    diagonal: float


# Counted in the games of Collins, Zhang, Wong and others, "People use fast and flat simulation to
# reason about new games". Missed wins were counted only with three in a row.
THREE_IN_A_ROW = SlipRates(win=0.14, row=0.08, column=0.06, diagonal=0.13)
FOUR_IN_A_ROW = SlipRates(win=0.14, row=0.06, column=0.12, diagonal=0.33)


class Measured(NamedTuple):
    """A game's figures, as `python -m benchmarks.levels` prints them, put in order."""

    # By yardstick: the share of games that minimax wins over both sides, ties broken at random.
    minimax_wins: Mapping[str, float]
    # A game against `easy` is never rated, so that level needs none.
    strengths: Mapping[Level, Strength]
    # `even` by strength, between its entry above, which is for the first strength, and `master`'s.
    even: Mapping[int, Strength] = {}

    def rating(
        self, level: Level, side: Side, *, trained: bool, strength: int = FIRST_STRENGTH
    ) -> int:
        """Only `even` has a `strength`."""
        if level is not Level.EVEN:
            return self.strengths[level].rating(side, trained)
        curve = self._even_curve()
        ratings = [point.rating(side, trained) for point in curve.values()]
        return round(float(np.interp(strength, list(curve), ratings)))

    def strength_like(self, level: Level, *, trained: bool) -> float:
        """The strength at which a trained `even` has the rating of this level."""
        if level is Level.EASY:
            return EASY_STRENGTH
        curve = self._even_curve()
        rating = sum(self.rating(level, side, trained=trained) for side in Side)
        return float(np.interp(rating, [sum(p.trained) for p in curve.values()], list(curve)))

    def _even_curve(self) -> dict[int, Strength]:
        first = self.strengths.get(Level.EVEN, self.strengths[Level.MEDIUM])
        ends = {FIRST_STRENGTH: first, FULL_STRENGTH: self.strengths[Level.MASTER]}
        return dict(sorted({**self.even, **ends}.items()))
