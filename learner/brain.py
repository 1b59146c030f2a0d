"""How a board's weights become moves, at each level."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from functools import partial

from numpy.random import Generator

from learner import classic
from learner.board import Position, Rules
from learner.match import Player, pick
from learner.model import Vector
from learner.patterns import move_values
from learner.search import Search


class Level(StrEnum):
    CLASSIC = "classic"
    EASY = "easy"
    MEDIUM = "medium"
    HARD = "hard"
    MASTER = "master"


# A move is admitted when its safety is this close to the best move's.
MARGINS = {"3x3": 0.3, "4x4": 0.15, "5x5": 0.05, "vanishing": 0.01}
# Moves whose appeal is this close count as equally good.
APPEAL_TIE = 0.005
# How often `master` tries any admitted move, so that it cannot be learned by heart.
VARIETY = 0.02
# How often the lower levels use the weights. Otherwise `medium` takes any move that a look at
# the reply allows, and `easy` any move at all.
MEDIUM_CARE, HARD_CARE = 0.5, 0.8
EASY_CARE = {"3x3": 0.5, "4x4": 0.12, "5x5": 0.4, "vanishing": 0.67}


def searches(rules: Rules, level: Level | None) -> bool:
    """Whether a move takes a search, which is too slow for an event loop."""
    return level is Level.MASTER and rules.size >= 5


def admitted_moves(safe: Vector, position: Position, search: bool, slack: float = 0) -> list[int]:
    """The moves that look safe. An audit adds `slack`, to cover rounding."""
    cells = position.options()
    if len(cells) == 1 or position.winning_cells():
        return cells
    if search:
        values = Search(safe).move_values(position)
    else:
        values = dict(zip(cells, move_values(safe, position, cells).tolist(), strict=True))
    lowest = max(values.values()) - MARGINS[position.rules.name] - slack
    return [cell for cell, value in values.items() if value >= lowest]


@dataclass(frozen=True)
class Brain:
    """One board's weights. `safe` admits moves, and `appeal` picks among them."""

    classic: Vector
    safe: Vector
    appeal: Vector

    def candidates(self, level: Level, position: Position) -> list[int]:
        """Every cell that `choose` might return."""
        if level is Level.CLASSIC:
            return classic.best_moves(self.classic, position)
        if level is Level.MASTER:
            return sorted(admitted_moves(self.safe, position, searches(position.rules, level)))
        return position.legal_moves() if level is Level.EASY else position.options()

    def choose(self, level: Level, position: Position, rng: Generator) -> int:
        rules = position.rules
        if level is Level.CLASSIC:
            return pick(self.candidates(level, position), rng)
        if rules.name not in MARGINS:
            raise ValueError(f"only classic plays {rules.name}, not {level}")
        cares = {
            Level.EASY: EASY_CARE[rules.name],
            Level.MEDIUM: MEDIUM_CARE,
            Level.HARD: HARD_CARE,
        }
        care = cares.get(level, 1)
        if rng.random() >= care:
            return pick(self.candidates(level, position), rng)
        cells = admitted_moves(self.safe, position, searches(rules, level))
        if len(cells) > 1 and rng.random() >= VARIETY:
            appeal = move_values(self.appeal, position, cells).tolist()
            lowest = max(appeal) - APPEAL_TIE
            cells = [cell for cell, value in zip(cells, appeal, strict=True) if value >= lowest]
        return pick(cells, rng)

    def player(self, level: Level) -> Player:
        return partial(self.choose, level)
