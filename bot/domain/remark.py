"""The one thing that the bot says about a finished game."""

from enum import StrEnum
from typing import NamedTuple

from learner.board import Side


class Topic(StrEnum):
    """These are stored, so a value never changes."""

    DODGED_FORK = "dodged_fork"
    MENDED_ROW = "mended_row"
    MENDED_COLUMN = "mended_column"
    MENDED_DIAGONAL = "mended_diagonal"
    SAME_MISTAKE = "same_mistake"
    MISSED_ROW = "missed_row"
    MISSED_COLUMN = "missed_column"
    MISSED_DIAGONAL = "missed_diagonal"
    MISSED_WIN = "missed_win"
    GIFT = "gift"
    FORK = "fork"
    NEW_LINE = "new_line"
    BLOCKED_ALL = "blocked_all"
    NO_THREATS = "no_threats"
    NO_MOVES = "no_moves"
    LENGTH = "length"


class Remark(NamedTuple):
    """It is about `side`, if about anyone. `number` is a move, counted from 1, or a count."""

    topic: Topic | None = None
    side: Side = Side.X
    number: int = 0

    def to_text(self) -> str:
        return f"{self.topic} {self.side} {self.number}" if self.topic else ""

    @classmethod
    def from_text(cls, text: str) -> "Remark":
        if not text:
            return cls()
        topic, side, number = text.split()
        return cls(Topic(topic), Side(side), int(number))
