"""Checkpoint metadata: what is stored, as JSON, beside each kind of weights."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Self

from bot.training.curves import Point, read_curve
from learner.game.rules import Line

# Fields that are stored under another name.
KEYS = {"champion_version": "safe", "counterexamples": "holes", "weak_lines": "findings"}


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
class TrainedMetadata(Metadata):
    # The games of training.
    trained: int = 0
    # One curve, under the name of its level.
    curves: Mapping[str, Sequence[Point]] = field(default_factory=dict)

    @property
    def curve(self) -> list[Point]:
        return read_curve(next(iter(self.curves.values()), ()))


@dataclass(frozen=True)
class ClassicMetadata(TrainedMetadata):
    # All the games with people ever learned: now, at its last check for harm, and at its reset.
    lessons: int = 0
    lessons_checked: int = 0
    lessons_at_reset: int = 0
    # The best weights of its first check, and the share of games that they lose to a beginner.
    sound: list[float] = field(default_factory=list)
    lost: float | None = None


@dataclass(frozen=True)
class CandidateMetadata(TrainedMetadata):
    # What the last round's gate found, for the next round to go over.
    weak_lines: Sequence[Line] = ()


@dataclass(frozen=True)
class ChampionMetadata(Metadata):
    """The verdict of the gate: `counterexamples` from a verifier, or a `score` from a match."""

    trained: int = 0
    counterexamples: int | None = None
    score: float | None = None
    strong: bool = False
    # Its wins against each baseline.
    won: Mapping[str, float] = field(default_factory=dict)

    @property
    def is_strong(self) -> bool:
        """The first format has no `strong`."""
        return self.strong or self.counterexamples == 0


@dataclass(frozen=True)
class OpponentMetadata(Metadata):
    lessons: int = 0


@dataclass(frozen=True)
class ResponseMetadata(Metadata):
    """The games with people that it has been trained for, and beside which champion."""

    lessons: int = 0
    champion_version: int = 0
