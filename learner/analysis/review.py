"""The review of a game: who was winning, the move that decided it, and others to learn from."""

from typing import NamedTuple

from learner.analysis.evaluator import LOSS, WIN, Evaluator, Value, best_moves, best_value
from learner.analysis.tactics import Tactics, is_forked, losing_slip, turns_of
from learner.game.rules import Position, Side
from learner.ntuple.network import Network

MOST_MOMENTS = 3
# Estimates are rough. A smaller loss than this is a mistake only in the deciding move, or where a
# win before it or a loss after it is proved.
CLEARLY_WORSE = 0.8


class Moment(NamedTuple):
    """A move `played` in `position`, with its `value`, beside `better` moves that are worth `best`.

    It `allowed` the opponent a win in so many moves, or `passed_up` one; each is 0 if it did not.
    """

    position: Position
    played: int
    better: list[int]
    value: Value
    best: Value
    allowed: int = 0
    passed_up: int = 0

    @property
    def ply(self) -> int:
        return len(self.position.moves)

    @property
    def after(self) -> Position:
        return self.position.play(self.played)

    @property
    def changed_result(self) -> bool:
        return self.value.result < self.best.result

    @property
    def only_slower(self) -> bool:
        return self.passed_up > 0 and self.value == WIN

    @property
    def proved(self) -> bool:
        """Passing up a quick win is a proved fault, unless the move is also said to lose."""
        plain = self.passed_up > 0 and self.value.result >= 0
        return self.best.proved and (self.value.proved or plain)


class Review(NamedTuple):
    """`lead` is each position's value to X. When not `exact`, some of them are estimates.

    `deciding` is the loser's last move that turned a win or a draw into a loss. The `moments`
    come with the most telling first, and are the `asker`'s own if there is one.
    """

    final: Position
    asker: Side | None
    lead: list[Value]
    exact: bool
    deciding: Moment | None
    moments: list[Moment]

    @property
    def proved(self) -> bool:
        """To say that there was no mistake, every move must be."""
        claims = filter(None, [self.deciding, *self.moments])
        return all(moment.proved for moment in claims) and (self.exact or bool(self.moments))

    @property
    def fork(self) -> int | None:
        """The ply of the asker's last fork, unless they could have won with that move."""
        turns = turns_of(self.final, self.asker) if self.asker else []
        forks = (p for p, cell in turns if is_forked(p.play(cell)) and not p.overlooks(cell))
        return max((len(position.moves) for position in forks), default=None)


def review_game(
    final: Position,
    loser: Side | None = None,
    asker: Side | None = None,
    network: Network | None = None,
) -> Review:
    """`loser` is for someone who gave up, or timed out."""
    evaluator, tactics = Evaluator(final.rules, network), Tactics(final.rules)
    if final.outcome:
        loser = final.turn if final.outcome.winner else None
    value = evaluator.value(final)
    lead = [_value_to(Side.X, final, value)]
    # Someone who gave up a game that was not lost made no deciding move.
    undecided = loser is not None and _value_to(loser, final, value).result < 0
    deciding, moments = None, []
    # Backward: late positions are cheap, and each tells what the move into it was worth.
    for position, cell in zip(final.history()[-2::-1], final.moves[::-1], strict=True):
        if not undecided:
            evaluator.search_budget = 0  # the longer searches are for finding the deciding move
        played = -value
        rivals = [] if played.result == 1 else [c for c in position.options() if c != cell]
        others = evaluator.move_values(position, rivals)
        value = best_value([played, *others.values()])
        lead.append(_value_to(Side.X, position, value))
        better = {other: worth for other, worth in others.items() if worth.result > played.result}
        if undecided and better and position.turn is loser:
            undecided, deciding = False, _moment(position, cell, played, better, evaluator, tactics)
        elif asker in (None, position.turn):
            if value != WIN and played != LOSS and value.score - played.score < CLEARLY_WORSE:
                better = {}
            moments.append(_moment(position, cell, played, better, evaluator, tactics))
    shown = _most_telling(list(filter(None, moments)), final, loser)
    if deciding and asker in (None, loser):
        shown = [deciding, *(moment for moment in shown if moment.allowed or moment.passed_up)]
    return Review(final, asker, lead[::-1], evaluator.exact, deciding, shown[:MOST_MOMENTS])


def _value_to(side: Side, position: Position, value: Value) -> Value:
    return value if position.turn is side else -value


def _moment(
    position: Position,
    cell: int,
    played: Value,
    better: dict[int, Value],
    evaluator: Evaluator,
    tactics: Tactics,
) -> Moment | None:
    """With no `better` result, a move may still have passed up a quick win, or hastened a loss."""
    allowed = tactics.soonest_win(position.play(cell)) if played.result < 0 else 0
    could_win = max([played, *better.values()]).result == 1
    passed_up = tactics.passed_up(position, cell) if could_win else 0
    if passed_up and (wins := tactics.winning_moves(position, passed_up)):
        return Moment(position, cell, wins, played, WIN, allowed, passed_up)
    if allowed:
        # An estimate may favour a move that loses as soon.
        better = {c: v for c, v in better.items() if not tactics.can_win(position.play(c), allowed)}
        better = better or evaluator.move_values(position, tactics.escapes(position, allowed))
    if not better:
        return None
    cells = best_moves(better)
    cells = [other for other in cells if better[other].proved] or cells
    return Moment(position, cell, cells, played, max(map(better.__getitem__, cells)), allowed)


def _most_telling(moments: list[Moment], final: Position, loser: Side | None) -> list[Moment]:
    """The slip that a remark would name, and then the plainest."""
    slip = losing_slip(final.history())

    def weight(moment: Moment) -> tuple[bool, bool, bool, int]:
        named = slip is not None and slip.ply == moment.ply
        soon = moment.passed_up or moment.allowed
        return named, moment.position.turn is loser, moment.changed_result, -soon

    quick = [moment for moment in moments if moment.allowed or moment.passed_up]
    # With nothing quick to show, there may still be a last mistake. A proved one comes first.
    slow = sorted(moments, key=lambda moment: not moment.proved)
    return sorted(quick, key=weight, reverse=True) or slow[:1]


class Try(NamedTuple):
    """A move tried in an exercise, and the opponent's best `reply`, unless it ended the game."""

    moment: Moment
    reply: int | None
    as_good: bool

    @property
    def shown(self) -> Position:
        return self.moment.after if self.reply is None else self.moment.after.play(self.reply)


def try_move(
    position: Position, cell: int, better: list[int], network: Network | None = None
) -> Try:
    """Compares a move with those that were looked for."""
    evaluator, tactics = Evaluator(position.rules, network), Tactics(position.rules)
    after, after_better = position.play(cell), position.play(better[0])
    allowed, passed_up = tactics.soonest_win(after), tactics.passed_up(position, cell)
    value = LOSS if allowed else -evaluator.value(after)
    best = WIN if passed_up else -evaluator.value(after_better)
    moment = Moment(position, cell, better, value, best, allowed, passed_up)
    reply = None
    if not after.outcome:
        reply = tactics.best_move(after, best_moves(evaluator.move_values(after, after.options())))
    loses_sooner = allowed and not tactics.can_win(after_better, allowed)
    return Try(moment, reply, not (moment.changed_result or passed_up or loses_sooner))
