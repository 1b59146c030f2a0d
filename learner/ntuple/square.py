"""The n-tuple network of the square boards: a weight for each state of a line, or of a few lines.

A *tuple* is a few cells. Its state, read as the digits of a number, is its *code*, and
`slots[code]` is the weight that the state uses. Turns and mirror images of a state share a slot.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from learner.game.rules import LONGEST_GAME, Position, Rules
from learner.lms import Indices, Vector
from learner.ntuple.network import Network

SCHEME = "patterns-1"

# The cells of a board's tuples. More fit better, but cost time.
Shapes = Callable[[Rules], Iterable[set[int]]]


def unions(rules: Rules, count: int) -> list[set[int]]:
    """The cells of every `count` lines."""
    return [set().union(*lines) for lines in combinations(rules.lines, count)]


def lines_and_pairs(rules: Rules) -> list[set[int]]:
    return unions(rules, 1) + unions(rules, 2)


def lines_and_crossings(rules: Rules) -> list[set[int]]:
    """Each line, and each two lines that share a cell."""
    return [shape for shape in lines_and_pairs(rules) if len(shape) < 2 * rules.line]


class Tuples(NamedTuple):
    """A board's tables. Plain arrays, so that the kernels can read them too."""

    places: Indices  # [cell, tuple]: the cell's place value in the code, or 0
    offsets: Indices  # [tuple]: where its codes start
    slots: Indices  # [code]: the weight
    digits: Indices  # [plies ago]: the digit of a mark of that age
    lines: NDArray[np.int64]
    memory: int
    size: int

    def active(self, position: Position, cells: list[int]) -> Indices:
        """The features that are 1 after each of these moves, one move a row."""
        newest_first = position.moves[: -self.memory : -1]
        digits = self.digits[1 : len(newest_first) + 1]
        codes = self.offsets + digits @ self.places.take(newest_first, axis=0)
        # The new mark's digit is 1.
        return self.slots.take(codes + self.places.take(cells, axis=0))


@dataclass(frozen=True, eq=False)
class SquareNetwork(Network):
    shapes: Shapes

    @property
    def tuples(self) -> Tuples:
        return tuples_of(self.rules, self.shapes)

    @property
    def size(self) -> int:
        return self.tuples.size

    def active(self, position: Position, cells: list[int]) -> Indices:
        return self.tuples.active(position, cells)

    def values(self, position: Position, cells: list[int]) -> Vector:
        position.require_board(self.rules)
        values: Vector = self.weights.take(self.active(position, cells)).sum(axis=1)
        return np.minimum(np.maximum(values, -1.0), 1.0)


def cell_states(rules: Rules) -> int:
    """What a cell can hold: nothing or either mark, or else a mark of any age if marks vanish."""
    return rules.memory + 1 if rules.keep else 3


def longest_training_game(rules: Rules) -> int:
    """Games whose marks vanish may never end, so training cuts them off."""
    return 30 if rules.keep else rules.cells + 1


def _shared_slots(rules: Rules, shape: tuple[int, ...], base: int) -> Indices:
    """Numbers the states of `shape`, with one number for those that its own symmetry swaps."""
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


def _image(shape: Iterable[int], symmetry: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(sorted(symmetry[cell] for cell in shape))


@cache
def tuples_of(rules: Rules, chosen: Shapes) -> Tuples:
    """The chosen shapes, with their turns and mirror images."""
    shapes = sorted({_image(shape, turn) for shape in chosen(rules) for turn in rules.symmetries})
    base, ages = cell_states(rules), np.arange(LONGEST_GAME + 1)
    digits = np.where(ages < rules.memory, ages + 1, 0) if rules.keep else ages % 2 + 1
    places = np.zeros((rules.cells, len(shapes)), np.int32)
    offsets = np.zeros(len(shapes), np.int32)
    tables: list[Indices] = []
    size = 0
    for shape in shapes:
        if places[:, shapes.index(shape)].any():
            continue  # the image of an earlier shape
        images = {shapes.index(_image(shape, turn)): turn for turn in rules.symmetries}
        for index, turn in images.items():
            offsets[index] = sum(map(len, tables))
            places[[turn[cell] for cell in shape], index] = base ** np.arange(len(shape))
        tables.append(_shared_slots(rules, shape, base) + size)
        size = int(tables[-1].max()) + 1
    lines = np.array(rules.line_masks, np.int64)
    return Tuples(
        places, offsets, np.concatenate(tables), digits.astype(np.int32), lines, rules.memory, size
    )
