"""How often a review of Connect Four names the deciding move, as a perfect solver finds it.

The control is the same review, whose estimates are the network's own, with no search. `--data` is a
DATA_DIR with trained weights; without it, some are trained first. Needs the extra `perfect`.
"""

import shutil
import time
from typing import NamedTuple

import numpy as np

from benchmarks.common import installation, options, report, stored_brain, train
from benchmarks.connect4_players import beginner, exact_scores
from learner import BOARDS, Level, Position, Side, blocker
from learner.analysis.review import review_game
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


class WithoutSearch(NamedTuple):
    network: object

    def look_ahead(self, position, budget):
        return self.network.look_ahead(position, 0)


def measure(name, games, network):
    review_game(games[0], network=network)  # loads the compiled code
    named, blameless, ill_advised, seconds = [], [], [], []
    for final in games:
        started = time.process_time()
        found = review_game(final, network=network).deciding
        seconds.append(time.process_time() - started)
        if (truth := deciding_ply(final)) is not None:
            named.append(bool(found) and found.ply == truth)
        if found:
            worths = results(final, found.ply)
            best = max(worths.values())
            blameless.append(worths[found.played % COLUMNS] == best)
            ill_advised.append(best >= 0 > min(worths[cell % COLUMNS] for cell in found.better))
    report(
        judge=name,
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
    measure("with_search", games, brain.value)
    measure("without_search", games, WithoutSearch(brain.value))


if __name__ == "__main__":
    main()
