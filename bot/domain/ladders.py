"""A ladder is one ranking: a server's or everyone's, for a board and a season."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from bot.domain.game import EVERYWHERE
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
