"""What it costs to let the clock run out."""

from bot.games.game import FORFEIT, Game
from learner.game.rules import Outcome, Position, Side, Termination
from learner.search.solver import Solver

# An abandoned game is decided if one side can force a line within this many moves.
FORESIGHT = 3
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
    waiting, seen = [position], set[object]()
    while waiting and len(seen) < MOST_POSITIONS:
        now = waiting.pop()
        if now.outcome and now.outcome.winner is side:
            return True
        key = now.moves if now.rules.keep else (now.mine, now.theirs)
        if not now.outcome and key not in seen and _has_open_line(now, side):
            seen.add(key)
            waiting += map(now.play, now.legal_moves())
    return bool(waiting)


def _has_open_line(position: Position, side: Side) -> bool:
    """One that is not blocked for good, and needs no more turns than `side` has left."""
    rules, own, blocked = position.rules, position.marks(side), position.marks(side.other)
    turns = (rules.cells - len(position.moves) + (side is position.turn)) // 2
    return bool(rules.keep) or any(
        not line & blocked and (line & ~own).bit_count() <= turns for line in rules.line_masks
    )


def with_forfeit(game: Game) -> Game:
    """Notes who pays for a board that vanished. In a duel either player may have deleted it.

    It searches, so it belongs neither on the event loop nor in a transaction.
    """
    solver = Solver(game.rules, budget=10**6)
    if game.level and not can_still_win(game.position, game.turn.other):
        return game
    if solver.can_win(game.position, FORESIGHT):
        return game if game.level else game.annotated(FORFEIT, game.turn.other)
    if game.level or solver.is_lost(game.position, FORESIGHT):
        return game.annotated(FORFEIT, game.turn)
    return game
