"""The analysis of a game: who was winning, the move that decided it, and others to learn from."""

from typing import NamedTuple

from learner.analysis.judge import BUDGET, Judge, Mistake, Worth, best_moves, best_worth
from learner.analysis.turning_points import Tactics, losing_slip
from learner.game.rules import Position, Side
from learner.ntuple.network import Network
from learner.search.solver import Solver

MOST_MOMENTS = 3
# Estimates are rough, so only the deciding move is called a mistake for a smaller loss than this.
CLEARLY_WORSE = 0.8


class Moment(NamedTuple):
    """A move to learn from, made in `position`.

    It let the opponent win within `allowed` moves, or passed up a win in `passed_up`; each is 0
    if not. It `lost` if it turned a win or a draw into a loss. `kept` is the result that the
    `better` moves keep: at −1, they only hold out longer.
    """

    position: Position
    played: int
    better: list[int]
    kept: int
    proved: bool
    allowed: int = 0
    passed_up: int = 0
    lost: bool = False

    @property
    def ply(self) -> int:
        return len(self.position.moves)


class Analysis(NamedTuple):
    """`lead` is what each position was worth to X. The first of `moments` is the most telling.

    `deciding` is the loser's last move that turned a win or a draw into a loss. When not
    `exact`, some moves were judged by estimates.
    """

    lead: list[Worth]
    deciding: Moment | None
    moments: list[Moment]
    exact: bool


def analyse(final: Position, loser: Side | None = None, network: Network | None = None) -> Analysis:
    """`loser` is for someone who gave up, or timed out. `network` is to search with."""
    judge = Judge(Solver(final.rules, BUDGET), network=network)
    history = final.history()
    if final.outcome:
        loser = final.turn if final.outcome.winner else None
        worth = Worth(final.outcome.value_for(final.turn), proved=True)
    else:
        worth = best_worth(judge.worths(final, final.options()).values())
    lead, tactics = [_for_side(Side.X, final, worth)], Tactics(final.rules)
    # Someone who gave up a game that was not lost made no deciding move.
    undecided = loser is not None and _for_side(loser, final, worth).result < 0
    deciding, moments = None, []
    # Backward: late positions are cheap, and each tells what the move into it was worth.
    for position, cell in zip(history[-2::-1], final.moves[::-1], strict=True):
        if not undecided:
            judge.effort = 0  # the longer searches are for finding the deciding move
        played = Worth(-worth.value, worth.proved)
        others = [] if played.result == 1 else [c for c in position.options() if c != cell]
        worth = best_worth([played, *judge.worths(position, others).values()])
        lead.append(_for_side(Side.X, position, worth))
        mistake = judge.mistake(position, cell, played, worth)
        decides = undecided and mistake is not None and position.turn is loser
        if mistake and (decides or worth.value - played.value >= CLEARLY_WORSE):
            moments.append(_costly(position, mistake, worth, tactics))
            if decides:
                undecided, deciding = False, moments[-1]
        elif moment := _careless(position, cell, played, worth, judge, tactics):
            moments.append(moment)
    shown = _most_telling(moments, deciding, history, loser)
    return Analysis(lead[::-1], deciding, shown, judge.exact)


def _for_side(side: Side, position: Position, worth: Worth) -> Worth:
    return worth if position.turn is side else Worth(-worth.value, worth.proved)


def _costly(position: Position, mistake: Mistake, worth: Worth, tactics: Tactics) -> Moment:
    """A move that changed the result."""
    _, _, played, better, lost, proved = mistake
    allowed = tactics.soonest_win(position.play(played)) if lost else 0
    passed_up = tactics.soonest_win(position) if worth.result == 1 else 0
    better = (passed_up and tactics.quickest(position, passed_up)) or better
    return Moment(position, played, better, worth.result, proved, allowed, passed_up, lost)


def _careless(
    position: Position, cell: int, played: Worth, worth: Worth, judge: Judge, tactics: Tactics
) -> Moment | None:
    """A move that passed up a quick win, or allowed one, whether or not the result changed."""
    if worth.result == 1 and (moves := tactics.passed_up(position, cell)):
        better = tactics.quickest(position, moves)
        return Moment(position, cell, better, 1, True, passed_up=moves) if better else None
    moves = tactics.soonest_win(position.play(cell)) if played.result < 0 else 0
    if moves and (escapes := judge.worths(position, tactics.escapes(position, moves))):
        kept = max(escapes.values()).result
        return Moment(position, cell, best_moves(escapes), kept, worth.proved, allowed=moves)
    return None


def _most_telling(
    moments: list[Moment], deciding: Moment | None, history: list[Position], loser: Side | None
) -> list[Moment]:
    """The deciding move, the slip that a remark would name, and then the plainest slips."""
    slip = losing_slip(history)

    def weight(moment: Moment) -> tuple[bool, bool, bool, int]:
        soon = moment.passed_up or moment.allowed
        last_slip = slip is not None and slip.ply == moment.ply
        return moment is deciding, last_slip, moment.position.turn is loser, -soon

    telling = [m for m in moments if m is deciding or m.allowed or m.passed_up]
    # With nothing quick to show, a game that nobody lost still has its last proved mistake.
    telling = telling or [moment for moment in moments if moment.proved][:1]
    shown = sorted(telling, key=weight, reverse=True)[:MOST_MOMENTS]
    return shown[:1] + sorted(shown[1:], key=lambda moment: moment.ply)
