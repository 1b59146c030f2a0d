"""The measured rating of each level on each board, as `python -m benchmarks.levels` prints it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from learner.agents.even import FIRST_STRENGTH, FULL_STRENGTH
from learner.agents.levels import Level
from learner.game.rules import Side

# `even` is about as strong as `easy` here. That level has no rating to go by.
EASY_STRENGTH = 15


class Rated(NamedTuple):
    """A level's ratings by side, once the weights are strong and before."""

    x: int
    o: int
    untrained_x: int
    untrained_o: int

    def rating(self, side: Side, trained: bool) -> int:
        if side is Side.X:
            return self.x if trained else self.untrained_x
        return self.o if trained else self.untrained_o


class Ratings(NamedTuple):
    levels: Mapping[Level, Rated]
    # By strength, from the lowest. At its full strength, `even` is `master`.
    even: Mapping[int, Rated]

    def rating(
        self, level: Level, side: Side, *, trained: bool, strength: int = FIRST_STRENGTH
    ) -> int:
        """The rating of a level on one side. Only `even` has a `strength`."""
        if level is not Level.EVEN:
            return self.levels[level].rating(side, trained)
        curve = self._even_curve()
        ratings = [point.rating(side, trained) for point in curve.values()]
        return round(float(np.interp(strength, list(curve), ratings)))

    def strength_like(self, level: Level, *, trained: bool) -> float | None:
        """The strength at which a trained `even` has the rating of this level, if it has one."""
        if level not in self.levels:
            return EASY_STRENGTH if level is Level.EASY else None
        curve = self._even_curve()
        rating = sum(self.rating(level, side, trained=trained) for side in Side)
        return float(np.interp(rating, [p.x + p.o for p in curve.values()], list(curve)))

    def _even_curve(self) -> dict[int, Rated]:
        return {**self.even, FULL_STRENGTH: self.levels[Level.MASTER]}


RATINGS = {
    "3x3": Ratings(
        {
            Level.CLASSIC: Rated(1590, 1490, 1070, 760),
            Level.MEDIUM: Rated(1570, 1430, 1490, 1360),
            Level.HARD: Rated(1620, 1490, 1500, 1350),
            Level.MASTER: Rated(1650, 1530, 1510, 1360),
        },
        even={
            0: Rated(1030, 700, 1160, 730),
            20: Rated(1450, 1290, 1440, 1320),
            40: Rated(1610, 1450, 1500, 1330),
            60: Rated(1640, 1510, 1500, 1330),
            80: Rated(1640, 1520, 1510, 1360),
        },
    ),
    "4x4": Ratings(
        {
            Level.CLASSIC: Rated(1510, 1510, 800, 750),
            Level.MEDIUM: Rated(1530, 1490, 1490, 1470),
            Level.HARD: Rated(1530, 1510, 1490, 1470),
            Level.MASTER: Rated(1540, 1520, 1490, 1480),
        },
        even={
            0: Rated(1200, 1180, 1270, 1220),
            20: Rated(1450, 1430, 1450, 1430),
            40: Rated(1510, 1500, 1490, 1470),
            60: Rated(1530, 1510, 1490, 1480),
            80: Rated(1530, 1520, 1490, 1480),
        },
    ),
    "5x5": Ratings(
        {
            Level.CLASSIC: Rated(1470, 1410, 970, 700),
            Level.MEDIUM: Rated(1650, 1600, 1360, 1280),
            Level.HARD: Rated(1820, 1740, 1360, 1280),
            Level.MASTER: Rated(1970, 1900, 1630, 1570),
        },
        even={
            0: Rated(580, 580, 830, 800),
            20: Rated(1320, 1250, 1310, 1200),
            40: Rated(1520, 1490, 1310, 1290),
            60: Rated(1900, 1810, 1380, 1290),
            80: Rated(1960, 1900, 1380, 1360),
        },
    ),
    "vanishing": Ratings(
        {
            Level.CLASSIC: Rated(1390, 1340, 800, 860),
            Level.MEDIUM: Rated(1620, 1490, 1380, 1340),
            Level.HARD: Rated(1890, 1640, 1390, 1320),
            Level.MASTER: Rated(2300, 1760, 1390, 1340),
        },
        even={
            0: Rated(700, 700, 730, 730),
            20: Rated(1290, 1280, 1330, 1230),
            40: Rated(1850, 1560, 1390, 1330),
            60: Rated(2300, 1660, 1390, 1340),
            80: Rated(2300, 1740, 1390, 1340),
        },
    ),
    # Trained, `hard` and `master` always beat the reference player, so each is rated by its lead
    # over the level below.
    "connect4": Ratings(
        {
            Level.CLASSIC: Rated(1080, 950, 1300, 950),
            Level.MEDIUM: Rated(1830, 1630, 1430, 1400),
            Level.HARD: Rated(2180, 1980, 1470, 1360),
            Level.MASTER: Rated(2390, 2190, 1800, 1740),
        },
        even={
            0: Rated(740, 700, 920, 570),
            20: Rated(1250, 1250, 1250, 1200),
            40: Rated(1570, 1570, 1480, 1430),
            60: Rated(2150, 1960, 1480, 1430),
            80: Rated(2280, 2170, 1490, 1470),
        },
    ),
}
