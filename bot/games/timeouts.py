"""What it costs to let the clock run out."""

from bot.games.game import FORFEIT, Game
from learner.game.rules import Outcome, Position, Side, Termination
from learner.search.solver import Solver

# An abandoned game is decided if one side can force a line within this many moves.
FORESIGHT = 3
SOLVER_BUDGET = 10**6
# A board with more ways to go on than this is taken to be open.
MOST_POSITIONS = 5000


def outcome_on_time(position: Position) -> Outcome:
    """A loss for the side to move, but a draw if no way of playing on could have lost it."""
    other = position.turn.other
    return Outcome(other if can_still_win(position, other) else None, Termination.TIMEOUT)


def can_still_win(position: Position, side: Side) -> bool:
    """Whether any legal moves lead to a line for `side`, even with the opponent's help.

    An unblocked line is not enough: the turns may run out, its last cell may fall to the opponent,
    or the opponent may be unable to help winning first.
    """
    waiting = [position]
    seen: set[object] = set()
    while waiting and len(seen) < MOST_POSITIONS:
        now = waiting.pop()
        if now.outcome and now.outcome.winner is side:
            return True
        # Where marks vanish, the order of the moves matters too.
        key = now.moves if now.rules.keep else (now.mine, now.theirs)
        if not now.outcome and key not in seen and _has_open_line(now, side):
            seen.add(key)
            waiting += map(now.play, now.legal_moves())
    return bool(waiting)


def _has_open_line(position: Position, side: Side) -> bool:
    """Whether a line is not blocked for good, and needs no more turns than `side` has left."""
    rules, own, blocked = position.rules, position.marks(side), position.marks(side.other)
    if rules.keep:
        return True
    empty = rules.cells - len(position.moves)
    turns = (empty + 1) // 2 if side is position.turn else empty // 2
    return any(
        not line & blocked and (line & ~own).bit_count() <= turns for line in rules.line_masks
    )


def with_forfeit(game: Game) -> Game:
    """The game with a note of who pays for its board having vanished, if anyone does.

    It searches, so it belongs neither on the event loop nor in a transaction.
    """
    payer = _payer_against_bot(game.position) if game.level else _payer_in_duel(game.position)
    return game.annotated(FORFEIT, payer) if payer else game


def _payer_against_bot(position: Position) -> Side | None:
    """The person, who is to move, unless they were about to win or could no longer lose."""
    if not can_still_win(position, position.turn.other):
        return None
    solver = Solver(position.rules, budget=SOLVER_BUDGET)
    return None if solver.can_win(position, FORESIGHT) else position.turn


def _payer_in_duel(position: Position) -> Side | None:
    """Either player may have deleted the board, so only one who was about to lose pays."""
    solver = Solver(position.rules, budget=SOLVER_BUDGET)
    if solver.can_win(position, FORESIGHT):
        return position.turn.other
    return position.turn if solver.is_lost(position, FORESIGHT) else None
