"""What a loss has taught the pupil, as a move that a player can check."""

from typing import NamedTuple

from learner.agents.agent import Agent
from learner.analysis.tactics import is_forked, survives, turns_of
from learner.game.rules import Position, Side
from learner.pupil.losses import loses_at_once, rerun

# What the new move does that the old one did not. With `fork`, it allows no double threat.
KINDS = ("win", "block", "fork", "other")


class Lesson(NamedTuple):
    """A turn of a lost game at which the pupil would now play otherwise."""

    kind: str
    # How many moves had been played.
    ply: int
    old: int
    # Every move that it might now make. There are several only if their values tie.
    new: tuple[int, ...]


def lesson_of(pupil: Agent, game: Position, side: Side) -> Lesson | None:
    """None unless it lost this game. It is true of the pupil that is given, whenever that is.

    It is the latest change of mind that also stops the winner's moves, or else just the latest.
    No lesson is a move that loses at once.
    """
    if not game.outcome or game.outcome.winner is not side.other:
        return None
    latest = None
    for position, old in reversed(turns_of(game, side)):
        new = tuple(pupil.candidates(position))
        if old in new or any(loses_at_once(position, cell) for cell in new):
            continue
        lesson = Lesson(_kind(position, old, new), len(position.moves), old, new)
        if all(survives(position, cell) for cell in new) and not rerun(pupil, game, lesson.ply):
            return lesson
        latest = latest or lesson
    return latest


def _kind(position: Position, old: int, new: tuple[int, ...]) -> str:
    if all(position.winning_cells() >> cell & 1 for cell in new):
        return "win"
    if all(position.threats() >> cell & 1 for cell in new):
        return "block"
    if _allows_fork(position, old) and not any(_allows_fork(position, cell) for cell in new):
        return "fork"
    return "other"


def _allows_fork(position: Position, cell: int) -> bool:
    after = position.play(cell)
    return any(is_forked(after.play(reply)) for reply in after.legal_moves())
