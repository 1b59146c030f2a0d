"""A person's results: they have one record on each server that they play on, and one for all."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple

from learner.board import Side

# A person's id, and a server or `EVERYWHERE`.
PlayerKey = tuple[str, int]


class Listing(Enum):
    SHOWN = auto()
    NOT_JOINED = auto()  # the global ranking is for those who ask
    REMOVED = auto()  # by a server's managers


class Record(NamedTuple):
    """`streak` games in a row ended in `last_result`: 1, 0 or −1.

    `name` may be a nickname. Only `account` may be shown outside a server; it is empty if unknown.
    """

    name: str = ""
    listing: Listing = Listing.NOT_JOINED
    won: int = 0
    drawn: int = 0
    lost: int = 0
    last_result: int = 0
    streak: int = 0
    most_wins_in_a_row: int = 0
    last_side: str = Side.O
    last_started: int = 0
    account: str = ""

    @property
    def listed(self) -> bool:
        return self.listing is Listing.SHOWN

    def after(self, result: int) -> Record:
        streak = self.streak + 1 if result == self.last_result else 1
        return self._replace(
            won=self.won + (result > 0),
            drawn=self.drawn + (result == 0),
            lost=self.lost + (result < 0),
            last_result=result,
            streak=streak,
            most_wins_in_a_row=max(self.most_wins_in_a_row, streak if result > 0 else 0),
        )
