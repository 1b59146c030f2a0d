"""What one game changed, as a move that a player can check."""

from typing import NamedTuple

from learner.game.rules import Position, Side
from learner.pupil.learning import Pupil

# The most telling first. With `avoid` it has given up a move, and has no one favourite yet.
KINDS = ("win", "block", "other", "avoid")


class Lesson(NamedTuple):
    kind: str
    # How many moves had been played.
    ply: int
    cell: int


def lesson_of(before: Pupil, after: Pupil, game: Position, side: Side | None) -> Lesson | None:
    """Where in this game it would now choose otherwise, on `side` or else on either.

    A move that differs from the one played comes before one that does not, and a late one before
    an early one.
    """
    lessons = []
    for ply, position in enumerate(game.history()[:-1]):
        if side in (None, position.turn):
            old, new = before.candidates(position), after.candidates(position)
            if len(new) == 1 and new != old:
                lessons.append(Lesson(_purpose(position, new[0]), ply, new[0]))
            elif game.moves[ply] in set(old) - set(new):
                lessons.append(Lesson("avoid", ply, game.moves[ply]))
    return min(
        reversed(lessons),
        key=lambda lesson: (lesson.cell == game.moves[lesson.ply], KINDS.index(lesson.kind)),
        default=None,
    )


def _purpose(position: Position, cell: int) -> str:
    if position.winning_cells() >> cell & 1:
        return "win"
    return "block" if position.threats() >> cell & 1 else "other"
