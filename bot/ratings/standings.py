"""A ladder is one ranking, for a server, a board and a season. A standing is a row of it."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

from bot.players.person import EVERYWHERE
from bot.ratings.glicko import Rating, bounded, rate
from bot.runtime.clock import to_datetime

ALL_BOARDS = "all"
ALL_TIME = 0


class Quarter(NamedTuple):
    """Nobody manages the ranking of everyone, so its seasons are the calendar's."""

    year: int
    number: int

    @classmethod
    def at(cls, moment: int) -> Quarter:
        date = to_datetime(moment)
        return cls(date.year, (date.month + 2) // 3)

    @property
    def season(self) -> int:
        """20264 for the fourth of 2026."""
        return self.year * 10 + self.number

    @property
    def previous(self) -> Quarter:
        year, number = self
        return Quarter(year, number - 1) if number > 1 else Quarter(year - 1, 4)


class Ladder(NamedTuple):
    server: int
    board: str = ALL_BOARDS
    season: int = ALL_TIME

    @staticmethod
    @lru_cache(maxsize=1024)
    def from_key(key: str) -> Ladder:
        server, board, season = key.split("/")
        return Ladder(int(server), board, int(season))

    @property
    def key(self) -> str:
        return f"{self.server}/{self.board}/{self.season}"

    @property
    def quarter(self) -> Quarter | None:
        is_quarter = self.server == EVERYWHERE and self.season != ALL_TIME
        return Quarter(*divmod(self.season, 10)) if is_quarter else None

    @property
    def previous_season(self) -> Ladder | None:
        if quarter := self.quarter:
            return self._replace(season=quarter.previous.season)
        return self._replace(season=self.season - 1) if self.season > 1 else None


@lru_cache(maxsize=1024)
def ladders_of(server: int, board: str, season: int) -> tuple[Ladder, ...]:
    """The four that a game counts on, for a server or for everyone."""
    return tuple(Ladder(server, b, s) for b in (ALL_BOARDS, board) for s in (ALL_TIME, season))


def main_ladder(server: int, season: int) -> Ladder:
    """The one that a leaderboard shows unless it is asked for another."""
    return Ladder(server, ALL_BOARDS, ALL_TIME if server == EVERYWHERE else season)


ESTABLISHED_AFTER = 10
# Added to the score of the established, which is more than any rating.
HEAD_START = 100_000
# A rating with a larger deviation still climbs just by becoming surer.
SETTLED_DEVIATION = 150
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
    def displayed(self) -> int:
        """The rating that players see."""
        return max(round(self.rating.cautious), 0)

    @property
    def games(self) -> int:
        return self.won + self.drawn + self.lost

    @property
    def provisional(self) -> bool:
        return self.games < ESTABLISHED_AFTER

    @property
    def score(self) -> int:
        """What a table is ordered by."""
        return self.displayed + (0 if self.provisional else HEAD_START)

    def point(self, moment: int) -> RatingPoint:
        settled = not self.provisional and self.rating.deviation <= SETTLED_DEVIATION
        return RatingPoint(moment, self.displayed, settled)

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
        """It goes back as well as forward, so that nothing is lost by a wrong date."""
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


class RatingPoint(NamedTuple):
    """A displayed rating, from `moment` on."""

    moment: int
    rating: int
    settled: bool = False


# By a person's id and a ladder.
Standings = dict[tuple[str, Ladder], Standing]
Histories = dict[tuple[str, Ladder], list[RatingPoint]]


# A game is rated on up to eight ladders, often from the same numbers.
@lru_cache(maxsize=16)
def rating_after(old: Rating, opponent: Rating, result: int, may_gain: bool) -> Rating | None:
    """Glicko's, except that a loss never raises the figure, and a win never lowers it."""
    if result >= 0 and not may_gain:
        return None
    new = rate(old, [(opponent, (result + 1) / 2)])
    rise = new.cautious - old.cautious
    if result < 0:
        # Any game makes a rating surer, which alone would lift the figure of someone who lost.
        return bounded(new._replace(value=new.value - rise)) if rise > 0 else new
    return old if result > 0 and rise < 0 else new
