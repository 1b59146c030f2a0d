"""The opponent model: linear estimates, fitted by LMS, of the move that a person makes.

Its vector holds the weights and then, for each weight, the number of examples that it has seen.
The rate of a weight is one over that number, so rare situations are learned as fast as the
evidence allows and one game hardly moves a well-known one.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from learner.game.rules import Direction, Position, Rules, cells_of, count_cells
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

# Python is quickest with lists, and numba takes only arrays.
Integers = Sequence[int] | NDArray[Any]


class SlipRates(NamedTuple):
    """How often people miss a win, and a block in each direction."""

    win: float
    row: float
    column: float
    diagonal: float

    def of_block(self, direction: Direction) -> float:
        straight = {Direction.ROW: self.row, Direction.COLUMN: self.column}
        return straight.get(direction, self.diagonal)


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


class Geometry(NamedTuple):
    """What the features need to know of a board."""

    lines: Integers
    cell_slots: Integers


@cache
def geometry_of(rules: Rules) -> Geometry:
    return Geometry(rules.line_masks, cell_slots(rules).tolist())


class Turn(NamedTuple):
    """A board, as the person to move sees it."""

    mine: int
    theirs: int
    free: int
    # The cells that win, or else those that block. Every other free cell is *quiet*.
    urgent: int
    # By cell: the weight for the board after that move.
    openings: Integers


# `best_response_kernel` compiles the next four functions, so they keep to loops over numbers.


def line_completed(lines: Integers, marks: int, cells: int) -> int:
    """The index of the first line that these marks would complete with one of the cells."""
    for index in range(len(lines)):
        missing = lines[index] & ~marks
        if missing & cells and count_cells(missing) == 1:
            return index
    return -1


def opening_slot(board_hash: int) -> int:
    return OPENING + board_hash % OPENING_SLOTS


def quiet_features(geometry: Geometry, turn: Turn, cell: int) -> tuple[int, int, int]:
    """The three features that are 1 for a quiet move: its cell, its lines, and the whole board."""
    builds = spoils = 0
    for index in range(len(geometry.lines)):
        line = geometry.lines[index]
        if line >> cell & 1:
            if not line & turn.theirs:
                builds = max(builds, count_cells(line & turn.mine))
            if not line & turn.mine:
                spoils = max(spoils, count_cells(line & turn.theirs))
    context = (MOST_MARKS + 1) * min(builds, MOST_MARKS) + min(spoils, MOST_MARKS)
    return geometry.cell_slots[cell], LINE_CONTEXT + context, turn.openings[cell]


def fill_chances(
    weights: Vector, geometry: Geometry, turn: Turn, noticed: float, chances: Vector
) -> None:
    """Writes each cell's chance of being played. `noticed` is the chance of seeing an urgent one.

    The urgent cells share that evenly. The quiet ones share the rest, by how well they are liked.
    """
    quiet, total = turn.free & ~turn.urgent, 0.0
    for cell in range(len(chances)):
        chances[cell] = 0.0
        if quiet >> cell & 1:
            kind, context, opening = quiet_features(geometry, turn, cell)
            liking = 1 + weights[kind] + weights[opening] + weights[context]
            chances[cell] = max(liking, LEAST_LIKING)
            total += chances[cell]
    for cell in range(len(chances)):
        if turn.urgent >> cell & 1:
            chances[cell] = (noticed if quiet else 1.0) / count_cells(turn.urgent)
        elif quiet >> cell & 1:
            chances[cell] *= (1 - noticed) / total


class Urgency(NamedTuple):
    """The cells that win or else block, their group of weights, and the direction of their line."""

    cells: int
    group: int
    direction: Direction

    @property
    def slot(self) -> int:
        """The weight for noticing it."""
        return self.group + 1 if self.direction is Direction.DIAGONAL else self.group

    def missed(self, published: SlipRates) -> float:
        """How often people miss it, by the published rates."""
        return published.win if self.group == TAKES_WIN else published.of_block(self.direction)


def urgent_line(position: Position) -> Urgency | None:
    """The win that the player to move can take, or else the threat that they must block."""
    cells, group = position.winning_cells(), TAKES_WIN
    marks = position.mine & ~position.leaving()
    if not cells:
        cells, group = position.threats(), BLOCKS
        marks = position.theirs & ~position.leaving(1)
    if not cells:
        return None
    rules = position.rules
    return Urgency(cells, group, rules.directions[line_completed(rules.line_masks, marks, cells)])


class OpponentModel(NamedTuple):
    vector: Vector
    # A number for the board after each move, which its turns and mirror images share.
    hashes: Callable[[Position, list[int]], list[int]]
    # These make up for few games.
    published: SlipRates

    def chances(self, position: Position) -> dict[int, float]:
        """The chance that a person plays each free cell."""
        urgency = urgent_line(position)
        noticed = self.noticing(urgency.group, urgency.direction) if urgency else 0.0
        turn = self._turn(position, urgency.cells if urgency else 0)
        chances = np.zeros(position.rules.cells)
        fill_chances(self.vector, geometry_of(position.rules), turn, noticed, chances)
        return {cell: float(chances[cell]) for cell in cells_of(position.free)}

    def noticing(self, group: int, direction: Direction) -> float:
        """The chance that a person sees a win (`TAKES_WIN`) or a block (`BLOCKS`)."""
        urgency = Urgency(0, group, direction)
        weight = self.vector[urgency.slot]
        seen = min(self.vector[SIZE + urgency.slot], MEMORY)
        times_noticed = min(weight * (URGENT_PRIOR + seen), seen)
        times_assumed = PUBLISHED_PRIOR * (1 - urgency.missed(self.published))
        return float((times_noticed + times_assumed) / (seen + PUBLISHED_PRIOR))

    def observe(self, position: Position, chosen: int) -> None:
        """One LMS step, in place, toward the move that a person made."""
        if urgency := urgent_line(position):
            had_a_choice = position.free & ~urgency.cells
            if had_a_choice:
                noticed = np.array([urgency.cells >> chosen & 1], np.float64)
                self._fit(np.array([[urgency.slot]]), noticed, URGENT_PRIOR)
            return
        cells = position.legal_moves()
        geometry, turn = geometry_of(position.rules), self._turn(position, urgent=0)
        active = np.array([quiet_features(geometry, turn, cell) for cell in cells], np.int32)
        # A person with no habits gives every cell a mean target of 0.
        targets = np.full(len(cells), -1.0)
        targets[cells.index(chosen)] += len(cells)
        self._fit(active, targets, QUIET_PRIOR)

    def _turn(self, position: Position, urgent: int) -> Turn:
        openings = [LATER] * position.rules.cells
        if len(position.moves) < OPENING_PLIES:
            cells = cells_of(position.free)
            for cell, board_hash in zip(cells, self.hashes(position, cells), strict=True):
                openings[cell] = opening_slot(board_hash)
        return Turn(position.mine, position.theirs, position.free, urgent, openings)

    def _fit(self, active: Indices, targets: Vector, prior: float) -> None:
        weights, seen = self.vector[:SIZE], self.vector[SIZE:]
        np.add.at(seen, active, 1.0)
        lms_step_sparse(weights, active, targets, 1 / (prior + np.minimum(seen[active], MEMORY)))
