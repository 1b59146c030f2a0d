"""An n-tuple network: one weight for each way of filling a line, or a few lines together.

Each tuple of cells is a *pattern*, read as the digits of a number: its *code*. `slots[code]` is the
weight that the code uses; turns and mirror images of a filling share a slot. Boards are
afterstates, seen by the player who has just moved.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from learner.game.rules import LONGEST_GAME, Position, Rules
from learner.lms import Indices, Vector
from learner.registry import variant_of
from learner.shapes import lines_and_crossings

SCHEME = "patterns-1"


class Patterns(NamedTuple):
    """A board's tables. Plain arrays, so that the compiled kernels can read them too."""

    places: Indices  # [cell, pattern]: the cell's place value in the code, or 0
    offsets: Indices  # [pattern]: where its codes start
    slots: Indices  # [code]: the weight
    digits: Indices  # [plies ago]: the digit of a mark of that age
    lines: NDArray[np.int64]
    memory: int
    size: int


def _shapes(rules: Rules) -> list[tuple[int, ...]]:
    """The game's shapes, with their turns and mirror images."""
    variant = variant_of(rules)
    chosen = variant.shapes if variant and variant.shapes else lines_and_crossings
    images = (
        sorted(image[cell] for cell in shape)
        for shape in chosen(rules)
        for image in rules.symmetries
    )
    return sorted(set(map(tuple, images)))


def states(rules: Rules) -> int:
    """What a cell can hold: nothing or either mark, or else a mark of any age if marks vanish."""
    return rules.memory + 1 if rules.keep else 3


def _shared_slots(rules: Rules, shape: tuple[int, ...], base: int) -> Indices:
    """Numbers the fillings of `shape`, with one number for those that its own symmetry swaps."""
    codes = np.arange(base ** len(shape))
    # With an axis for each cell, to move the cells is to reorder the axes.
    by_cell, smallest = codes.reshape([base] * len(shape), order="F"), codes
    for image in rules.symmetries:
        moved = tuple(image[cell] for cell in shape)
        if moved != shape and set(moved) == set(shape):
            mirrored = by_cell.transpose([shape.index(cell) for cell in moved])
            smallest = np.minimum(smallest, mirrored.ravel(order="F"))
    numbers: Indices = np.cumsum(smallest == codes, dtype=np.int32) - 1
    return numbers[smallest]


@cache
def patterns_for(rules: Rules) -> Patterns:
    ages = np.arange(LONGEST_GAME + 1)
    digits = np.where(ages < rules.memory, ages + 1, 0) if rules.keep else ages % 2 + 1
    base, shapes = states(rules), _shapes(rules)
    places = np.zeros((rules.cells, len(shapes)), np.int32)
    offsets = np.zeros(len(shapes), np.int32)
    tables: list[Indices] = []
    size = 0
    for shape in shapes:
        if places[:, shapes.index(shape)].any():
            continue  # the image of an earlier shape
        images = {
            shapes.index(tuple(sorted(image[cell] for cell in shape))): image
            for image in rules.symmetries
        }
        for pattern, image in images.items():
            offsets[pattern] = sum(map(len, tables))
            places[[image[cell] for cell in shape], pattern] = base ** np.arange(len(shape))
        tables.append(_shared_slots(rules, shape, base) + size)
        size = int(tables[-1].max()) + 1
    lines = np.array(rules.line_masks, np.int64)
    return Patterns(
        places, offsets, np.concatenate(tables), digits.astype(np.int32), lines, rules.memory, size
    )


def blank_weights(rules: Rules) -> Vector:
    return np.zeros(patterns_for(rules).size)


def active_slots(position: Position, cells: list[int]) -> Indices:
    """The features that are 1 after each of these moves, one move a row."""
    patterns = patterns_for(position.rules)
    marks = position.moves[: -patterns.memory : -1]
    codes = patterns.offsets + patterns.digits[1 : len(marks) + 1] @ patterns.places.take(marks, 0)
    return patterns.slots.take(codes + patterns.places.take(cells, 0))


def move_values(weights: Vector, position: Position, cells: list[int]) -> Vector:
    """V after each of these moves, from −1 (lost) to 1 (won)."""
    values: Vector = weights.take(active_slots(position, cells)).sum(axis=1)
    return np.minimum(np.maximum(values, -1.0), 1.0)
