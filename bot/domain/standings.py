"""One person's place on one ladder: the figure shown, and how results and idleness move it."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

from bot.domain.glicko import Rating, bounded, rate
from bot.domain.ladders import Ladder

ESTABLISHED_AFTER = 10
# In each month without a game, a rating may have drifted this far. After two years it is hidden.
MONTH_DAYS, MONTHLY_DRIFT, DORMANT_MONTHS = 30, 40, 24


class Standing(NamedTuple):
    """`last_rating` is as it stood on the day `played_on`, before `idle_months` went by.

    A standing that no longer `ages` is part of a season's final table.
    """

    last_rating: Rating = Rating()
    won: int = 0
    drawn: int = 0
    lost: int = 0
    on_table: bool = True
    played_on: int = 0
    idle_months: int = 0
    ages: bool = True

    @property
    def rating(self) -> Rating:
        if not self.idle_months:
            return self.last_rating
        drift = MONTHLY_DRIFT * math.sqrt(self.idle_months)
        deviation = math.hypot(self.last_rating.deviation, drift)
        return bounded(self.last_rating._replace(deviation=deviation))

    @property
    def figure(self) -> int:
        """What players see, and all that a table is ordered by."""
        return max(round(self.rating.cautious), 0)

    @property
    def provisional(self) -> bool:
        return self.won + self.drawn + self.lost < ESTABLISHED_AFTER

    @property
    def dormant(self) -> bool:
        return self.idle_months >= DORMANT_MONTHS

    @property
    def ages_on(self) -> int | None:
        """The day on which `on_day` next gives something else."""
        if self.dormant or not self.ages:
            return None
        return self.played_on + (self.idle_months + 1) * MONTH_DAYS

    def on_day(self, day: int) -> Standing:
        months = min(max(day - self.played_on, 0) // MONTH_DAYS, DORMANT_MONTHS)
        if months == self.idle_months or not self.ages:
            return self
        return self._replace(idle_months=months).listed(self.on_table)

    def listed(self, wanted: bool) -> Standing:
        return self._replace(on_table=wanted and not self.dormant)

    def tallied(self, result: int) -> Standing:
        return self._replace(
            won=self.won + (result > 0),
            drawn=self.drawn + (result == 0),
            lost=self.lost + (result < 0),
        )

    def rated(self, opponent: Rating, result: int, may_gain: bool, day: int) -> Standing:
        """A game that is not allowed to move the rating does not keep it fresh either."""
        if not (rating := rating_after(self.rating, opponent, result, may_gain)):
            return self
        return self._replace(last_rating=rating, played_on=max(day, self.played_on), idle_months=0)


# By a person's id and a ladder.
Standings = dict[tuple[str, Ladder], Standing]


# A game is rated on up to eight ladders, often from the same numbers.
@lru_cache(maxsize=16)
def rating_after(old: Rating, opponent: Rating, result: int, may_gain: bool) -> Rating | None:
    """Glicko's, except that a loss never raises the figure, and a win never lowers it."""
    if result > 0 and not may_gain:
        return None
    new = rate(old, [(opponent, (result + 1) / 2)])
    rise = new.cautious - old.cautious
    if result < 0:
        # Any game makes a rating surer, which alone would lift the figure of someone who lost.
        return bounded(new._replace(value=new.value - rise)) if rise > 0 else new
    if result > 0:
        return new if rise >= 0 else old
    return new if may_gain or rise < 0 else None
