"""Practice: the positions in which a person went wrong, to be tried again from another side."""

from collections.abc import Sequence
from functools import lru_cache

from numpy.random import Generator

from learner.analysis.coach import Played
from learner.game.match import pick
from learner.game.rules import Line, Position, Rules


def mistakes(games: Sequence[Played]) -> dict[Line, int]:
    """Each position where the person went wrong, and the first of `games` in which they did."""
    found: dict[Line, int] = {}
    for number, game in enumerate(games):
        for moves in _missed(game):
            found.setdefault(moves, number)
    return found


@lru_cache(maxsize=2048)
def _missed(game: Played) -> list[Line]:
    return [spelling(chance.position) for chance, missed in game.chances() if missed]


def spelling(position: Position) -> Line:
    """Its moves, the same for every turn and mirror image, without those that have vanished."""
    return position.rules.canonical(position.lasting_moves)


def turned(rules: Rules, moves: Line, rng: Generator) -> Position:
    """Any of its turns and mirror images, so that remembering the cell is not enough."""
    image = rules.symmetries[pick(range(len(rules.symmetries)), rng)]
    return Position(rules, (image[cell] for cell in moves))
