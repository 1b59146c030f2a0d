"""A ladder is one ranking, for a server, a board and a season. A standing is a row of it."""

from __future__ import annotations

import math
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from bot.players.person import EVERYWHERE
from bot.ratings.glicko import Rating, bounded, rate
from bot.runtime.clock import DAY, to_datetime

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
        if self.server != EVERYWHERE or self.season == ALL_TIME:
            return None
        return Quarter(*divmod(self.season, 10))

    @property
    def previous_season(self) -> Ladder | None:
        if quarter := self.quarter:
            return self._replace(season=quarter.previous.season)
        return self._replace(season=self.season - 1) if self.season > 1 else None


@lru_cache(maxsize=1024)
def ladders_of(server: int, board: str, season: int) -> tuple[Ladder, ...]:
    """The four that a game counts on, for a server or for everyone."""
    return (
        Ladder(server, ALL_BOARDS, ALL_TIME),
        Ladder(server, ALL_BOARDS, season),
        Ladder(server, board, ALL_TIME),
        Ladder(server, board, season),
    )


def main_ladder(server: int, season: int) -> Ladder:
    """The one that a leaderboard shows unless it is asked for another."""
    return Ladder(server, ALL_BOARDS, ALL_TIME if server == EVERYWHERE else season)


ESTABLISHED_AFTER = 10
# What a group adds to a score. It is more than any rating.
GROUP_STEP = 100_000
# A rating with a larger deviation still climbs just by becoming surer.
SETTLED_DEVIATION = 150
# In each month without a game, a rating may have drifted this far. After two years it is hidden.
MONTH_DAYS, MONTHLY_DRIFT, DORMANT_MONTHS = 30, 40, 24
WEEK_DAYS = 7
# A week that begins further below one's best is a comeback. Those rank apart, or it would pay to
# lose on purpose in one week, and to win it all back in the next.
COMEBACK_BELOW = 50


class Group(IntEnum):
    """A part of a table. Everyone in a higher one stands above everyone in a lower one."""

    # On a table of ratings.
    ONLY_LOST = 0
    PROVISIONAL = 1
    ESTABLISHED = 2
    # On the week's table.
    NEWCOMER = 3
    COMEBACK = 4
    REGULAR = 5


class Change(NamedTuple):
    """What a game did to a displayed rating. `best` is the standing's, from before that game."""

    moment: int
    before: int
    after: int
    best: int = 0

    @property
    def day(self) -> int:
        return self.moment // DAY


class Week(NamedTuple):
    """Some changes, added up. The first of them, on the day `began`, settles the group."""

    began: int | None = None
    group: Group = Group.NEWCOMER
    gain: int = 0

    def plus(self, change: Change) -> Week:
        gain = self.gain + change.after - change.before
        if self.began is not None:
            return Week(self.began, self.group, gain)
        if not change.best:
            return Week(change.day, Group.NEWCOMER, gain)
        if change.before < change.best - COMEBACK_BELOW:
            return Week(change.day, Group.COMEBACK, gain)
        return Week(change.day, Group.REGULAR, gain)


def first_day_of_week(today: int) -> int:
    """The week's table is of today and the six days before it, in UTC."""
    return today - WEEK_DAYS + 1


class Standing(NamedTuple):
    """One person's rating on one ladder, and the rated games that it comes from.

    `last_rating` is as it stood on the day `played_on`, before `idle_months` went by. A standing
    that no longer `ages` is part of a season's final table.
    """

    last_rating: Rating = Rating()
    won: int = 0
    drawn: int = 0
    lost: int = 0
    on_table: bool = True
    played_on: int = 0
    idle_months: int = 0
    ages: bool = True
    # Only all-time ladders keep these. `best` is the highest settled figure: 0 for a newcomer.
    best: int = 0
    week: Week = Week()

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
    def settled(self) -> bool:
        return not self.provisional and self.rating.deviation <= SETTLED_DEVIATION

    @property
    def group(self) -> Group:
        if not self.won and not self.drawn:
            return Group.ONLY_LOST
        return Group.PROVISIONAL if self.provisional else Group.ESTABLISHED

    @property
    def score(self) -> int:
        """What a table is ordered by."""
        return self.group * GROUP_STEP + self.displayed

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
        rating = rating_after(self.rating, opponent, result, may_gain)
        if rating is None:
            return self
        return self._replace(last_rating=rating, played_on=max(day, self.played_on), idle_months=0)


# By a person's id and a ladder.
Standings = dict[tuple[str, Ladder], Standing]
Histories = dict[tuple[str, Ladder], list[Change]]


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
