"""The games of `best_response`, compiled."""

from typing import NamedTuple

import numpy as np

from learner.compiler import helper, kernel
from learner.lms import Indices, Vector
from learner.ntuple.square import Tuples
from learner.ntuple.square_kernels import encode, marks, near_best, pick_cell, slot, survey, update
from learner.people import opponent_model
from learner.people.opponent_model import LATER, OPENING_PLIES, Geometry, Turn

# Mirror images tie, but add up their weights in another order.
ROUNDING = 1e-9

# The opponent model's own functions, compiled.
line_completed = helper(opponent_model.line_completed)
opening_slot = helper(opponent_model.opening_slot)
quiet_features = helper(opponent_model.quiet_features)
fill_chances = helper(opponent_model.fill_chances)


class Networks(NamedTuple):
    """The value network with its margin, and the response that is being trained."""

    tuples: Tuples
    value: Vector
    margin: float
    response: Vector


class People(NamedTuple):
    """The opponent model, and its chances of seeing a win and a block on each line."""

    vector: Vector
    geometry: Geometry
    sees_win: Vector
    sees_block: Vector


class Scratch(NamedTuple):
    """Arrays that any helper may overwrite: one by tuple, and the others by cell."""

    codes: Indices
    values: Vector
    openings: Indices
    chances: Vector


@helper
def _predict(tuples: Tuples, people: People, moves: Indices, ply: int, scratch: Scratch) -> None:
    """Fills in `scratch.chances`, as `OpponentModel.chances` would give them."""
    free, wins, threats = survey(tuples, moves, ply)
    noticed, lines, lasting = 0.0, people.geometry.lines, tuples.memory - 2
    if wins:
        noticed = people.sees_win[line_completed(lines, marks(moves, ply, 2, lasting), wins)]
    elif threats:
        noticed = people.sees_block[line_completed(lines, marks(moves, ply, 1, lasting), threats)]

    encode(tuples, moves, ply, scratch.codes)
    for cell in range(len(scratch.openings)):
        scratch.openings[cell] = LATER
        if ply < OPENING_PLIES and free >> cell & 1:
            board_hash = 0  # as `SquareVariant.opening_hashes` has it
            for n in range(len(scratch.codes)):
                board_hash += int(slot(tuples, scratch.codes, cell, n)) ** 2
            scratch.openings[cell] = opening_slot(board_hash)

    mine, theirs = marks(moves, ply, 2, tuples.memory), marks(moves, ply, 1, tuples.memory)
    turn = Turn(mine, theirs, free, wins or threats, scratch.openings)
    fill_chances(people.vector, people.geometry, turn, noticed, scratch.chances)


@helper
def _best_answer(networks: Networks, moves: Indices, ply: int, scratch: Scratch) -> float:
    """The response's value of the bot's best near-greedy move."""
    tuples, codes, values = networks.tuples, scratch.codes, scratch.values
    free, wins, threats = survey(tuples, moves, ply)
    best = 1.0 if wins else 0.0
    if free and not wins:
        encode(tuples, moves, ply, codes)
        sound, _ = near_best(
            tuples, networks.value, codes, threats or free, networks.margin, values
        )
        _, best = near_best(tuples, networks.response, codes, sound, 0.0, values)
    return best


@helper
def _draw(chances: Vector, roll: float) -> int:
    """A cell, chosen with these chances by a number from 0 to 1."""
    drawn = 0
    for cell in range(len(chances)):
        if chances[cell] > 0 and roll >= 0:
            drawn = cell
            roll -= chances[cell]
    return drawn


@kernel
def train(
    networks: Networks, people: People, uniforms: Vector, rate: float, epsilon: float
) -> None:
    """Plays a game for each row of `uniforms`, changing sides, against the opponent model.

    Each of the bot's boards is moved toward the mean, over the person's likely replies, of the
    value of its best answer. `uniforms` has two random numbers for each move.
    """
    tuples, value, margin, response = networks
    size, longest = len(tuples.places), uniforms.shape[1]
    moves = np.zeros(longest + 1, np.int32)
    # The codes at the bot's latest turn.
    codes = np.zeros_like(tuples.offsets)
    scratch = Scratch(
        np.zeros_like(codes), np.zeros(size), np.zeros(size, np.int32), np.zeros(size)
    )
    for game in range(len(uniforms)):
        for ply in range(longest):
            free, wins, threats = survey(tuples, moves, ply)
            explores, roll = uniforms[game, ply, 0] < epsilon, uniforms[game, ply, 1]
            if ply % 2 == game % 2:  # the bot's turn
                if wins or not free:
                    break
                encode(tuples, moves, ply, codes)
                cells, _ = near_best(tuples, value, codes, threats or free, margin, scratch.values)
                if not explores:
                    cells, _ = near_best(tuples, response, codes, cells, ROUNDING, scratch.values)
                moves[ply] = pick_cell(cells, roll)
                continue

            _predict(tuples, people, moves, ply, scratch)
            target = 0.0
            for reply in range(size):
                chance = scratch.chances[reply]
                if wins >> reply & 1:
                    target -= chance
                elif chance > 0:
                    moves[ply] = reply
                    target += chance * _best_answer(networks, moves, ply + 1, scratch)
            if ply > 0:
                update(tuples, response, codes, moves[ply - 1], target, rate)
            moves[ply] = _draw(scratch.chances, roll)
            if not free or wins >> moves[ply] & 1:
                break
