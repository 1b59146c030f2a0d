"""`Solver.can_win`, compiled, for the thousands of 5x5 positions in an audit."""

import numpy as np
from numpy.typing import NDArray

from learner.board import Position
from learner.kernels.core import completions, count_cells, helper, kernel
from learner.model import Indices
from learner.patterns import Patterns, patterns_for

TABLE_SIZE = 1_000_003


@helper
def _pull(p: Patterns, attacker: int, defender: int, allowed: int, pull: Indices) -> int:
    """Fills `pull` as `Solver._pull` does, but −1 outside `allowed`. Returns the lines' total."""
    total = 0
    for cell in range(len(pull)):
        pull[cell] = 0 if allowed >> cell & 1 else -1
    for index in range(len(p.lines)):
        line = p.lines[index]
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
        best = cell if pull[cell] > pull[best] else best
    strength, pull[best] = pull[best], -1
    return best, strength


@kernel
def _attacker_wins(p: Patterns, attacker: int, defender: int, table: NDArray[np.int64]) -> bool:
    # A loop with its own stack, because numba cannot cache a function that calls itself.
    size, whole = len(p.places), 1 << count_cells(p.lines[0])
    pulls = np.zeros((size + 1, size), np.int32)
    made, dangers = np.zeros(size + 1, np.int64), np.zeros(size + 1, np.int64)
    depth, entering, wins = 0, True, False
    while True:
        attacking = depth % 2 == 0
        key = (attacker << size | defender) + 1
        decided = not entering and wins == attacking
        if entering:
            free = (1 << size) - 1 & ~(attacker | defender)
            ours, theirs = completions(p, attacker) & free, completions(p, defender) & free
            decided, wins = True, attacking and ours != 0
            if attacking and table[key % len(table)] >> 1 == key:
                wins = table[key % len(table)] & 1 == 1
            elif free and not (ours if attacking else theirs):
                dangers[depth] = _pull(p, attacker, defender, ours | theirs or free, pulls[depth])
                decided = False
        if not decided:
            cell, pull = _take_strongest(pulls[depth])
            if pull >= 0 and (not attacking or dangers[depth] + pull >= whole):
                made[depth] = 1 << cell
                attacker ^= made[depth] if attacking else 0
                defender ^= 0 if attacking else made[depth]
                depth, entering = depth + 1, True
                continue
            wins = not attacking
        if attacking:
            table[key % len(table)] = key << 1 | wins
        if depth == 0:
            return wins
        depth, entering = depth - 1, False
        attacker ^= 0 if attacking else made[depth]
        defender ^= made[depth] if attacking else 0


class Prover:
    """Serves one board, of up to 31 cells, whose marks stay."""

    def __init__(self) -> None:
        self._table = np.zeros(TABLE_SIZE, np.int64)

    def can_win(self, position: Position) -> bool:
        if position.outcome:
            return False
        patterns = patterns_for(position.rules)
        return bool(_attacker_wins(patterns, position.mine, position.theirs, self._table))
