"""Pupils for tests, and ways of trying one that share no code with its own reruns."""

from functools import cache, reduce

import numpy as np

from learner.game.match import blocker, pick, play_game
from learner.game.rules import IllegalMoveError, Position, Side, cells_of
from learner.pupil.learning import Pupil


def corner_trick(position, rng):
    """On 3x3: win, else block, else take a corner."""
    corners = [cell for cell in (0, 8, 2, 6) if position.free >> cell & 1]
    return pick(cells_of(position.urgent_cells()) or corners[:1] or position.legal_moves(), rng)


def mirrored(game):
    return Position(game.rules, [game.rules.symmetries[1][cell] for cell in game.moves])


def leaves_at(pupil, lost_game):
    """The first ply at which it would no longer make that game's move, or else its length."""
    for ply, position in enumerate(lost_game.history()[:-1]):
        if position.turn is lost_game.turn and lost_game.moves[ply] not in pupil.candidates(
            position
        ):
            return ply
    return len(lost_game.moves)


def wins_again(pupil, lost_game, ply=0):
    """Whether pressing the same buttons from `ply` on could beat it, however it breaks its ties."""
    loser, buttons = lost_game.turn, list(map(lost_game.rules.number_of, lost_game.moves))

    def wins(position):
        if position.outcome:
            return position.outcome.winner is loser.other
        if position.turn is loser:
            return any(wins(position.play(cell)) for cell in pupil.candidates(position))
        try:
            cell = position.cell_for(buttons[len(position.moves)])
        except (IndexError, IllegalMoveError):
            return False
        return wins(position.play(cell))

    return wins(lost_game.history()[ply])


def played(rules, count, player=blocker, seed=0):
    """The final positions of games that `player` has with itself."""
    rng = np.random.default_rng(seed)
    return [play_game(Position(rules), dict.fromkeys(Side, player), rng)[0] for _ in range(count)]


@cache
def taught(rules, count, player=blocker):
    """A pupil that has watched so many of them."""
    moves = (game.moves for game in played(rules, count, player))
    return reduce(Pupil.after, moves, Pupil.blank(rules))


def points(score):
    """The share of a match's points, where a draw is half a win."""
    return score.won + score.drawn / 2
