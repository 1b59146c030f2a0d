"""The figures that the product carries: minimax's wins, and the rating of each level.

It prints `MINIMAX_WINS` for `learner/measure.py` and `STRENGTHS` for `bot/strengths.py`. A level's
rating is its performance against a reference player, rated 1500, who plays a perfect move half of
the time and is otherwise the blocker.
"""

import math
from pathlib import Path

import numpy as np

from benchmarks.common import installation, options, report, stored_brain, train
from benchmarks.people import of_skill, perfect
from bot.learning.brains import Brains
from learner.board import BOARDS, Side
from learner.brain import Level
from learner.match import evaluate, play_match
from learner.opponents import YARDSTICKS, blocker

RATED = (Level.CLASSIC, Level.MEDIUM, Level.MASTER)
# A side that always wins has no finite rating.
SUREST = 0.99


def ratings(rules, player, games, rng):
    scores = {side: [] for side in Side}
    for side, _, outcome in play_match(rules, player, of_skill(0.5), games, rng):
        scores[side].append((outcome.value_for(side) + 1) / 2)
    means = (min(max(np.mean(scores[side]), 1 - SUREST), SUREST) for side in Side)
    return tuple(10 * round(150 + 40 * math.log10(mean / (1 - mean))) for mean in means)


def main():
    asked = options(__doc__, boards=list(BOARDS), games=2000, data="")
    rng = np.random.default_rng(1)
    for name in asked.boards:
        rules = BOARDS[name]
        with installation() as tinkertoe:
            if asked.data:
                tinkertoe.data = Path(asked.data)
            else:
                train(tinkertoe, name, seed=1)
            brains = stored_brain(tinkertoe, rules), Brains([rules]).brain(rules)
        minimax = {
            key: evaluate(rules, perfect, other, 2 * asked.games, rng).won
            for key, other in YARDSTICKS.items()
        }
        easy = evaluate(rules, brains[0].player(Level.EASY), blocker, asked.games, rng)
        strengths = {
            level.value: sum(
                (ratings(rules, brain.player(level), asked.games, rng) for brain in brains), ()
            )
            for level in RATED
        }
        report(
            board=name,
            minimax_wins=minimax,
            easy_loses_to_the_blocker=easy.lost,
            strengths=strengths,
        )


if __name__ == "__main__":
    main()
