"""The rating of each level, for `learner/agents/ratings.py`.

A level's rating is its
performance against a reference player, rated 1500, who plays a perfect move half of the time and
is otherwise the blocker. That takes a solver, so where `master` has to search, `even` is rated
against `medium`, `hard` or its own next strength, whichever is nearest.
"""

import math
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

import learner
from benchmarks.common import TRAINING, installation, options, report, stored_brain, train
from learner import BOARDS, Brain, Level, Side, blocker, evaluate, fixed_player
from learner.agents.ratings import RATINGS, Rated
from learner.game.match import play_match
from learner.variants import VARIANTS
from tests.support.skilled import of_skill

RATED = [Level.CLASSIC, Level.MEDIUM, Level.HARD, Level.MASTER]
ANCHORS = Level.MEDIUM, Level.HARD
CLASSIC_GAMES = 2000
# A side that always wins has no finite rating.
SUREST = 0.99


def trained_brain(rules, data=""):
    """The weights in the data directory `data`, or else those of a fresh `train`."""
    with installation() as tinkertoe:
        if data:
            tinkertoe.data = Path(data)
        else:
            train(tinkertoe, rules.name, 1, TRAINING.get(rules.name, 2_000_000))
        return stored_brain(tinkertoe, rules)


def ratings(rules, player, games, rng, reference=None, its_rating=1500):
    scores = {side: [] for side in Side}
    for side, _, outcome in play_match(rules, player, reference or of_skill(0.5), games, rng):
        scores[side].append((outcome.value_for(side) + 1) / 2)
    means = (min(max(np.mean(scores[side]), 1 - SUREST), SUREST) for side in Side)
    leads = (400 * math.log10(mean / (1 - mean)) for mean in means)
    return [10 * round((its_rating + lead) / 10) for lead in leads]


def ratings_by_nearest(rules, player, anchors, games, rng):
    """`anchors` are players with their ratings. The closest match tells the most."""
    found = [(ratings(rules, player, games, rng, *anchor), anchor[1]) for anchor in anchors]
    return min(found, key=lambda pair: abs(np.mean(pair[0]) - pair[1]))[0]


def rate_even(rules, brains, strengths, games, rng):
    variant, anchors = VARIANTS[rules], [(of_skill(0.5), 1500)]
    if too_large := variant.search:
        known = RATINGS[rules.name].levels
        anchors = [(brains[0].player(level), np.mean(known[level][:2])) for level in ANCHORS]
    for strength in sorted(strengths, reverse=True):
        players = [brain.player(Level.EVEN, strength) for brain in brains]
        rated = Rated(*chain(*(ratings_by_nearest(rules, p, anchors, games, rng) for p in players)))
        report(board=rules.name, even=strength, ratings=rated)
        if too_large:
            anchors[len(ANCHORS) :] = [(players[0], np.mean(rated[:2]))]


def main():
    asked = options(
        __doc__,
        boards=list(BOARDS),
        levels=[*RATED, Level.EVEN],
        strengths=[0, 20, 40, 60, 80],
        games=2000,
        data="",
    )
    rng = np.random.default_rng(1)
    for name in asked.boards:
        rules, solved = BOARDS[name], VARIANTS[BOARDS[name]].verifier
        textbook = learner.train(rules, CLASSIC_GAMES, against=fixed_player, seed=1)
        trained = replace(trained_brain(rules, asked.data), classic=textbook.weights)
        brains = trained, Brain.blank(rules)
        easy = evaluate(rules, trained.player(Level.EASY), blocker, asked.games, rng)
        report(board=name, easy_loses_to_the_blocker=easy.lost)
        for level in (level for level in asked.levels if solved and level in RATED):
            rated = (ratings(rules, brain.player(level), asked.games, rng) for brain in brains)
            report(board=name, level=level, ratings=Rated(*chain(*rated)))
        if Level.EVEN in asked.levels:
            rate_even(rules, brains, asked.strengths, asked.games, rng)


if __name__ == "__main__":
    main()
