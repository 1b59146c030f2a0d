"""Practice: the positions in which a person went wrong, to be tried again from another side."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from numpy.random import Generator

from learner.analysis.chances import Played, Skill, chances_at, chances_in
from learner.analysis.judge import BUDGET, Judge, best_moves
from learner.game.match import pick
from learner.game.rules import Position, Rules, cells_of, mask_of
from learner.ntuple.network import Network
from learner.search.solver import Solver

Moves = tuple[int, ...]


class Answer(NamedTuple):
    """`skill` is what the move missed, or else what the position asked for.

    `right` are the best of the moves with no plain fault; unless `proved`, by an estimate.
    """

    correct: bool
    skill: Skill
    right: int
    proved: bool = True


def mistakes(games: Sequence[Played]) -> dict[Moves, int]:
    """Each position where the person went wrong, and the first of `games` in which they did."""
    found: dict[Moves, int] = {}
    for number, game in enumerate(games):
        for moves in _missed(game):
            found.setdefault(moves, number)
    return found


def spelling(position: Position) -> Moves:
    """The same for every turn and mirror image. It leaves out moves whose marks have vanished."""
    return position.rules.canonical(position.lasting_moves)


def turned(rules: Rules, moves: Moves, rng: Generator) -> Position:
    """Any of its turns and mirror images, so that remembering the cell is not enough."""
    image = rules.symmetries[pick(range(len(rules.symmetries)), rng)]
    return Position(rules, (image[cell] for cell in moves))


def judge(position: Position, cell: int, network: Network | None = None) -> Answer:
    """Raises `ValueError` if no move is plainly wrong here."""
    chances = chances_at(position)
    if not chances:
        raise ValueError("there is nothing to practise in this position")
    chance = next((chance for chance in chances if chance.missed_by(cell)), chances[-1])
    right, proved = chance.right, True
    if right.bit_count() > 1:
        # Every other move loses, but one that has no plain fault may still lose in the end.
        referee = Judge(Solver(position.rules, BUDGET), network=network)
        right = mask_of(best_moves(referee.worths(position, cells_of(right))))
        proved = referee.exact
    return Answer(bool(right >> cell & 1), chance.skill, right, proved)


@lru_cache(maxsize=2048)
def _missed(game: Played) -> list[Moves]:
    return [spelling(chance.position) for chance, missed in chances_in(game) if missed]
