"""Who Connect Four's levels are measured against. None of them is ever learned from in play."""

from functools import cache

from learner.game.match import pick
from learner.game.rules import cells_of
from learner.ntuple.connect4 import COLUMNS, columns_of

# The shares that people missed in 989 games at github.com/JonathanGin52/JonathanGin52: wins, then
# blocks by the step along the line.
MISSED_WINS = 0.10
MISSED_BLOCKS = {1: 0.25, COLUMNS: 0.19, COLUMNS - 1: 0.34, COLUMNS + 1: 0.34}


def beginner(position, rng):
    """Misses wins and blocks as often as people do, and otherwise moves at random."""
    wins, threats = position.winning_cells(), position.threats()
    if wins and rng.random() >= MISSED_WINS:
        return pick(cells_of(wins), rng)
    if blocks := cells_of(threats & ~wins):
        cell = pick(blocks, rng)
        line = position._replace(theirs=position.theirs | 1 << cell).winning_line()
        step = next(step for step in MISSED_BLOCKS if line[0] + step in line)
        if rng.random() >= MISSED_BLOCKS[step]:
            return cell
    return pick(cells_of(position.free & ~wins & ~threats or position.free), rng)


@cache
def _solver():
    from bitbully import BitBully

    return BitBully()


@cache
def exact_scores(columns):
    """By column: above 0 for a win and below for a loss, and the larger the sooner it comes."""
    from bitbully import Board

    return _solver().score_all_moves(Board(list(columns)))


def solved(rank):
    """A player who takes, at random, one of the moves whose exact score ranks highest."""

    def play(position, rng):
        scores = exact_scores(tuple(columns_of(position.moves)))
        best = max(map(rank, scores.values()))
        return position.cell_for(pick([c for c in sorted(scores) if rank(scores[c]) == best], rng))

    return play


# Wins soonest, and loses latest.
perfect = solved(lambda score: score)
# Never gives away a win or a draw, but plays anything once it is lost.
minimax = solved(lambda score: (score > 0) - (score < 0))
