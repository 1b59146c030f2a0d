"""Reviews of Connect Four, and the verdicts on tries, as a perfect solver judges them.

First, how often a review names the deciding move. The control is the same review, whose estimates
are the network's own, with no search. Then every move that can be tried in Retry and in practice,
after `--tried` games, of which half are short. `--data` is a DATA_DIR with trained weights; without
it, some are trained first. Needs the extra `perfect`.
"""

import shutil
import time
from collections import Counter
from functools import cache
from typing import NamedTuple

import numpy as np

from benchmarks.common import installation, options, report, stored_brain, train
from benchmarks.connect4_players import beginner, exact_scores
from learner import BOARDS, Level, Position, Side, blocker
from learner.agents.levels import Brain
from learner.analysis.coach import Played
from learner.analysis.practice import mistakes
from learner.analysis.review import review_game
from learner.analysis.tactics import QUICK
from learner.analysis.verdicts import Verdict, can_be_judged, judge
from learner.game.match import pick, play_game
from learner.ntuple.connect4 import COLUMNS, columns_of

RULES = BOARDS["connect4"]
LEVELS = Level.EASY, Level.MEDIUM, Level.HARD, Level.MASTER
# The most moves in a short game. Their positions are the hardest to work out.
SHORT = 13


def won_games(brain, count, rng, longest=RULES.cells):
    players, games = [beginner, blocker, *map(brain.player, LEVELS)], []
    while len(games) < count:
        final, outcome = play_game(Position(RULES), {s: pick(players, rng) for s in Side}, rng)
        if outcome.winner and len(final.moves) <= longest:
            games.append(final)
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


def true_worths(position):
    """By cell: the result with best play, and then how soon it comes, if that is quick."""
    ply = len(position.moves)
    worths = {}
    for column, score in exact_scores(tuple(columns_of(position.moves))).items():
        # A score is 22, less the discs that the winner has at the end.
        discs_now = ply // 2 if score > 0 else (ply + 1) // 2
        moves = 22 - abs(score) - discs_now
        worths[position.cell_for(column)] = np.sign(score) * (1 + max(QUICK + 1 - moves, 0))
    return worths


@cache
def judged(position):
    """A count of the verdicts on all of its moves, and the seconds until the first."""
    worths, counts = true_worths(position), Counter()
    started = time.process_time()
    judge(position, position.legal_moves()[0])
    seconds = time.process_time() - started
    for cell in position.legal_moves():
        verdict = judge(position, cell).verdict
        truth = Verdict.RIGHT if worths[cell] == max(worths.values()) else Verdict.WRONG
        counts[verdict] += 1
        counts["false"] += verdict not in (truth, Verdict.UNSURE)
    return counts, seconds


def measure_tries(name, positions):
    counts = sum((judged(position)[0] for position in positions), Counter())
    seconds = [judged(position)[1] for position in positions]
    tries = sum(counts[verdict] for verdict in Verdict)
    report(
        exercise=name,
        positions=len(positions),
        tries=tries,
        right=counts[Verdict.RIGHT],
        wrong=counts[Verdict.WRONG],
        false=counts["false"],
        unsure=counts[Verdict.UNSURE] / tries,
        median_seconds=float(np.median(seconds)),
        longest=max(seconds),
    )


def to_retry(games, network):
    """The positions that the reviews offer to both players."""
    reviews = (review_game(final, asker=side, network=network) for final in games for side in Side)
    moments = (moment for review in reviews for moment in review.moments)
    return [moment.position for moment in moments if can_be_judged(moment)]


def to_practise(games):
    """The positions that the coach sets both players."""
    played = [Played(RULES, final.moves, side, lost=False) for final in games for side in Side]
    return [Position(RULES, moves) for game in played for moves in mistakes([game])]


def main():
    given = options(__doc__, games=300, tried=200, data="", training=2_000_000, seed=1)
    with installation() as tinkertoe:
        if given.data:
            shutil.copytree(given.data, tinkertoe.data)
        else:
            train(tinkertoe, RULES.name, given.seed, given.training)
        brain = stored_brain(tinkertoe, RULES)
    rng = np.random.default_rng(given.seed)
    if given.games:
        games = won_games(brain, given.games, rng)
        measure("with_search", games, brain.value)
        measure("without_search", games, WithoutSearch(brain.value))
    if given.tried:
        rng = np.random.default_rng(given.seed + 1)
        half = given.tried // 2
        games = won_games(brain, half, rng) + won_games(brain, half, rng, SHORT)
        measure_tries("practice", to_practise(games))
        measure_tries("retry, trained weights", to_retry(games, brain.value))
        measure_tries("retry, new weights", to_retry(games, Brain.blank(RULES).value))


if __name__ == "__main__":
    main()
