"""An exact solver, for audits, reviews and puzzles. It never chooses the bot's moves."""

from collections import defaultdict, deque
from functools import cache
from itertools import permutations

from learner.board import Position, Rules, cells_of, mask_of


class OutOfBudgetError(Exception):
    """The proof needs more positions than the solver was allowed to visit."""


class Solver:
    """Proves wins, visiting at most `budget` positions. It remembers what it has proved."""

    def __init__(self, rules: Rules, budget: int) -> None:
        self.rules = rules
        self.budget = budget
        self._proved: dict[tuple[int, int, int], bool] = {}

    def can_win(self, position: Position, within: int | None = None) -> bool:
        """Whether the player to move can force a line, in at most `within` of their moves."""
        if position.outcome:
            return False
        if self.rules.keep:
            plies = _plies_to_end(self.rules).get(position.moves[-self.rules.memory :], 0)
            return plies % 2 == 1 and (within is None or plies < 2 * within)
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
        return -1 if self.can_win(after) else int(self.is_lost(after))

    def likely_moves(self, position: Position) -> list[int]:
        """The moves worth trying, those that spoil the most first."""
        if self.rules.keep:
            return position.options()
        pull = self._pull(position.theirs, position.mine)
        return sorted(position.options(), key=lambda cell: -pull[cell])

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
        free = (1 << rules.cells) - 1 & ~(attacker | defender)
        if rules.completions(attacker, free):
            return True
        if moves_left == 1:
            return False
        pull = self._pull(attacker, defender)
        danger = sum(pull) // rules.line
        for cell in sorted(
            cells_of(rules.completions(defender, free) or free), key=lambda c: -pull[c]
        ):
            # Erdős and Selfridge: below this total, the defender can spoil every line.
            if danger + pull[cell] < 1 << rules.line:
                break
            if self._every_defence_fails(
                attacker | 1 << cell, defender, free & ~(1 << cell), moves_left - 1
            ):
                return True
        return False

    def _every_defence_fails(
        self, attacker: int, defender: int, free: int, moves_left: int
    ) -> bool:
        rules = self.rules
        if not free or rules.completions(defender, free):
            return False
        cells = cells_of(rules.completions(attacker, free))
        if not cells:
            pull = self._pull(attacker, defender)
            cells = sorted(cells_of(free), key=lambda cell: -pull[cell])
        return all(
            self._attacker_wins(attacker, defender | 1 << cell, moves_left) for cell in cells
        )


@cache
def _plies_to_end(rules: Rules) -> dict[tuple[int, ...], int]:
    """Solves a board whose marks vanish, backward from the ends of games.

    Keys are the marks in the order made. An odd count is a win for the player to move, an even
    one a loss, and a draw has no entry.
    """
    lines = set(rules.line_masks)
    plies: dict[tuple[int, ...], int] = {}
    parents = defaultdict(list)
    unrefuted = {}
    for length in range(rules.memory + 1):
        for marks in permutations(range(rules.cells), length):
            if mask_of(marks[::-2]) in lines:
                plies[marks] = 0
                continue
            unrefuted[marks] = rules.cells - length
            for cell in set(range(rules.cells)).difference(marks):
                parents[(*marks, cell)[-rules.memory :]].append(marks)
    queue = deque(plies)
    while queue:
        marks = queue.popleft()
        for parent in parents[marks]:
            if parent not in plies:
                unrefuted[parent] -= 1
                if plies[marks] % 2 == 0 or not unrefuted[parent]:
                    plies[parent] = plies[marks] + 1
                    queue.append(parent)
    return plies
