"""What the bot says about a finished game."""

from typing import NamedTuple


class Remark(NamedTuple):
    kind: str = ""

    def to_text(self) -> str:
        return self.kind

    @classmethod
    def from_text(cls, text: str) -> "Remark":
        return cls(text)
