"""Checkpoint metadata: what is stored, as JSON, beside each kind of weights."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Self

from learner.definition import Line
from learner.measure import Point

# Fields that are stored under another name.
KEYS = {"games_rehearsed": "lessons", "safe_version": "safe"}


@dataclass(frozen=True)
class Metadata:
    def to_json(self) -> str:
        return json.dumps({KEYS.get(name, name): value for name, value in vars(self).items()})

    @classmethod
    def from_json(cls, text: str) -> Self:
        stored = dict(json.loads(text))
        keys = {part.name: KEYS.get(part.name, part.name) for part in fields(cls)}
        return cls(**{name: stored[key] for name, key in keys.items() if key in stored})


@dataclass(frozen=True)
class ClassicMetadata(Metadata):
    """`trained` counts games of training, and `lessons` all the games with people ever learned."""

    trained: int = 0
    lessons: int = 0
    # The share of games that it lost to a beginner after its last training.
    lost: float | None = None
    # How many lessons there had been when it was last checked for harm, and when it was reset.
    lessons_checked: int = 0
    lessons_at_reset: int = 0
    curves: Mapping[str, list[Point]] = field(default_factory=dict)


@dataclass(frozen=True)
class DraftMetadata(Metadata):
    trained: int = 0
    # What the last round's gate found, for the next round to drill.
    findings: Sequence[Line] = ()
    curves: Mapping[str, list[Point]] = field(default_factory=dict)


@dataclass(frozen=True)
class SafeMetadata(Metadata):
    """The verdict of the gate: `holes` from an audit, or a `score` from a match."""

    trained: int = 0
    holes: int | None = None
    score: float | None = None
    strong: bool = False
    # Their point on the learning curve.
    won: Mapping[str, float] = field(default_factory=dict)

    @property
    def is_strong(self) -> bool:
        """The first format has only `holes`."""
        return self.strong or self.holes == 0


@dataclass(frozen=True)
class OpponentMetadata(Metadata):
    lessons: int = 0


@dataclass(frozen=True)
class ResponseMetadata(Metadata):
    """The games with people that have had their rehearsals, and beside which safe weights."""

    games_rehearsed: int = 0
    safe_version: int = 0
