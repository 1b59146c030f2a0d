"""The quick part of the analysis: what can be proved by looking a few moves ahead.

It loads no compiler. `losing_slip` and `alertness` take microseconds, so they can serve a click.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from learner.analysis.chances import Skill, is_forked, survives, threat_direction
from learner.game.rules import Position, Rules, Side
from learner.search.solver import OutOfBudgetError, Solver

# A quick win takes at most this many of the winner's moves.
QUICK = 3
# Positions to visit for one question, and for all of a game's.
BUDGET_EACH, BUDGET = 2_500, 15_000


class Slip(NamedTuple):
    """Why a game was lost. `ply` is the loser's last free choice."""

    skill: Skill
    ply: int


class Alertness(NamedTuple):
    """The plies at which one side met a threat, and those at which it passed up a win."""

    blocked: list[int]
    unblocked: list[int]
    passed_up: list[int]


class Tactics:
    """Finds quick forced wins. What it cannot prove within its budget, it does not claim."""

    def __init__(self, rules: Rules, budget: int = BUDGET) -> None:
        self._solver = Solver(rules, 0)
        self._budget = budget

    def soonest_win(self, position: Position) -> int:
        """The moves in which the player to move can force a line, or 0 if it is not quick."""
        if position.winning_cells() and not position.outcome:
            return 1
        return next((n for n in range(2, QUICK + 1) if self.can_win(position, n)), 0)

    def passed_up(self, position: Position, cell: int) -> int:
        """The same, if this move does not win even one move later."""
        moves = self.soonest_win(position)
        return moves if moves and self._is_lost(position.play(cell), moves) is False else 0

    def quickest(self, position: Position, moves: int) -> list[int]:
        """The moves that win within `moves`."""
        return [c for c in position.options() if self._is_lost(position.play(c), moves - 1)]

    def escapes(self, position: Position, moves: int) -> list[int]:
        """The moves that put off a loss in `moves` by more than one move."""
        options = position.options()
        return [c for c in options if self.can_win(position.play(c), moves + 1) is False]

    def can_win(self, position: Position, within: int) -> bool | None:
        return self._ask(self._solver.can_win, position, within)

    def _is_lost(self, position: Position, within: int) -> bool | None:
        if not within:
            return bool(position.winning_line())
        return self._ask(self._solver.is_lost, position, within)

    def _ask(self, question: Callable[..., bool], position: Position, within: int) -> bool | None:
        """None if the budget was too small to tell."""
        allowed = self._solver.budget = min(self._budget, BUDGET_EACH)
        try:
            return question(position, within)
        except OutOfBudgetError:
            return None
        finally:
            self._budget -= allowed - max(self._solver.budget, 0)


def losing_slip(history: Sequence[Position]) -> Slip | None:
    """None unless the game ended with a line, for one plain reason.

    A win at once is put down to the move before it only if another would have held out.
    """
    final = history[-1]
    if not final.outcome or not final.outcome.winner:
        return None
    ply = len(final.moves) - 2
    last_turn, winning_cell = history[ply], 1 << final.moves[-1]
    if last_turn.winning_cells():
        return Slip(Skill.WIN, ply)
    if not is_forked(last_turn):
        skill = threat_direction(last_turn) if last_turn.threats() & winning_cell else Skill.GIFT
        avoidable = any(survives(last_turn, cell) for cell in last_turn.options())
        return Slip(skill, ply) if skill and avoidable else None
    choice = ply - 2
    if choice < 0 or history[choice].threats() & ~(1 << final.moves[choice]):
        # One of the two threats was old, so no single move made the fork.
        return None
    while choice > 1 and history[choice].threats() >> final.moves[choice] & 1:
        choice -= 2
    return Slip(Skill.FORK, choice)


def alertness(history: Sequence[Position], side: Side) -> Alertness:
    found, moves = Alertness([], [], []), history[-1].moves
    for ply in range(side is Side.O, len(moves), 2):
        position, played = history[ply], 1 << moves[ply]
        if wins := position.winning_cells():
            if not wins & played:
                found.passed_up.append(ply)
        elif threats := position.threats():
            (found.blocked if threats == played else found.unblocked).append(ply)
    return found
