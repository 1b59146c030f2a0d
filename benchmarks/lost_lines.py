"""Can one winning line beat Connect Four's `master` again and again? Needs the `perfect` extra.

A perfect player who always chooses alike plays a series on each side, and `master`
is told of each loss before the next game. The control is the same `master`, not told. A mistake
is a move that gives away a win or a draw.
"""

from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np

from benchmarks import connect4_players as players
from benchmarks.common import options, report
from benchmarks.connect4 import POSITIONS, mean_of, mistakes_by_set
from benchmarks.levels import trained_brain
from learner import Level, Position, Side
from learner.agents.lost_lines import LAST_MOVES, LostLines
from learner.game.match import play_game
from learner.game.zobrist import keys_along
from learner.ntuple.connect4 import columns_of
from learner.variants.connect4 import VARIANT

RULES = VARIANT.rules


def alike(position, rng):
    scores = players.exact_scores(tuple(columns_of(position.moves)))
    return position.cell_for(max(sorted(scores), key=scores.get))


def mistakes_in(final, side):
    count = 0
    for position, cell in zip(final.history(), final.moves, strict=False):
        if position.turn is side:
            scores = players.exact_scores(tuple(columns_of(position.moves)))
            count += np.sign(scores[RULES.number_of(cell)]) < np.sign(max(scores.values()))
    return int(count)


def follows(line, earlier):
    """Whether a game, or its mirror image, follows an earlier one into its last moves."""
    length = len(earlier) - LAST_MOVES + 1
    return RULES.canonical(line[:length]) == RULES.canonical(earlier[:length])


def transposes(line, earlier):
    """Whether it reaches a board from those last moves, in any order."""
    return not set(keys_along(RULES, line)).isdisjoint(keys_along(RULES, earlier)[-LAST_MOVES:])


def series(brain, side, told, games, rng):
    lost, counts = [], Counter()
    for _ in range(games):
        sides = {side: brain.player(Level.MASTER), side.other: alike}
        final, outcome = play_game(Position(RULES), sides, rng)
        counts["mistakes_in_games"] += mistakes_in(final, side)
        if outcome.winner is side.other:
            for repeats in (follows, transposes):
                counts[repeats.__name__] += any(repeats(final.moves, line) for line in lost)
            lost.append(final.moves)
            brain = replace(brain, lost_lines=LostLines(RULES, lost)) if told else brain
    report(side=side, told=told, lost=len(lost), **counts)
    return brain


def main():
    asked = options(
        __doc__, seeds=[1, 2, 3], sides=["x", "o"], games=25, data="", positions=str(POSITIONS)
    )
    brain = trained_brain(RULES, asked.data)
    for told in (False, True):
        for side, seed in product(asked.sides, asked.seeds):
            after = series(brain, Side(side), told, asked.games, np.random.default_rng(seed))
        if asked.positions:
            player, rng = after.player(Level.MASTER), np.random.default_rng(0)
            report(told=told, mistakes=mean_of(mistakes_by_set(player, asked.positions, rng)))


if __name__ == "__main__":
    main()
