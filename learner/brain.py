"""How a board's weights become moves, at each level."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator

from learner import classic
from learner.board import Position, Rules
from learner.definition import MEDIUM_CARE as MEDIUM_CARE
from learner.definition import Shortlist
from learner.levels import Level as Level
from learner.match import Player, pick
from learner.model import Vector, Weights
from learner.registry import variant_for, variant_of

# Moves whose appeal is this close count as equally good.
APPEAL_TIE = 0.005
# How often `master` tries any admitted move, so that it cannot be learned by heart.
VARIETY = 0.02

# Given moves and their appeal to people in general, gives their appeal to one person.
Adjust = Callable[[Position, list[int], list[float]], list[float]]


def searches(rules: Rules, level: Level | None) -> bool:
    """Whether a move takes a search, which is too slow for an event loop."""
    variant = variant_of(rules)
    return variant is not None and variant.searches(level)


def admitted_moves(safe: Weights, position: Position, search: bool, slack: float = 0) -> list[int]:
    """The moves that look safe to `master`, with its game's search or without."""
    variant = variant_for(position.rules)
    return variant.admitted_moves(safe, position, effort=float(search), slack=slack)


@dataclass(frozen=True)
class Brain:
    """One board's weights. `safe` admits moves, and `appeal` picks among them."""

    classic: Vector
    safe: Weights
    appeal: Weights

    @classmethod
    def blank(cls, rules: Rules) -> Brain:
        """One that has learned nothing. On a board that only `classic` plays, the rest is empty."""
        if variant := variant_of(rules):
            return cls(classic.initial_weights(), variant.blank_weights(), variant.blank_appeal())
        return cls(classic.initial_weights(), np.empty(0), np.empty(0))

    def candidates(self, level: Level, position: Position) -> list[int]:
        """Every cell that `choose` might return."""
        if level is Level.CLASSIC:
            return classic.best_moves(self.classic, position)
        return variant_for(position.rules).candidates(self.safe, position, level)

    def shortlist(
        self, level: Level, position: Position, rng: Generator, effort: float = 1.0
    ) -> Shortlist:
        """The first half of `choose`, which may search."""
        if level is Level.CLASSIC:
            return Shortlist(self.candidates(level, position), careful=False)
        return variant_for(position.rules).shortlist(self.safe, position, level, rng, effort)

    def appeal_of(self, position: Position, cells: list[int]) -> list[float]:
        values = variant_for(position.rules).appeal_values(self.appeal, position, cells)
        return [float(value) for value in values]

    def prefer(
        self, position: Position, cells: list[int], rng: Generator, adjust: Adjust | None = None
    ) -> int:
        """The second half: the most appealing of these sound moves."""
        if len(cells) > 1 and rng.random() >= VARIETY:
            appeal = self.appeal_of(position, cells)
            appeal = adjust(position, cells, appeal) if adjust else appeal
            lowest = max(appeal) - APPEAL_TIE
            cells = [cell for cell, value in zip(cells, appeal, strict=True) if value >= lowest]
        return pick(cells, rng)

    def choose(
        self,
        level: Level,
        position: Position,
        rng: Generator,
        adjust: Adjust | None = None,
        effort: float = 1.0,
    ) -> int:
        cells, careful = self.shortlist(level, position, rng, effort)
        return self.prefer(position, cells, rng, adjust) if careful else pick(cells, rng)

    def player(self, level: Level) -> Player:
        return partial(self.choose, level)
