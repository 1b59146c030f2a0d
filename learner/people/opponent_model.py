"""The opponent model: linear estimates, fitted by LMS, of the move that a person makes.

Its vector holds the weights and then, for each weight, the number of examples that it has seen.
The rate of a weight is one over that number, so rare situations are learned as fast as the
evidence allows and one game hardly moves a well-known one.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from learner.game.rules import Position, Rules, cells_of
from learner.lms import Indices, Vector, lms_step_sparse

SCHEME = "habits-1"

# Where each group of weights starts. The first two are chances, for a straight line and then a
# diagonal. The others add up to how much more than the average cell a quiet move is liked.
TAKES_WIN = 0
BLOCKS = 2
CELL_KIND = 4
LINE_CONTEXT = 10  # the most marks that either player has on an open line through the cell
MOST_MARKS = 3  # more than this on one line count alike
OPENING = 26  # a hash of the whole board, in the first moves only
OPENING_SLOTS = 2039
OPENING_PLIES = 4
LATER = OPENING + OPENING_SLOTS
SIZE = LATER + 1

# Examples that a weight acts as if it had seen at the start, and the most that it remembers.
URGENT_PRIOR, QUIET_PRIOR, MEMORY = 1.0, 100.0, 50_000.0
LEAST_LIKING = 0.02
# A published rate counts as this many examples.
PUBLISHED_PRIOR = 30.0


class SlipRates(NamedTuple):
    """How often people miss a win, and a block in each direction."""

    win: float
    row: float
    column: float
    diagonal: float


# Counted in the games of Collins, Zhang, Wong and others, "People use fast and flat simulation to
# reason about new games". Missed wins were counted only with three in a row.
THREE_IN_A_ROW = SlipRates(win=0.14, row=0.08, column=0.06, diagonal=0.13)
FOUR_IN_A_ROW = SlipRates(win=0.14, row=0.06, column=0.12, diagonal=0.33)


def blank_model() -> Vector:
    return np.zeros(2 * SIZE)


@cache
def cell_kinds(rules: Rules) -> Indices:
    """Numbers the cells so that turns and mirror images of a cell get the same number."""
    firsts = [rules.canonical([cell]) for cell in range(rules.cells)]
    return np.array([sorted(set(firsts)).index(first) for first in firsts], np.int32)


@cache
def cell_slots(rules: Rules) -> Indices:
    """The weight for each cell's kind. Kinds that do not fit in their group share hashed slots."""
    slots = CELL_KIND + cell_kinds(rules)
    return np.where(slots < LINE_CONTEXT, slots, LATER - slots).astype(np.int32)


@cache
def diagonal_lines(rules: Rules) -> Indices:
    steps = [line[1] - line[0] for line in rules.lines]
    return np.array([step not in (1, rules.columns) for step in steps], np.int32)


@cache
def _incidence(rules: Rules) -> Indices:
    return np.array(
        [[cell in line for line in rules.lines] for cell in range(rules.cells)], np.int32
    )


class Urgency(NamedTuple):
    """The cells that win or else block, their group of weights, and the index of their line."""

    cells: int
    group: int
    line: int

    def slot(self, rules: Rules) -> int:
        """The weight for noticing it."""
        return self.group + int(diagonal_lines(rules)[self.line])

    def missed(self, rules: Rules, published: SlipRates) -> float:
        first, second, *_ = rules.lines[self.line]
        straight = {1: published.row, rules.columns: published.column}
        block = straight.get(second - first, published.diagonal)
        return published.win if self.group == TAKES_WIN else block


def urgent_line(position: Position) -> Urgency | None:
    for group, cells, marks in (
        (TAKES_WIN, position.winning_cells(), position.mine & ~position.leaving()),
        (BLOCKS, position.threats(), position.theirs & ~position.leaving(1)),
    ):
        for index, line in enumerate(position.rules.line_masks if cells else ()):
            missing = line & ~marks
            if missing & cells and missing.bit_count() == 1:
                return Urgency(cells, group, index)
    return None


class OpponentModel(NamedTuple):
    vector: Vector
    # A number for the board after each move, which its turns and mirror images share.
    hashes: Callable[[Position, list[int]], list[int]]
    # These make up for few games.
    published: SlipRates

    def chances(self, position: Position) -> dict[int, float]:
        """The chance that a person plays each free cell."""
        urgent = urgency.cells if (urgency := urgent_line(position)) else 0
        quiet, noticed = cells_of(position.free & ~urgent), 0.0
        if urgency:
            noticed = self.noticing(position.rules, urgency) if quiet else 1.0
        chances = {cell: noticed / urgent.bit_count() for cell in cells_of(urgent)}
        if quiet:
            liking = 1 + self.vector[self._quiet_features(position, quiet)].sum(axis=1)
            liking = np.maximum(liking, LEAST_LIKING)
            shares = (1 - noticed) * liking / liking.sum()
            chances.update(zip(quiet, shares.tolist(), strict=True))
        return chances

    def noticing(self, rules: Rules, urgency: Urgency) -> float:
        """The chance that a person sees the win or the block."""
        weight, seen = self.vector[urgency.slot(rules) :: SIZE].tolist()
        seen = min(seen, MEMORY)
        noticed = min(weight * (URGENT_PRIOR + seen), seen)
        assumed = PUBLISHED_PRIOR * (1 - urgency.missed(rules, self.published))
        return float((noticed + assumed) / (seen + PUBLISHED_PRIOR))

    def observe(self, position: Position, chosen: int) -> None:
        """One LMS step, in place, toward the move that a person made."""
        if urgency := urgent_line(position):
            if position.free & ~urgency.cells:
                noticed = np.array([urgency.cells >> chosen & 1], np.float64)
                self._fit(np.array([[urgency.slot(position.rules)]]), noticed, URGENT_PRIOR)
            return
        cells = position.legal_moves()
        # A person with no habits gives every cell a mean target of 0.
        targets = np.full(len(cells), -1.0)
        targets[cells.index(chosen)] += len(cells)
        self._fit(self._quiet_features(position, cells), targets, QUIET_PRIOR)

    def _quiet_features(self, position: Position, cells: list[int]) -> Indices:
        """The three features that are 1 for each of these moves, one move a row."""
        rules = position.rules
        mine = np.array([(line & position.mine).bit_count() for line in rules.line_masks])
        theirs = np.array([(line & position.theirs).bit_count() for line in rules.line_masks])
        through = _incidence(rules).take(cells, 0)
        builds = np.minimum((through * (mine * (theirs == 0))).max(axis=1), MOST_MARKS)
        spoils = np.minimum((through * (theirs * (mine == 0))).max(axis=1), MOST_MARKS)
        active = np.full((len(cells), 3), LATER, np.int32)
        active[:, 0] = cell_slots(rules).take(cells)
        active[:, 1] = LINE_CONTEXT + (MOST_MARKS + 1) * builds + spoils
        if len(position.moves) < OPENING_PLIES:
            active[:, 2] = OPENING + np.array(self.hashes(position, cells)) % OPENING_SLOTS
        return active

    def _fit(self, active: Indices, targets: Vector, prior: float) -> None:
        weights, seen = self.vector[:SIZE], self.vector[SIZE:]
        np.add.at(seen, active, 1.0)
        lms_step_sparse(weights, active, targets, 1 / (prior + np.minimum(seen[active], MEMORY)))
