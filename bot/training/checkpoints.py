"""Checkpoint metadata: what is stored, as JSON, beside each kind of weights."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Self

from bot.training.curves import Point, read_curve
from learner.game.rules import Line

# Fields that are stored under another name.
KEYS = {
    "champion_version": "safe",
    "counterexamples": "holes",
    "weak_lines": "findings",
    "people_games": "lessons",
    "people_games_checked": "lessons_checked",
    "people_games_at_reset": "lessons_at_reset",
}


@dataclass(frozen=True)
class Metadata:
    # The games with people that the weights have learned from.
    people_games: int = field(default=0, kw_only=True)

    def to_json(self) -> str:
        return json.dumps({KEYS.get(name, name): value for name, value in vars(self).items()})

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Raises `ValueError` or `TypeError` if the text is damaged."""
        stored = dict(json.loads(text))
        values = {}
        for part in fields(cls):
            key = KEYS.get(part.name, part.name)
            if key not in stored:
                continue
            if part.type is int and not isinstance(stored[key], int):
                raise TypeError(f"{key} is not a whole number")
            values[part.name] = stored[key]
        return cls(**values)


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
    """Its `people_games` go on counting through a reset, so that a recount can check them."""

    # What they were at its last check for harm, and at its last reset.
    people_games_checked: int = 0
    people_games_at_reset: int = 0
    # The best weights of its first check, and the share of games that they lose to a beginner.
    sound: list[float] = field(default_factory=list)
    lost: float | None = None


@dataclass(frozen=True)
class CandidateMetadata(TrainedMetadata):
    # What the last round's gate found, for the next round to go over.
    weak_lines: Sequence[Line] = ()
    # The latest games that `master` lost, oldest first. Every round goes over them.
    lost_games: Sequence[Line] = ()


@dataclass(frozen=True)
class ChampionMetadata(Metadata):
    """The verdict of the gate: `counterexamples` from a verifier, or a `score` from a match."""

    # The games of self-play.
    trained: int = 0
    counterexamples: int | None = None
    score: float | None = None
    strong: bool = False
    # Its wins against each baseline.
    won: Mapping[str, float] = field(default_factory=dict)

    @property
    def is_strong(self) -> bool:
        """Whether it is past "still learning". The first format has no `strong`."""
        return self.strong or self.counterexamples == 0


@dataclass(frozen=True)
class OpponentMetadata(Metadata):
    """The opponent model has only its count of games."""


@dataclass(frozen=True)
class ResponseMetadata(Metadata):
    # The champion among whose near-greedy moves it was trained to choose.
    champion_version: int = 0
