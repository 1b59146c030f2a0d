"""The games and the steps of `practice`, compiled. A test holds them to a plain version."""

from typing import NamedTuple

import numpy as np

from learner.compiler import correction, helper, kernel
from learner.game.rules import Rules
from learner.lms import Indices, Vector, Weights
from learner.ntuple.square_kernels import completions, count_cells
from learner.pupil.features_kernel import Tables, active, lowest_cell, tables_for, total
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


class Board(NamedTuple):
    """A game so far: the first `ply` of `moves`. `mine` are the marks of the player to move."""

    moves: Indices
    ply: int
    mine: int
    theirs: int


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
        staying = mine & ~_leaving(tables, moves, ply)
        if ply >= scripts.starts[game]:
            board = Board(moves, ply, mine, theirs)
            free = _playable(tables, mine | theirs)
            wins = completions(tables.line_masks, staying) & free
            found = notes.features[ply]
            # The rules say that a win ends the game, so practice does not go on past one.
            best, best_value = _best_move(tables, weights, board, wins or free, wins, found)
            if moves[ply] == BEST:
                moves[ply] = best
            elif moves[ply] == RANDOM:
                moves[ply] = _pick(wins or free, scripts.rolls[game, ply])

            notes.counts[ply] = _active_after(tables, board, int(moves[ply]), wins, found)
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
        value = total(weights, found, _active_after(tables, board, cell, wins, found))
        if value > best_value:
            best, best_value = cell, value
    return best, _clip(best_value)


@helper
def _active_after(tables: Tables, board: Board, cell: int, wins: int, found: Indices) -> int:
    """`active`, for the board after a move."""
    moves, ply, mine, theirs = board
    mine = mine & ~_leaving(tables, moves, ply) | 1 << cell
    free = _playable(tables, mine | theirs)
    if not wins >> cell & 1:
        theirs &= ~_leaving(tables, moves, ply + 1)
        mine &= ~_leaving(tables, moves, ply + 2)
    return active(tables, mine, theirs, free, (ply + 1) % 2, found)


@helper
def _playable(tables: Tables, taken: int) -> int:
    """As `Rules.playable`."""
    cells = tables.rows * tables.columns
    if tables.gravity:
        floor = (1 << tables.columns) - 1 << cells
        return (taken | floor) >> tables.columns & ~taken
    return (1 << cells) - 1 & ~taken


@helper
def _leaving(tables: Tables, moves: Indices, ply: int) -> int:
    """The mark that vanishes with the move at `ply`, if any."""
    return 1 << int(moves[ply - tables.memory]) if ply >= tables.memory else 0


@helper
def _pick(cells: int, roll: float) -> int:
    for _ in range(int(roll * count_cells(cells))):
        cells &= cells - 1
    return lowest_cell(cells)


@helper
def _clip(value: float) -> float:
    """No board is better than won, so beyond 1 or −1 there is nothing to correct."""
    return max(-1.0, min(value, 1.0))
