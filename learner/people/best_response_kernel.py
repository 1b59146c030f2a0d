"""The games of `best_response`, compiled."""

import numpy as np

from learner.compiler import helper, kernel
from learner.lms import Indices, Vector
from learner.ntuple.square import Tuples
from learner.ntuple.square_kernels import (
    count_cells,
    encode,
    keep_best,
    list_cells,
    marks,
    slot,
    survey,
    update,
)
from learner.people import opponent_model as om

# Mirror images tie, but add up their weights in another order.
ROUNDING = 1e-9


@helper
def move_chances(
    t: Tuples, model: Vector, noticing: Vector, kinds: Indices, moves: Indices, ply: int,
    codes: Indices, chances: Vector,
) -> None:  # fmt: skip
    """`OpponentModel.chances`, written into `chances` by cell.

    `noticing` has the chance of seeing a block on each line, and then a win.
    """
    free, wins, threats = survey(t, moves, ply)
    urgent, noticed = wins or threats, 0.0
    makers = marks(moves, ply, 2 if wins else 1, t.memory - 2)
    for index in range(len(t.lines) if urgent else 0):
        missing = t.lines[index] & ~makers
        if missing & urgent and count_cells(missing) == 1:
            noticed = noticing[1 if wins else 0, index] if free & ~urgent else 1.0
            break
    mine, theirs = marks(moves, ply, 2, t.memory), marks(moves, ply, 1, t.memory)
    encode(t, moves, ply, codes)
    total = 0.0
    for cell in range(len(chances)):
        chances[cell] = 0.0
        if (free & ~urgent) >> cell & 1:
            builds = spoils = board = 0
            for index in range(len(t.lines)):
                line = t.lines[index]
                if line >> cell & 1:
                    builds = max(builds, 0 if line & theirs else count_cells(line & mine))
                    spoils = max(spoils, 0 if line & mine else count_cells(line & theirs))
            for n in range(len(codes) if ply < om.OPENING_PLIES else 0):
                number = int(slot(t, codes, cell, n))
                board += number * number
            opening = om.OPENING + board % om.OPENING_SLOTS if ply < om.OPENING_PLIES else om.LATER
            liking = 1 + model[om.CELL_KIND + kinds[cell]] + model[opening]
            liking += model[om.LINE_CONTEXT + 4 * builds + spoils]
            chances[cell] = max(liking, om.LEAST_LIKING)
            total += chances[cell]
    for cell in range(len(chances)):
        if urgent >> cell & 1:
            chances[cell] = noticed / count_cells(urgent)
        elif chances[cell]:
            chances[cell] *= (1 - noticed) / total


@helper
def _best_answer(
    t: Tuples, value: Vector, response: Vector, margin: float, moves: Indices, ply: int,
    codes: Indices, cells: Indices, values: Vector,
) -> float:  # fmt: skip
    """The best response's value of the best near-greedy move."""
    free, wins, threats = survey(t, moves, ply)
    if wins or not free:
        return 1.0 if wins else 0.0
    encode(t, moves, ply, codes)
    count, _ = keep_best(t, value, codes, cells, list_cells(threats or free, cells), margin, values)
    return float(keep_best(t, response, codes, cells, count, 0.0, values)[1])


@kernel
def train(
    t: Tuples, value: Vector, response: Vector, model: Vector, noticing: Vector, kinds: Indices,
    uniforms: Vector, rate: float, epsilon: float, margin: float,
) -> None:  # fmt: skip
    """Plays a game for each row of `uniforms`, changing sides, against the opponent model.

    Each of the bot's boards is moved toward the mean, over the person's likely replies, of the
    value of its best answer.
    """
    size, longest = len(t.places), uniforms.shape[1]
    moves, cells = np.zeros(longest + 1, np.int32), np.zeros(size, np.int32)
    played, codes = np.zeros(len(t.offsets), np.int32), np.zeros(len(t.offsets), np.int32)
    chances, values = np.zeros(size), np.zeros(size)
    for game in range(len(uniforms)):
        for ply in range(longest):
            free, wins, threats = survey(t, moves, ply)
            if ply % 2 == game % 2:
                if wins or not free:
                    break
                encode(t, moves, ply, played)
                count = list_cells(threats or free, cells)
                count, _ = keep_best(t, value, played, cells, count, margin, values)
                if uniforms[game, ply, 0] >= epsilon:
                    count, _ = keep_best(t, response, played, cells, count, ROUNDING, values)
                moves[ply] = cells[int(uniforms[game, ply, 1] * count)]
                continue
            move_chances(t, model, noticing, kinds, moves, ply, codes, chances)
            target, roll, reply = 0.0, uniforms[game, ply, 1], 0
            for cell in range(size):
                if chances[cell] > 0:
                    moves[ply] = cell
                    answer = -1.0
                    if not wins >> cell & 1:
                        answer = _best_answer(
                            t, value, response, margin, moves, ply + 1, codes, cells, values
                        )
                    target += chances[cell] * answer
                    reply = cell if roll >= 0 else reply
                    roll -= chances[cell]
            if ply:
                update(t, response, played, moves[ply - 1], target, rate)
            if not free or wins >> reply & 1:
                break
            moves[ply] = reply
