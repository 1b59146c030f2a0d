"""The figures that each game carries: minimax's wins, and the rating of each level.

It prints `Measured` for the game's module in `learner/variants`. A level's rating is its
performance against a reference player, rated 1500, who plays a perfect move half of the time and
is otherwise the blocker. That takes a solver, so a game too large to audit is measured elsewhere.
"""

import math
from dataclasses import replace

import numpy as np

import learner
from benchmarks.common import TRAINING, options, report
from learner import BOARDS, Brain, Level, Side, blocker, evaluate, fixed_player
from learner.levels import BySide, Strength
from learner.match import play_match
from learner.variants import VARIANTS
from tests.support.skilled import of_skill, perfect

RATED = [level for level in Level if level is not Level.EASY]
CLASSIC_GAMES = 2000
# A side that always wins has no finite rating.
SUREST = 0.99


def ratings(rules, player, games, rng, reference=None):
    scores = {side: [] for side in Side}
    for side, _, outcome in play_match(rules, player, reference or of_skill(0.5), games, rng):
        scores[side].append((outcome.value_for(side) + 1) / 2)
    means = (min(max(np.mean(scores[side]), 1 - SUREST), SUREST) for side in Side)
    return BySide(*(10 * round(150 + 40 * math.log10(mean / (1 - mean))) for mean in means))


def trained_brain(rules):
    textbook = learner.train(rules, CLASSIC_GAMES, against=fixed_player, seed=1)
    brain = learner.train_brain(rules, TRAINING[rules.name], seed=1)
    return replace(brain, classic=textbook.weights)


def main():
    audited = [variant.name for variant in VARIANTS.values() if variant.adversary]
    asked = options(__doc__, boards=audited, levels=RATED, games=2000, minimax=4000)
    rng = np.random.default_rng(1)
    for name in asked.boards:
        rules = BOARDS[name]
        trained, untrained = trained_brain(rules), Brain.blank(rules)
        for yardstick, opponent in VARIANTS[rules].yardsticks.items() if asked.minimax else ():
            won = evaluate(rules, perfect, opponent, asked.minimax, rng).won
            report(board=name, against=yardstick, minimax_wins=won)
        easy = evaluate(rules, trained.player(Level.EASY), blocker, asked.games, rng)
        report(board=name, easy_loses_to_the_blocker=easy.lost)
        for level in asked.levels:
            players = trained.player(level), untrained.player(level)
            strength = Strength(*(ratings(rules, player, asked.games, rng) for player in players))
            report(board=name, level=level, strength=strength)


if __name__ == "__main__":
    main()
