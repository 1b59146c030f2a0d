"""How often `classic` blocks and wins on a board of one's own size, before training and after.

A position counts if it has a win to take, or else just one threat to block. Half are from games
between two blockers, on crowded boards. Half are from a player who fills one line straight away,
against a random one, on open boards.
"""

import time
from itertools import product

import numpy as np

from benchmarks.common import options, report
from learner import blocker, fixed_player, play, random_player, rules_named, train
from learner.board import cells_of
from learner.match import pick

POSITIONS = 200
TEACHERS = {"blocker": blocker, "fixed": fixed_player, "self": None}


def line_filler(position, rng):
    """Takes a cell of a fullest line that is still open to it."""
    lines = [line for line in position.rules.line_masks if not line & position.theirs]
    rng.shuffle(lines)
    fullest = max(lines, key=lambda line: (line & position.mine).bit_count(), default=0)
    return pick(cells_of(fullest & position.free) or position.legal_moves(), rng)


def urgent_positions(rules, rng):
    found = {"blocked": [], "won": []}
    for players in ((blocker, blocker), (line_filler, random_player)):
        blocks, wins = [], []
        while min(len(blocks), len(wins)) < POSITIONS // 2:
            for position in play(rules, *players, rng).history()[:-1]:
                if position.winning_cells():
                    wins.append(position)
                elif position.threats().bit_count() == 1:
                    blocks.append(position)
        found["blocked"] += blocks[: POSITIONS // 2]
        found["won"] += wins[: POSITIONS // 2]
    return found


def main():
    asked = options(
        __doc__, boards=["7x7-5"], games=[0, 2000], against=["self"], seeds=[0, 1, 2, 3]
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
