"""Best-response training (*rehearsal*) against the opponent model (*habits*)."""

import numpy as np

from learner import habits as h
from learner.kernels.core import (
    count_cells,
    encode,
    helper,
    keep_best,
    kernel,
    list_cells,
    lms_step,
    marks,
    slot,
    survey,
)
from learner.lms import Indices, Vector
from learner.patterns import Patterns

# Mirror images tie, but add up their weights in another order.
ROUNDING = 1e-9


@helper
def move_chances(
    p: Patterns, habits: Vector, kinds: Indices, diagonals: Indices, moves: Indices, ply: int,
    codes: Indices, chances: Vector,
) -> None:  # fmt: skip
    """`habits.move_chances`, written into `chances` by cell."""
    free, wins, threats = survey(p, moves, ply)
    urgent, noticed = wins or threats, 0.0
    makers = marks(moves, ply, 2 if wins else 1, p.memory - 2)
    for index in range(len(p.lines) if urgent else 0):
        missing = p.lines[index] & ~makers
        if missing & urgent and count_cells(missing) == 1:
            group = h.TAKES_WIN if wins else h.BLOCKS
            noticed = habits[group + diagonals[index]] if free & ~urgent else 1.0
            break
    mine, theirs = marks(moves, ply, 2, p.memory), marks(moves, ply, 1, p.memory)
    encode(p, moves, ply, codes)
    total = 0.0
    for cell in range(len(chances)):
        chances[cell] = 0.0
        if (free & ~urgent) >> cell & 1:
            builds = spoils = board = 0
            for index in range(len(p.lines)):
                line = p.lines[index]
                if line >> cell & 1:
                    builds = max(builds, 0 if line & theirs else count_cells(line & mine))
                    spoils = max(spoils, 0 if line & mine else count_cells(line & theirs))
            for pattern in range(len(codes) if ply < h.OPENING_PLIES else 0):
                number = int(slot(p, codes, cell, pattern))
                board += number * number
            opening = h.OPENING + board % h.OPENING_SLOTS if ply < h.OPENING_PLIES else h.LATER
            liking = 1 + habits[h.CELL_KIND + kinds[cell]] + habits[opening]
            liking += habits[h.LINE_CONTEXT + 4 * builds + spoils]
            chances[cell] = max(liking, h.LEAST_LIKING)
            total += chances[cell]
    for cell in range(len(chances)):
        if urgent >> cell & 1:
            chances[cell] = noticed / count_cells(urgent)
        elif chances[cell]:
            chances[cell] *= (1 - noticed) / total


@helper
def _best_answer(
    p: Patterns, safe: Vector, appeal: Vector, margin: float, moves: Indices, ply: int,
    codes: Indices, cells: Indices, values: Vector,
) -> float:  # fmt: skip
    """The appeal of the best admitted move."""
    free, wins, threats = survey(p, moves, ply)
    if wins or not free:
        return 1.0 if wins else 0.0
    encode(p, moves, ply, codes)
    count, _ = keep_best(p, safe, codes, cells, list_cells(threats or free, cells), margin, values)
    return float(keep_best(p, appeal, codes, cells, count, 0.0, values)[1])


@kernel
def rehearse(
    p: Patterns, safe: Vector, appeal: Vector, habits: Vector, kinds: Indices, diagonals: Indices,
    dice: Vector, rate: float, explore: float, margin: float,
) -> None:  # fmt: skip
    """Plays a game for each row of `dice`, changing sides, against a person with these habits.

    Each of the bot's boards is moved toward the mean, over the person's likely replies, of the
    appeal of its best answer.
    """
    size, longest = len(p.places), dice.shape[1]
    moves, cells = np.zeros(longest + 1, np.int32), np.zeros(size, np.int32)
    played, codes = np.zeros(len(p.offsets), np.int32), np.zeros(len(p.offsets), np.int32)
    chances, values = np.zeros(size), np.zeros(size)
    for game in range(len(dice)):
        for ply in range(longest):
            free, wins, threats = survey(p, moves, ply)
            if ply % 2 == game % 2:
                if wins or not free:
                    break
                encode(p, moves, ply, played)
                count = list_cells(threats or free, cells)
                count, _ = keep_best(p, safe, played, cells, count, margin, values)
                if dice[game, ply, 0] >= explore:
                    count, _ = keep_best(p, appeal, played, cells, count, ROUNDING, values)
                moves[ply] = cells[int(dice[game, ply, 1] * count)]
                continue
            move_chances(p, habits, kinds, diagonals, moves, ply, codes, chances)
            target, roll, reply = 0.0, dice[game, ply, 1], 0
            for cell in range(size):
                if chances[cell] > 0:
                    moves[ply] = cell
                    target += chances[cell] * (
                        -1.0
                        if wins >> cell & 1
                        else _best_answer(
                            p, safe, appeal, margin, moves, ply + 1, codes, cells, values
                        )
                    )
                    reply = cell if roll >= 0 else reply
                    roll -= chances[cell]
            if ply:
                lms_step(p, appeal, played, moves[ply - 1], target, rate)
            if not free or wins >> reply & 1:
                break
            moves[ply] = reply
