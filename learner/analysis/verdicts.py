"""The verdict on a move that is tried in an exercise. It rests on proofs, and never on weights.

Every move has a *worth*, from −4 for losing at once to 4 for winning at once. A win or a loss that
is not quick is 1 or −1, and a draw 0. Until its worth is proved, a move has a range of them.
"""

from enum import Enum, auto
from functools import lru_cache, partial
from typing import NamedTuple

from learner.analysis.evaluator import Value
from learner.analysis.review import Moment
from learner.analysis.tactics import QUICK, Tactics
from learner.game.rules import Position
from learner.search.solver import Solver

# The positions that the solver may visit for an exercise, which takes about three seconds, and
# for its first look at each question. Every further look is twice as long.
BUDGET, FIRST_LOOK = 100_000, 500
# On a large board, that is seldom enough for any move before this ply.
OPENING = 5


class Verdict(Enum):
    RIGHT = auto()  # no move is worth more
    WRONG = auto()  # another is
    UNSURE = auto()


class Worth(NamedTuple):
    least: int
    most: int


class Try(NamedTuple):
    """A judged move. A wrong one has its `fault`, and the opponent's `reply` if that is plain."""

    verdict: Verdict
    after: Position
    all_moves_lose: bool = False
    fault: Moment | None = None
    reply: int | None = None

    @property
    def shown(self) -> Position:
        return self.after if self.reply is None else self.after.play(self.reply)


def can_be_judged(moment: Moment) -> bool:
    """Whether it is worth trying again. In the opening, every try might be left unsure."""
    return moment.proved or moment.is_quick or moment.ply >= OPENING


def judge(position: Position, cell: int) -> Try:
    worths = _worths(position)
    verdict, after = _verdict(worths, cell), position.play(cell)
    all_moves_lose = all(worth.most < 0 for worth in worths.values())
    if verdict is not Verdict.WRONG:
        return Try(verdict, after, all_moves_lose)
    fault = _fault(position, cell, worths)
    reply = None
    if not after.outcome and (fault.allowed or after.is_forced()):
        reply = Tactics.thorough(position.rules).best_move(after, after.options())
    return Try(verdict, after, all_moves_lose, fault, reply)


def _fault(position: Position, cell: int, worths: dict[int, Worth]) -> Moment:
    """Its values are bounds: this move does no better, and the best does no worse."""
    tactics = Tactics.thorough(position.rules)
    allowed = tactics.soonest_win(position.play(cell))
    passed_up = tactics.passed_up(position, cell)
    better = [
        move
        for move, worth in worths.items()
        if worth.least > worths[cell].most and _verdict(worths, move) is not Verdict.WRONG
    ]
    best = Value(_result(max(worth.least for worth in worths.values())))
    value = Value(_result(worths[cell].most))
    if passed_up and not Tactics(position.rules).move_wins(position, cell):
        value = Value(0, proved=False)  # it is not known to win more slowly
    return Moment(position, cell, better, value, best, allowed, passed_up)


def _result(worth: int) -> int:
    return max(-1, min(worth, 1))


def _verdict(worths: dict[int, Worth], cell: int) -> Verdict:
    own = worths[cell]
    others = [worth for move, worth in worths.items() if move != cell]
    if any(other.least > own.most for other in others):
        return Verdict.WRONG
    if all(other.most <= own.least for other in others):
        return Verdict.RIGHT
    return Verdict.UNSURE


@lru_cache(maxsize=256)
def _worths(position: Position) -> dict[int, Worth]:
    """For all of its moves together, so that the verdicts on two tries never disagree."""
    worths = _quick_worths(position)
    solver = Solver(position.rules, BUDGET)
    look = FIRST_LOOK
    while solver.budget > 0 and look <= BUDGET:
        for cell in worths:
            in_doubt = any(_verdict(worths, move) is Verdict.UNSURE for move in worths)
            if not in_doubt:
                return worths
            if _verdict(worths, cell) is not Verdict.WRONG:
                worths[cell] = _narrowed(worths, position, cell, solver, look)
        look *= 2
    return worths


def _quick_worths(position: Position) -> dict[int, Worth]:
    """What quick wins and losses settle."""
    tactics = Tactics.thorough(position.rules)
    cells = position.legal_moves()
    win_in = tactics.soonest_win(position)
    if win_in:
        best = QUICK + 2 - win_in
        wins = tactics.winning_moves(position, win_in)
        return {c: Worth(best, best) if c in wins else Worth(-QUICK - 1, best - 1) for c in cells}
    worths = {}
    for cell in cells:
        loss_in = tactics.soonest_win(position.play(cell))
        worth = loss_in - QUICK - 2
        worths[cell] = Worth(worth, worth) if loss_in else Worth(-1, 1)
    return worths


def _narrowed(
    worths: dict[int, Worth], position: Position, cell: int, solver: Solver, look: int
) -> Worth:
    """Asks whether the move loses, and whether it wins, where that could change a verdict."""
    least, most = worths[cell]
    after = position.play(cell)
    another_wins = any(worth.least > 0 for worth in worths.values())
    if least < 0 <= most and not another_wins:
        loses = solver.attempt(partial(solver.can_win, after), look)
        if loses is not None:
            least, most = (-1, -1) if loses else (0, most)
    if least <= 0 < most:
        wins = solver.attempt(partial(solver.is_lost, after), look)
        if wins is not None:
            least, most = (1, 1) if wins else (least, 0)
    return Worth(least, most)
