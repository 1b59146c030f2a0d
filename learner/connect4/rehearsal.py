"""Best-response training (*rehearsal*) against the opponent model (*habits*)."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from learner import habits as h
from learner.connect4.core import (
    STRIDE,
    Dice,
    Numbers,
    Tracker,
    careful_moves,
    clip,
    completions,
    count_bits,
    drop,
    empty_board,
    evaluate,
    helper,
    in_column,
    kernel,
    lms_step,
    new_tracker,
    pick_column,
    playable,
    track,
)
from learner.connect4.patterns import (
    CELLS,
    COLUMNS,
    ROWS,
    Weights,
    appeal_patterns,
    safety_patterns,
)
from learner.game.rules import Rules, mask_of
from learner.lms import Vector

BATCH = 2000
RATE, EXPLORE = 0.1, 0.3
# For each move of the bot's. It beats most people anyway, so what is left to prefer is speed.
DISCOUNT = 0.9
# Wider than in play, since the search may admit moves that the weights alone would not.
MARGIN = 0.15


class Person(NamedTuple):
    """Habits, with the tables that they refer to laid out for bitboards."""

    habits: Vector
    cell_slots: Numbers  # [bit]
    lines: Numbers
    diagonals: Numbers  # [line]: 1 for a diagonal
    chances: Vector  # [column]: as `weigh_moves` left them


def person_with(habits: Vector, rules: Rules) -> Person:
    bits = [cell % COLUMNS * STRIDE + ROWS - 1 - cell // COLUMNS for cell in range(CELLS)]
    cell_slots = np.zeros(COLUMNS * STRIDE, np.int64)
    cell_slots[bits] = h.cell_slots(rules)
    lines = np.array([mask_of(bits[cell] for cell in line) for line in rules.lines])
    diagonals = h.diagonal_lines(rules).astype(np.int64)
    return Person(habits, cell_slots, lines, diagonals, np.zeros(COLUMNS))


def rehearse(safe: Weights, appeal: Weights, person: Person, games: int, rng: Generator) -> None:
    """Trains `appeal` in place. The bot changes sides with each game."""
    trackers = new_tracker(safety_patterns()), new_tracker(appeal_patterns())
    for played in range(0, games, BATCH):
        dice = rng.random((min(BATCH, games - played), CELLS, 2), np.float32)
        _rehearse(*trackers, safe, appeal, person, dice)


@helper
def _liking(person: Person, mine: int, both: int, cell: int) -> float:
    builds = spoils = 0
    for line in person.lines:
        if line & cell:
            own, other = count_bits(line & mine), count_bits(line & (mine ^ both))
            builds, spoils = max(builds, 0 if other else own), max(spoils, 0 if own else other)
    liking = 1 + person.habits[person.cell_slots[count_bits(cell - 1)]] + person.habits[h.LATER]
    liking += person.habits[h.LINE_CONTEXT + (h.MOST_MARKS + 1) * builds + spoils]
    return float(max(liking, h.LEAST_LIKING))


@helper
def weigh_moves(person: Person, mine: int, both: int) -> None:
    """`habits.move_chances`, by column, but for the habits that belong to one opening."""
    free = playable(both)
    wins = completions(mine, both) & free
    makers = mine if wins else mine ^ both
    urgent, noticed, total = completions(makers, both) & free, 0.0, 0.0
    for index in range(len(person.lines) if urgent else 0):
        missing = person.lines[index] & ~makers
        if missing & urgent and count_bits(missing) == 1:
            group = h.TAKES_WIN if wins else h.BLOCKS
            noticed = person.habits[group + person.diagonals[index]] if free & ~urgent else 1.0
            break
    for column in range(COLUMNS):
        quiet = in_column(free & ~urgent, column)
        person.chances[column] = _liking(person, mine, both, quiet) if quiet else 0.0
        total += person.chances[column]
    for column in range(COLUMNS):
        if in_column(urgent, column):
            person.chances[column] = noticed / count_bits(urgent)
        elif person.chances[column]:
            person.chances[column] *= (1 - noticed) / total


@helper
def _persons_move(person: Person, mine: int, both: int, roll: float) -> int:
    weigh_moves(person, mine, both)
    chosen = 0
    for column in range(COLUMNS):
        if person.chances[column] > 0 and roll >= 0:
            chosen, roll = column, roll - person.chances[column]
    return chosen


@helper
def _admitted(t: Tracker, safe: Weights, mine: int, both: int, ply: int) -> int:
    cells = careful_moves(mine, both)
    if not cells:
        return playable(both)
    lowest = clip(t.values[evaluate(t, safe, mine, both, ply, cells)]) - MARGIN
    for column in range(COLUMNS):
        if clip(t.values[column]) < lowest:
            cells &= ~in_column(cells, column)
    return cells


@kernel
def _rehearse(
    sound: Tracker, liked: Tracker, safe: Weights, appeal: Weights, person: Person, dice: Dice
) -> None:
    """Each of the bot's moves is moved toward the appeal of its next, or toward the result."""
    for game in range(len(dice)):
        mine, both, ply = empty_board()
        result, last = 0.0, -1
        while ply < CELLS:
            wins = completions(mine, both) & playable(both)
            if ply % 2 != game % 2:
                column = _persons_move(person, mine, both, dice[game, ply, 0])
                if in_column(wins, column):
                    result = -1.0
                    break
            elif wins:
                result = 1.0
                break
            else:
                cells = _admitted(sound, safe, mine, both, ply)
                column = evaluate(liked, appeal, mine, both, ply, cells)
                if last >= 0:
                    lms_step(liked, appeal, last, DISCOUNT * clip(liked.values[column]), RATE)
                if dice[game, ply, 1] < EXPLORE:
                    column = pick_column(cells, dice[game, ply, 0])
                last = ply
            track(sound, mine, both, ply, column)
            track(liked, mine, both, ply, column)
            mine, both = drop(mine, both, column)
            ply += 1
        lms_step(liked, appeal, last, result, RATE)
