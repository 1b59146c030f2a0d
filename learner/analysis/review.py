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
    def is_quick(self) -> bool:
        return self.allowed > 0 or self.passed_up > 0

    @property
    def proved(self) -> bool:
        """Passing up a quick win is a proved fault, unless the move is also said to lose."""
        plain = self.passed_up > 0 and self.value.result >= 0
        return self.best.proved and (self.value.proved or plain)

    @property
    def advice_is_proved(self) -> bool:
        return self.proved or self.passed_up > 0


class Review(NamedTuple):
    """What a game shows. `lead` is each position's value to X: an estimate in part, unless `exact`.

    `deciding` is the loser's last move that turned a win or a draw into a loss. The `moments`
    come with the most telling first, and are the `asker`'s own if there is one. `fork` is the ply
    of the asker's last fork.
    """

    final: Position
    asker: Side | None
    lead: list[Value]
    exact: bool
    deciding: Moment | None
    moments: list[Moment]
    fork: int | None

    @property
    def deciding_is_proved(self) -> bool:
        """That it lost the game, and also that no later move could have saved it."""
        if self.deciding is None or not self.deciding.proved:
            return False
        return all(value.proved for value in self.lead[self.deciding.ply + 1 :])

    @property
    def proved(self) -> bool:
        """Whether all that it says is. To say that there was no mistake, every move must be."""
        if self.deciding and not self.deciding_is_proved:
            return False
        return all(moment.proved for moment in self.moments) if self.moments else self.exact


def review_game(
    final: Position,
    loser: Side | None = None,
    asker: Side | None = None,
    set_up: int = 0,
    network: Network | None = None,
) -> Review:
    """`loser` is for someone who gave up, or timed out. Nobody chose the first `set_up` moves."""
    evaluator, tactics = Evaluator(final.rules, network), Tactics(final.rules)
    if final.outcome:
        loser = final.turn if final.outcome.winner else None
    value = evaluator.value(final)
    lead = [_value_to(Side.X, final, value)]
    # Someone who gave up a game that was not lost made no deciding move.
    seeks_deciding = loser is not None and _value_to(loser, final, value).result < 0
    deciding, moments = None, []
    # Backward: late positions are cheap, and each tells what the move into it was worth.
    for position, cell in reversed(list(zip(final.history(), final.moves, strict=False))):
        was_chosen = len(position.moves) >= set_up
        if not (seeks_deciding and was_chosen):
            evaluator.search_budget = 0  # the longer searches are for finding the deciding move
        played = -value
        rivals = [] if played.result == 1 else [c for c in position.options() if c != cell]
        others = evaluator.move_values(position, rivals)
        value = best_value([played, *others.values()])
        lead.append(_value_to(Side.X, position, value))
        if not was_chosen:
            continue
        better = {other: worth for other, worth in others.items() if worth.result > played.result}
        if seeks_deciding and better and position.turn is loser:
            seeks_deciding = False
            deciding = _moment(position, cell, played, better, evaluator, tactics)
        elif asker in (None, position.turn):
            if value != WIN and played != LOSS and value.score - played.score < CLEARLY_WORSE:
                better = {}
            if moment := _moment(position, cell, played, better, evaluator, tactics):
                moments.append(moment)
    shown = _most_telling(moments, final, loser)
    if deciding and asker in (None, loser):
        shown = [deciding, *(moment for moment in shown if moment.is_quick)]
    shown = _without_repeats(shown)
    fork = _last_fork(final, asker, set_up) if asker else None
    return Review(final, asker, lead[::-1], evaluator.exact, deciding, shown[:MOST_MOMENTS], fork)


def _value_to(side: Side, position: Position, value: Value) -> Value:
    return value if position.turn is side else -value


def _last_fork(final: Position, side: Side, set_up: int) -> int | None:
    """Its ply. A fork that was made in place of a win is none to be proud of."""
    for position, cell in reversed(turns_of(final, side, set_up)):
        if is_forked(position.play(cell)) and not position.overlooks(cell):
            return len(position.moves)
    return None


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
    wins = tactics.winning_moves(position, passed_up) if passed_up else []
    if wins:
        return Moment(position, cell, wins, played, WIN, allowed, passed_up)
    if allowed:
        # An estimate may favour a move that loses as soon.
        better = {c: v for c, v in better.items() if not tactics.can_win(position.play(c), allowed)}
    if allowed and not better:
        escapes = tactics.escapes(position, allowed)
        if allowed == 1 and len(escapes) > 1:
            # Retry would call a loss in three wrong, where another move holds out longer.
            escapes = tactics.escapes(position, 2) or escapes
        better = evaluator.move_values(position, escapes)
    if not better:
        return None
    cells = best_moves(better)
    cells = [other for other in cells if better[other].proved] or cells
    return Moment(position, cell, cells, played, max(better[other] for other in cells), allowed)


def _most_telling(moments: list[Moment], final: Position, loser: Side | None) -> list[Moment]:
    """The slip that a remark would name, and then the plainest."""
    slip = losing_slip(final.history())

    def weight(moment: Moment) -> tuple[bool, bool, bool, int]:
        named = slip is not None and slip.ply == moment.ply
        soon = moment.passed_up or moment.allowed
        return named, moment.position.turn is loser, moment.changed_result, -soon

    quick = [moment for moment in moments if moment.is_quick]
    if quick:
        return sorted(quick, key=weight, reverse=True)
    # With nothing quick to show, there may still be a last mistake. A proved one comes first.
    return sorted(moments, key=lambda moment: not moment.proved)[:1]


def _without_repeats(moments: list[Moment]) -> list[Moment]:
    """A win or a block that was left for several turns is one mistake."""
    told = dict.fromkeys(Side, 0)
    kept = []
    for moment in moments:
        position = moment.position
        overlooked = position.urgent_cells() if position.overlooks(moment.played) else 0
        if not overlooked & told[position.turn]:
            kept.append(moment)
        told[position.turn] |= overlooked
    return kept
