"""The games and the steps of `practice`, compiled. A test holds them to a plain version."""

from typing import NamedTuple

import numpy as np

from learner.compiler import correction, helper, kernel
from learner.game.rules import Rules
from learner.lms import Indices, Vector, Weights
from learner.ntuple.square_kernels import completions, count_cells
from learner.pupil.features_kernel import (
    Board,
    Tables,
    active_after,
    leaving,
    lowest_cell,
    playable,
    tables_for,
    total,
)
from learner.pupil.practice import BEST, GAMMA, LAMBDA, NEARLY_BEST, RANDOM, Scripts


class Notes(NamedTuple):
    """What it notes at each ply of a game, to learn from when the game is over."""

    # [ply, n]: the features of the board that the move left, and how many there are.
    features: Indices
    counts: Indices
    # The value of the best move, and whether any move would have won.
    best_values: Vector
    could_win: Indices
    # λ if the move was the best, or else 0.
    traces: Vector
    # Room to count each feature of a board. It is all zeros between steps.
    x: Indices


def learn(rules: Rules, weights: Weights, scripts: Scripts, rate: float) -> None:
    """Plays each script and learns from it, changing the weights in place."""
    tables = tables_for(rules)
    plies = tables.longest_game
    notes = Notes(
        features=np.zeros((plies, tables.most_features), np.int32),
        counts=np.zeros(plies, np.int32),
        best_values=np.zeros(plies),
        could_win=np.zeros(plies, np.int32),
        traces=np.zeros(plies),
        x=np.zeros(len(weights), np.int32),
    )
    _learn(tables, weights, scripts, rate, notes)


@kernel
def _learn(tables: Tables, weights: Weights, scripts: Scripts, rate: float, notes: Notes) -> None:
    for game in range(len(scripts.moves)):
        length, result = _play(tables, weights, scripts, game, notes)
        target = result
        for ply in range(length - 1, scripts.starts[game] - 1, -1):
            _step(weights, notes.features[ply], notes.counts[ply], target, rate, notes.x)
            # The move at `ply` is the reply to the board before it, which comes next.
            best, trace = notes.best_values[ply], notes.traces[ply]
            target = -GAMMA * ((1 - trace) * best + trace * target)
            if notes.could_win[ply]:
                target = -1.0


@helper
def _step(
    weights: Weights, features: Indices, count: int, target: float, rate: float, x: Indices
) -> None:
    """One step of normalised LMS. A feature that occurs twice is listed twice."""
    for n in range(count):
        x[features[n]] += 1
    norm = 0
    for n in range(count):
        norm += x[features[n]]
    step = correction(target, _clip(total(weights, features, count)), rate, max(norm, 1))
    for n in range(count):
        weights[features[n]] += step
        x[features[n]] = 0


@helper
def _play(
    tables: Tables, weights: Weights, scripts: Scripts, game: int, notes: Notes
) -> tuple[int, float]:
    """Plays one script. Returns the game's length, and its result for whoever moved last."""
    moves = scripts.moves[game]
    mine = theirs = 0
    for ply in range(tables.longest_game):
        board = Board(moves, ply, mine, theirs)
        staying = mine & ~leaving(tables, board, 0)
        if ply >= scripts.starts[game]:
            free = playable(tables, mine | theirs)
            wins = completions(tables.line_masks, staying) & free
            found = notes.features[ply]
            # The rules say that a win ends the game, so practice does not go on past one.
            best, best_value = _best_move(tables, weights, board, wins or free, wins, found)
            if moves[ply] == BEST:
                moves[ply] = best
            elif moves[ply] == RANDOM:
                moves[ply] = _pick(wins or free, scripts.rolls[game, ply])

            notes.counts[ply] = active_after(tables, board, int(moves[ply]), wins, found)
            value = _clip(total(weights, found, notes.counts[ply]))
            notes.best_values[ply] = best_value
            notes.could_win[ply] = wins != 0
            notes.traces[ply] = LAMBDA if best_value - value <= NEARLY_BEST else 0.0
            if wins >> moves[ply] & 1:
                return ply + 1, 1.0
        mine, theirs = theirs, staying | 1 << moves[ply]
    return tables.longest_game, 0.0


@helper
def _best_move(
    tables: Tables, weights: Weights, board: Board, cells: int, wins: int, found: Indices
) -> tuple[int, float]:
    """Which of `cells` has the highest value, and that value."""
    best, best_value = -1, -np.inf
    while cells:
        cell = lowest_cell(cells)
        cells ^= 1 << cell
        value = total(weights, found, active_after(tables, board, cell, wins, found))
        if value > best_value:
            best, best_value = cell, value
    return best, _clip(best_value)


@helper
def _pick(cells: int, roll: float) -> int:
    for _ in range(int(roll * count_cells(cells))):
        cells &= cells - 1
    return lowest_cell(cells)


@helper
def _clip(value: float) -> float:
    """No board is better than won, so beyond 1 or −1 there is nothing to correct."""
    return max(-1.0, min(value, 1.0))
