"""What a game counts for."""

from typing import NamedTuple


class Stakes(NamedTuple):
    """`teachers` are the sides whose habits are learned."""

    teachers: str = ""

    def to_text(self) -> str:
        return self.teachers

    @classmethod
    def from_text(cls, text: str) -> "Stakes":
        return cls(text)
