"""Who Connect Four's levels are measured against. None of them is ever learned from in play."""

from functools import cache

from learner import habits
from learner.board import cells_of
from learner.connect4.patterns import COLUMNS, columns_of
from learner.match import pick

SIMULATIONS = 10_000
# The shares that people missed in 989 public games: wins, then blocks by the step along the line.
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
def _scores(columns):
    """By column: above 0 for a win and below for a loss, and the larger the sooner it comes."""
    from bitbully import Board

    return _solver().score_all_moves(Board(list(columns)))


def solved(rank):
    """A player who takes, at random, one of the moves whose exact score ranks highest."""

    def play(position, rng):
        scores = _scores(tuple(columns_of(position.moves)))
        best = max(map(rank, scores.values()))
        return position.cell_for(pick([c for c in sorted(scores) if rank(scores[c]) == best], rng))

    return play


# Wins soonest, and loses latest.
perfect = solved(lambda score: score)
# Never gives away a win or a draw, but plays anything once it is lost.
minimax = solved(lambda score: (score > 0) - (score < 0))


def wandering(position, rng):
    """Perfect, but for one move in five while it is lost, which spreads its games more widely."""
    if rng.random() < 0.2 and len(position.options()) > 1:
        return minimax(position, rng)
    return perfect(position, rng)


def mcts(seed):
    """OpenSpiel's C++ search, with the settings of its example: one rollout, and its solver on."""
    import pyspiel

    game = pyspiel.load_game("connect_four")
    rollouts = pyspiel.RandomRolloutEvaluator(1, seed)
    bot = pyspiel.MCTSBot(game, rollouts, 2.0, SIMULATIONS, 1000, True, seed, False)

    def play(position, rng):
        state = game.new_initial_state()
        for column in columns_of(position.moves):
            state.apply_action(column)
        return position.cell_for(bot.step(state))

    return play


def habits_seen(games):
    """What the bot learns of a person from games in which they had the given side."""
    learned = habits.blank_habits()
    for side, final, _ in games:
        for position, cell in zip(final.history(), final.moves, strict=False):
            if position.turn is side:
                habits.observe(learned, position, cell)
    return learned
