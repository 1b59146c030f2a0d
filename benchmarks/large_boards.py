"""How often `classic` blocks and wins on a board of one's own size, before training and after.

The positions come from games between two blockers: those with one threat, and those with a win.
"""

import time
from itertools import product

import numpy as np

from benchmarks.common import options, report
from learner import blocker, fixed_player, play, rules_named, train

POSITIONS = 200
TEACHERS = {"blocker": blocker, "fixed": fixed_player, "self": None}


def urgent_positions(rules, rng):
    blocks, wins = [], []
    while min(len(blocks), len(wins)) < POSITIONS:
        for position in play(rules, blocker, blocker, rng).history()[:-1]:
            if position.winning_cells():
                wins.append(position)
            elif position.threats().bit_count() == 1:
                blocks.append(position)
    return {"blocked": blocks[:POSITIONS], "won": wins[:POSITIONS]}


def main():
    asked = options(
        __doc__, boards=["7x7-5"], games=[0, 2000], against=["blocker"], seeds=[0, 1, 2]
    )
    rng = np.random.default_rng(1)
    for name in asked.boards:
        urgent = urgent_positions(rules_named(name), rng)
        for teacher, games, seed in product(asked.against, asked.games, asked.seeds):
            started = time.process_time()
            player = train(name, games, against=TEACHERS[teacher], seed=seed)
            seconds = time.process_time() - started
            shares = {
                kind: np.mean([player(position, rng) in position.options() for position in found])
                for kind, found in urgent.items()
            }
            report(board=name, against=teacher, games=games, seed=seed, **shares, cpu_s=seconds)


if __name__ == "__main__":
    main()
