"""Practice: the positions in which a person went wrong, to be tried again from another side."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from numpy.random import Generator

from learner.analysis.coach import Played
from learner.analysis.evaluator import Evaluator, best_moves
from learner.analysis.review import Try, try_move
from learner.analysis.tactics import Skill, chances_at
from learner.game.match import pick
from learner.game.rules import Position, Rules, cells_of
from learner.ntuple.network import Network

Moves = tuple[int, ...]


class Answer(NamedTuple):
    """The `right` moves are the best that have no plain fault; unless `proved`, by an estimate.

    Any other move has been `tried` against them.
    """

    skill: Skill
    right: list[int]
    proved: bool
    tried: Try | None

    @property
    def correct(self) -> bool:
        return self.tried is None or self.tried.as_good


def mistakes(games: Sequence[Played]) -> dict[Moves, int]:
    """Each position where the person went wrong, and the first of `games` in which they did."""
    found: dict[Moves, int] = {}
    for number, game in enumerate(games):
        for moves in _missed(game):
            found.setdefault(moves, number)
    return found


@lru_cache(maxsize=2048)
def _missed(game: Played) -> list[Moves]:
    return [spelling(chance.position) for chance, missed in game.chances() if missed]


def spelling(position: Position) -> Moves:
    """The same for every turn and mirror image. It leaves out moves whose marks have vanished."""
    return position.rules.canonical(position.lasting_moves)


def turned(rules: Rules, moves: Moves, rng: Generator) -> Position:
    """Any of its turns and mirror images, so that remembering the cell is not enough."""
    image = rules.symmetries[pick(range(len(rules.symmetries)), rng)]
    return Position(rules, (image[cell] for cell in moves))


def judge(position: Position, cell: int, network: Network | None = None) -> Answer:
    """For a position that has a chance."""
    chance, evaluator = chances_at(position)[-1], Evaluator(position.rules, network)
    right = cells_of(chance.right)
    if len(right) > 1:
        # Every other move loses, but one that has no plain fault may still lose in the end.
        right = best_moves(evaluator.move_values(position, right))
    if cell in right:
        return Answer(chance.skill, right, evaluator.exact, None)
    tried = try_move(position, cell, right, network)
    return Answer(chance.skill, right, evaluator.exact and tried.moment.value.proved, tried)
