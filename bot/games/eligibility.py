"""Whether a game is rated, which is settled when it starts, and what it changed at its end."""

from __future__ import annotations

import json
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from learner.game.rules import Side


class Counting(StrEnum):
    """Whether a game is rated, or why it is not."""

    RATED = "rated"
    CASUAL = "casual"  # `easy`, or a board of one's own size
    SAME_PERSON = "same_person"
    SAME_LEVEL = "same_level"
    NOT_HERE = "not_here"  # rated globally, but this server's managers removed a player


class NoGain(StrEnum):
    """Why a rated game could lower a player's rating, but not raise it."""

    SAME_LINE = "same_line"
    SAME_DRAW = "same_draw"
    HELD_BACK = "held_back"
    ABANDONED = "abandoned"


class RatingChange(NamedTuple):
    """The figures that a leaderboard shows. Someone who is not on it has place 0."""

    before: int
    after: int
    place: int = 0


class PlayerResult(NamedTuple):
    """One person's part in a game.

    `losses` is how many games they had lost when it began. `faced` is what their opponent in a
    duel was worth on each global ladder, which an export needs once that opponent is deleted.
    """

    losses: int = 0
    teaches: bool = False
    no_gain: NoGain | None = None
    change: RatingChange | None = None
    faced: tuple[tuple[float, ...], ...] = ()


class Eligibility(NamedTuple):
    """`counting` is None until it is settled. Once `judged`, each `no_gain` is final.

    A game is `paid` once it has drawn on its players' quotas.
    """

    counting: Counting | None = None
    paid: bool = False
    judged: bool = False
    x: PlayerResult = PlayerResult()
    o: PlayerResult = PlayerResult()

    @property
    def counts(self) -> bool:
        """Whether it is rated on the global ladders."""
        return self.counting in (Counting.RATED, Counting.NOT_HERE)

    @property
    def teachers(self) -> set[Side]:
        """The sides whose habits are learned."""
        return {side for side in Side if self.of(side).teaches}

    def of(self, side: Side) -> PlayerResult:
        return self.x if side is Side.X else self.o

    def having(self, side: Side, part: PlayerResult) -> Eligibility:
        return self._replace(x=part) if side is Side.X else self._replace(o=part)

    def to_text(self) -> str:
        return json.dumps(self, separators=(",", ":")) if self.counting else ""

    @staticmethod
    @lru_cache(maxsize=2048)
    def from_text(text: str) -> Eligibility:
        if not text:
            return Eligibility()
        counting, paid, judged, *seats = json.loads(text)
        x, o = (
            PlayerResult(
                losses,
                teaches,
                no_gain and NoGain(no_gain),
                change and RatingChange(*change),
                tuple(map(tuple, faced)),
            )
            for losses, teaches, no_gain, change, faced in seats
        )
        return Eligibility(Counting(counting), paid, judged, x, o)
