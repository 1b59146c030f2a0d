"""Exact wins against each simulated person: those of minimax, and the best that never loses."""

import numpy as np
from numba import njit

from benchmarks.common import options, report
from learner.board import BOARDS, Position
from tests.support.exact import PEOPLE


@njit
def solve(lines, fondness, side, best):
    """Backward over every base-3 number: a mark only ever makes the number larger."""
    size = len(fondness)
    powers = 3 ** np.arange(size)
    values, wins = np.zeros(3**size, np.int8), np.zeros(3**size, np.float32)
    for code in range(3**size - 1, -1, -1):
        x = o = lead = 0
        rest = code
        for cell in range(size):
            digit, rest = rest % 3, rest // 3
            x, o = x | (digit == 1) << cell, o | (digit == 2) << cell
            lead += (digit == 1) - (digit == 2)
        if lead not in (0, 1):
            continue
        mine, theirs = (o, x) if lead else (x, o)
        free, winning, threatened, lost = (1 << size) - 1 & ~(x | o), 0, 0, False
        for line in lines:
            lost |= line & theirs == line
            own, other = line & ~mine, line & ~theirs
            winning |= own & free if own & (own - 1) == 0 else 0
            threatened |= other & free if other & (other - 1) == 0 else 0
        if lost or not free:
            values[code], wins[code] = -int(lost), int(lost and lead != side)
            continue
        children = [
            (cell, code + (1 + lead) * powers[cell]) for cell in range(size) if free >> cell & 1
        ]
        values[code] = max([-values[child] for _, child in children])
        total = weights = most = 0.0
        for cell, child in children:
            if lead == side:
                weight = 1.0 if -values[child] == values[code] else 0.0
            else:
                weight = fondness[cell] * ((winning or threatened or free) >> cell & 1)
            total, weights = total + weight * wins[child], weights + weight
            most = max(most, wins[child] if weight else 0)
        wins[code] = most if best and lead == side else total / weights
    return wins[0]


if __name__ == "__main__":
    for board in options(__doc__, boards=["3x3", "4x4"]).boards:
        rules = BOARDS[board]
        for name, person in PEOPLE.items():
            tables = np.array(rules.line_masks), np.array(list(person(Position(rules)).values()))
            minimax, limit = (
                sum(solve(*tables, side, best) for side in (0, 1)) / 2 for best in (False, True)
            )
            report(board=board, person=name, minimax=minimax, limit=limit, ratio=limit / minimax)
