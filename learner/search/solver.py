"""An exact solver, for verifiers, reviews and puzzles. It never chooses the bot's moves."""

from array import array
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from itertools import count, permutations
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from learner.game.rules import BOARDS, Position, Rules, cells_of, mask_of

# Compiled code visits about this many positions in the time of one here, and is charged so.
COMPILED_SPEED = 200
# Smaller square boards are quick enough here, and larger ones do not fit the compiled prover.
COMPILED_CELLS = range(17, 32)

Answer = TypeVar("Answer")


class OutOfBudgetError(Exception):
    """The proof needs more positions than the solver was allowed to visit."""


class Solver:
    """Proves wins, visiting at most `budget` positions. It remembers what it has proved."""

    def __init__(self, rules: Rules, budget: int) -> None:
        self.rules = rules
        self.budget = budget
        self._proved: dict[tuple[int, int, int], bool] = {}

    def attempt(self, question: Callable[[], Answer], most: int) -> Answer | None:
        """Spends at most `most` of the budget on one question. None if that was too little."""
        reserve = max(self.budget - most, 0)
        self.budget -= reserve
        try:
            return question()
        except OutOfBudgetError:
            return None
        finally:
            self.budget = max(self.budget, 0) + reserve

    def can_win(self, position: Position, within: int | None = None) -> bool:
        """Whether the player to move can force a line, in at most `within` of their moves."""
        if position.outcome:
            return False
        if self.rules.keep:
            return _can_win_with_vanishing_marks(position, within)
        if within is None and self._compiled:
            won, left = self._compiled(position, self.budget * COMPILED_SPEED)
            self.budget = left // COMPILED_SPEED
            if won is None:
                raise OutOfBudgetError
            return won
        return self._attacker_wins(position.mine, position.theirs, within or -1)

    def is_lost(self, position: Position, within: int | None = None) -> bool:
        """Whether the player who has just moved has a line, or can force one."""
        if position.outcome:
            return position.outcome.winner is not None
        return all(
            self.can_win(position.play(cell), within) for cell in self.likely_moves(position)
        )

    def move_value(self, position: Position, cell: int) -> int:
        """1, 0 or −1: the mover's result with best play after this move."""
        after = position.play(cell)
        if self.can_win(after):
            return -1
        return 1 if self.is_lost(after) else 0

    def likely_moves(self, position: Position) -> list[int]:
        """The moves worth trying, those that spoil the most first."""
        if self.rules.keep:
            return position.options()
        pull = self._pull(position.theirs, position.mine)
        return sorted(position.options(), key=lambda cell: -pull[cell])

    @cached_property
    def _compiled(self) -> Callable[[Position, int], tuple[bool | None, int]] | None:
        """For the boards whose proofs are too long for Python. This loads numba."""
        rules = self.rules
        if rules.gravity and rules.line == 4 and (rules.rows + 1) * rules.columns <= 60:
            from learner.search.gravity_prover import GravityProver

            return GravityProver(rules.rows, rules.columns).prove
        if rules.name in BOARDS and not rules.gravity and rules.cells in COMPILED_CELLS:
            from learner.search.square_prover import SquareProver

            return SquareProver().prove
        return None

    def _pull(self, attacker: int, defender: int) -> list[int]:
        """For each cell, the sum of 2^marks over the attacker's open lines through it."""
        pull = [0] * self.rules.cells
        for mask, line in zip(self.rules.line_masks, self.rules.lines, strict=True):
            if not mask & defender:
                weight = 1 << (mask & attacker).bit_count()
                for cell in line:
                    pull[cell] += weight
        return pull

    def _attacker_wins(self, attacker: int, defender: int, moves_left: int) -> bool:
        """The attacker is to move. A negative `moves_left` means no limit."""
        key = attacker, defender, max(moves_left, -1)
        if key not in self._proved:
            self.budget -= 1
            if self.budget < 0:
                raise OutOfBudgetError
            self._proved[key] = self._search(attacker, defender, moves_left)
        return self._proved[key]

    def _search(self, attacker: int, defender: int, moves_left: int) -> bool:
        rules = self.rules
        free = rules.playable(attacker | defender)
        if rules.completions(attacker, free):
            return True
        if moves_left == 1:
            return False
        pull = self._pull(attacker, defender)
        danger = sum(pull) // rules.line
        blocks = rules.completions(defender, free)
        for cell in sorted(cells_of(blocks or free), key=lambda cell: -pull[cell]):
            # Erdős and Selfridge: below this total, the defender can spoil every line,
            # if they are free to take any cell.
            if danger + pull[cell] < 1 << rules.line and not rules.gravity:
                break
            if self._every_defence_fails(attacker | 1 << cell, defender, moves_left - 1):
                return True
        return False

    def _every_defence_fails(self, attacker: int, defender: int, moves_left: int) -> bool:
        rules = self.rules
        free = rules.playable(attacker | defender)
        if not free or rules.completions(defender, free):
            return False
        cells = cells_of(rules.completions(attacker, free))
        if not cells:
            pull = self._pull(attacker, defender)
            cells = sorted(cells_of(free), key=lambda cell: -pull[cell])
        return all(
            self._attacker_wins(attacker, defender | 1 << cell, moves_left) for cell in cells
        )


def _can_win_with_vanishing_marks(position: Position, within: int | None) -> bool:
    rules = position.rules
    if rules.cells > 9:
        raise OutOfBudgetError
    plies = int(_plies_to_end(rules)[_state(position.moves[-rules.memory :])])
    wins = plies > 0 and plies % 2 == 1
    return wins and (within is None or plies < 2 * within)


def _state(marks: Sequence[int]) -> int:
    """The marks in the order made, as the digits of a number. There are nine cells at most."""
    return sum((cell + 1) * 10**age for age, cell in enumerate(reversed(marks)))


@cache
def _plies_to_end(rules: Rules) -> NDArray[np.int8]:
    """Solves a board whose marks vanish, backward from the ends of games.

    By state: an odd count is a win for the player to move, an even one a loss, and −1 a draw.
    """
    lines, limit = set(rules.line_masks), 10**rules.memory
    plies = np.full(limit, -1, np.int8)
    unfinished, following = array("i"), array("i")
    for length in range(rules.memory + 1):
        for marks in permutations(range(rules.cells), length):
            state = _state(marks)
            if mask_of(marks[::-2]) in lines:
                plies[state] = 0
            else:
                moves = [(10 * state + c + 1) % limit for c in range(rules.cells) if c not in marks]
                unfinished.append(state)
                # Repeated, so that every state has a row of the same length.
                following.extend((moves * rules.cells)[: rules.cells])
    states, children = np.array(unfinished), np.array(following).reshape(-1, rules.cells)
    for distance in count(1):
        after = plies[children]
        if distance % 2 == 1:  # won, if some move leaves the opponent lost
            decided = (after == distance - 1).any(axis=1)
        else:  # lost, if every move leaves the opponent a win
            decided = ((after > 0) & (after % 2 == 1)).all(axis=1)
        fresh = states[decided & (plies[states] < 0)]
        if not len(fresh):
            break
        plies[fresh] = distance
    return plies
