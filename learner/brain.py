"""How a board's weights become moves, at each level."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from learner import even
from learner.definition import MEDIUM_CARE as MEDIUM_CARE
from learner.definition import Shortlist
from learner.game.match import Player, pick
from learner.game.rules import Position, Rules
from learner.habits import blank_habits
from learner.levels import FIRST_STRENGTH, FULL_STRENGTH
from learner.levels import Level as Level
from learner.lms import Vector, Weights
from learner.lost_lines import LostLines
from learner.registry import variant_for, variant_of
from learner.textbook import classic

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


class Decision(NamedTuple):
    cell: int
    # Whether it had picked another move, and gave that up because it has lost with it.
    left_lost_line: bool = False


@dataclass(frozen=True)
class Brain:
    """One board's weights. `safe` admits moves, and `appeal` picks among them.

    `habits` is the opponent model, which `even` plays from, and `appeal` is a best response to it.
    """

    classic: Vector
    safe: Weights
    appeal: Weights
    habits: Vector = field(default_factory=blank_habits)
    lost_lines: LostLines | None = None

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
        cells = variant_for(position.rules).candidates(self.safe, position, level)
        return self._steered(level, position, cells)

    def shortlist(
        self,
        level: Level,
        position: Position,
        rng: Generator,
        effort: float = 1.0,
        strength: int = FIRST_STRENGTH,
    ) -> Shortlist:
        """The first half of `choose`, which may search."""
        if level is Level.CLASSIC:
            return Shortlist(self.candidates(level, position), careful=False)
        if level is Level.EVEN:
            cell = even.tilted_move(self.safe, self.habits, position, strength, rng)
            return Shortlist([cell], careful=False)
        return variant_for(position.rules).shortlist(self.safe, position, level, rng, effort)

    def appeal_of(self, position: Position, cells: list[int]) -> list[float]:
        values = variant_for(position.rules).appeal_values(self.appeal, position, cells)
        return [float(value) for value in values]

    def prefer(
        self, position: Position, cells: list[int], rng: Generator, adjust: Adjust | None = None
    ) -> int:
        """The most appealing of these sound moves."""
        if len(cells) > 1 and rng.random() >= VARIETY:
            appeal = self.appeal_of(position, cells)
            appeal = adjust(position, cells, appeal) if adjust else appeal
            lowest = max(appeal) - APPEAL_TIE
            cells = [cell for cell, value in zip(cells, appeal, strict=True) if value >= lowest]
        return pick(cells, rng)

    def decide(
        self,
        level: Level,
        position: Position,
        shortlist: Shortlist,
        rng: Generator,
        adjust: Adjust | None = None,
    ) -> Decision:
        """The second half of `choose`, which never searches."""
        cells, careful = shortlist
        if not careful:
            return Decision(pick(cells, rng))
        favourite = self.prefer(position, cells, rng, adjust)
        if favourite in (allowed := self._steered(level, position, cells)):
            return Decision(favourite)
        return Decision(self.prefer(position, allowed, rng, adjust), left_lost_line=True)

    def _steered(self, level: Level, position: Position, cells: list[int]) -> list[int]:
        if self.lost_lines and level is Level.MASTER:
            return self.lost_lines.steer(self.safe, position, cells)
        return cells

    def choose(
        self,
        level: Level,
        position: Position,
        rng: Generator,
        adjust: Adjust | None = None,
        effort: float = 1.0,
        strength: int = FIRST_STRENGTH,
    ) -> int:
        """Only `even` has a `strength`, from 0 to 100."""
        level = even.level_of_move(level, strength, rng)
        shortlist = self.shortlist(level, position, rng, effort, strength)
        return self.decide(level, position, shortlist, rng, adjust).cell

    def player(self, level: Level, strength: int = FIRST_STRENGTH) -> Player:
        if not 0 <= strength <= FULL_STRENGTH:
            raise ValueError(f"the strength must be from 0 to {FULL_STRENGTH}, not {strength}")
        return partial(self.choose, level, strength=strength)
