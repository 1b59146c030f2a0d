"""`Solver.can_win`, compiled, for square boards: a verifier asks about thousands of positions."""

import sys
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from learner.compiler import helper, kernel
from learner.game.rules import Position
from learner.lms import Indices
from learner.ntuple.square_kernels import completions, count_cells

TABLE_SIZE = 1_000_003
# Verdicts: the defender holds, the attacker wins, or it is not known yet.
HELD, WON, OPEN = 0, 1, 2

Table = NDArray[np.int64]


class Geometry(NamedTuple):
    cells: int
    lines: NDArray[np.int64]


@helper
def _pull(g: Geometry, attacker: int, defender: int, allowed: int, pull: Indices) -> int:
    """Fills `pull` as `Solver._pull` does, but −1 outside `allowed`. Returns the lines' total."""
    total = 0
    for cell in range(len(pull)):
        pull[cell] = 0 if allowed >> cell & 1 else -1
    for index in range(len(g.lines)):
        line = g.lines[index]
        if not line & defender:
            weight = 1 << count_cells(line & attacker)
            total += weight
            for cell in range(len(pull)):
                pull[cell] += weight * ((line & allowed) >> cell & 1)
    return total


@helper
def _take_strongest(pull: Indices) -> tuple[int, int]:
    best = 0
    for cell in range(len(pull)):
        if pull[cell] > pull[best]:
            best = cell
    strength = pull[best]
    pull[best] = -1
    return best, strength


@helper
def _key(g: Geometry, attacker: int, defender: int) -> int:
    """Never 0, which is an empty entry. An entry is a key, then a bit for "the attacker wins"."""
    return (attacker << g.cells | defender) + 1


@helper
def _recall(table: Table, key: int) -> int:
    entry = table[key % len(table)]
    return int(entry & 1) if entry >> 1 == key else OPEN


@helper
def _survey(g: Geometry, attacker: int, defender: int, attacking: bool) -> tuple[int, int]:
    """The verdict if it is plain without a search, and otherwise the moves to try."""
    free = (1 << g.cells) - 1 & ~(attacker | defender)
    wins, losses = completions(g.lines, attacker) & free, completions(g.lines, defender) & free
    if attacking and wins:
        return WON, 0
    if not free or (losses and not attacking):
        return HELD, 0
    # Whoever is threatened must block.
    return OPEN, wins | losses or free


@helper
def _toggle(attacker: int, defender: int, mark: int, attacking: bool) -> tuple[int, int]:
    """Makes a move, or takes it back."""
    return (attacker ^ mark, defender) if attacking else (attacker, defender ^ mark)


@kernel
def _search(
    g: Geometry, attacker: int, defender: int, budget: int, table: Table
) -> tuple[int, int]:
    """The verdict, and the budget that is left.

    It is depth-first, with its own stack, since numba cannot cache a recursive function.
    """
    size, whole_line = g.cells, 1 << count_cells(g.lines[0])
    # By depth: the pull of each untried move, the move being tried, and the open lines' total.
    pulls = np.zeros((size + 1, size), np.int32)
    tried, dangers = np.zeros(size + 1, np.int64), np.zeros(size + 1, np.int64)
    depth, verdict = 0, OPEN
    while budget > 0:
        budget -= 1
        attacking = depth % 2 == 0
        key = _key(g, attacker, defender)
        failure = HELD if attacking else WON
        if verdict == OPEN:
            # Just arrived from above.
            verdict, moves = _survey(g, attacker, defender, attacking)
            if verdict == OPEN and attacking:
                verdict = _recall(table, key)
            if verdict == OPEN:
                dangers[depth] = _pull(g, attacker, defender, moves, pulls[depth])
        elif verdict == failure:
            # Back from a move that did not work for its player, who may have another.
            verdict = OPEN

        if verdict == OPEN:
            cell, pull = _take_strongest(pulls[depth])
            # Erdős and Selfridge: below this total, the defender can spoil every line.
            hopeless = attacking and dangers[depth] + pull < whole_line
            if pull >= 0 and not hopeless:
                tried[depth] = 1 << cell
                attacker, defender = _toggle(attacker, defender, tried[depth], attacking)
                depth += 1
                continue
            verdict = failure

        if attacking:
            table[key % len(table)] = key << 1 | verdict
        if depth == 0:
            return verdict, budget
        depth -= 1
        attacker, defender = _toggle(attacker, defender, tried[depth], not attacking)
    return OPEN, 0


class SquareProver:
    """Proves wins on one board, of up to 31 cells, whose marks neither vanish nor fall."""

    def __init__(self) -> None:
        self._table = np.zeros(TABLE_SIZE, np.int64)

    def can_win(self, position: Position) -> bool:
        return bool(self.prove(position, sys.maxsize)[0])

    def prove(self, position: Position, budget: int) -> tuple[bool | None, int]:
        """None if `budget` positions were too few to tell; and the budget that is left."""
        rules = position.rules
        if rules.cells > 31 or rules.keep or rules.gravity:
            raise ValueError(f"the prover cannot serve {rules.name}")
        if position.outcome:
            return False, budget
        geometry = Geometry(rules.cells, np.array(rules.line_masks, np.int64))
        verdict, budget = _search(geometry, position.mine, position.theirs, budget, self._table)
        if verdict == OPEN:
            return None, budget
        return verdict == WON, budget
