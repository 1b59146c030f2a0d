"""How often a review of Connect Four names the deciding move, as a perfect solver finds it.

The control judges what it cannot prove by the weights alone, with no search. `--data` is a
DATA_DIR with trained weights; without it, some are trained first. Needs the extra `perfect`.
"""

import shutil
import time

import numpy as np

from benchmarks.common import installation, options, report, stored_brain, train
from benchmarks.connect4_players import beginner, exact_scores
from learner import BOARDS, Level, Position, Side, blocker
from learner.analysis.review import analyse, learned_estimates, review_game
from learner.game.match import pick, play_game
from learner.ntuple.connect4 import COLUMNS, columns_of

RULES = BOARDS["connect4"]
LEVELS = Level.EASY, Level.MEDIUM, Level.HARD, Level.MASTER


def won_games(brain, count, rng):
    players, games = [beginner, blocker, *map(brain.player, LEVELS)], []
    while len(games) < count:
        final, outcome = play_game(Position(RULES), {s: pick(players, rng) for s in Side}, rng)
        games += [final] if outcome.winner else []
    return games


def results(final, ply):
    """By column, with best play."""
    scores = exact_scores(tuple(columns_of(final.moves[:ply])))
    return {column: np.sign(score) for column, score in scores.items()}


def deciding_ply(final):
    turns = range(len(final.moves) - 2, -1, -2)
    return next((ply for ply in turns if max(results(final, ply).values()) >= 0), None)


def with_search(final, safe):
    return analyse(final, safe=safe).deciding


def without_search(final, safe):
    found = review_game(final, 40_000, learned_estimates(safe, final)).turning_point(final.turn)
    return found if found and found.side is final.turn else None


def measure(judge, games, safe):
    judge(games[0], safe)  # loads the compiled code
    named, blameless, ill_advised, seconds = [], [], [], []
    for final in games:
        started = time.process_time()
        found = judge(final, safe)
        seconds.append(time.process_time() - started)
        if (truth := deciding_ply(final)) is not None:
            named.append(bool(found) and found.ply == truth)
        if found:
            worths = results(final, found.ply)
            best = max(worths.values())
            blameless.append(worths[found.played % COLUMNS] == best)
            ill_advised.append(best >= 0 > min(worths[cell % COLUMNS] for cell in found.better))
    report(
        judge=judge.__name__,
        with_a_deciding_move=len(named),
        names_it=float(np.mean(named)),
        blames_a_move_that_lost_nothing=sum(blameless) / len(games),
        advises_a_losing_move=sum(ill_advised) / len(games),
        seconds=float(np.mean(seconds)),
        longest=max(seconds),
    )


def main():
    given = options(__doc__, games=300, data="", training=2_000_000, seed=1)
    with installation() as tinkertoe:
        if given.data:
            shutil.copytree(given.data, tinkertoe.data)
        else:
            train(tinkertoe, RULES.name, given.seed, given.training)
        brain = stored_brain(tinkertoe, RULES)
    games = won_games(brain, given.games, np.random.default_rng(given.seed))
    for judge in (with_search, without_search):
        measure(judge, games, brain.safe)


if __name__ == "__main__":
    main()
