"""The compiled counterparts of `Position.options`, `patterns.move_values` and the LMS step."""

from collections.abc import Callable
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit

from learner.lms import Indices, Vector
from learner.patterns import Patterns

Function = TypeVar("Function", bound=Callable[..., object])


@cache
def _source_stamp() -> bytes:
    """A hash of every module of the learner."""
    folders, digest = [files("learner")], sha256()
    for folder in folders:
        for entry in sorted(folder.iterdir(), key=str):
            if entry.is_dir() and entry.name not in ("analysis", "pupil"):
                folders.append(entry)
            elif entry.name.endswith(".py"):
                digest.update(entry.read_bytes())
    return digest.digest()


def kernel(function: Function, **options: Any) -> Function:
    """Its code is kept on disk, with the helpers and constants that it takes from other files."""
    compiled: Any = njit(cache=True, nogil=True, error_model="numpy", **options)(function)
    # numba would notice a change only in the function's own file.
    if compiled is not function:  # as it is with NUMBA_DISABLE_JIT
        compiled._cache._cache_file._source_stamp = _source_stamp()
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """Helpers allocate nothing, so they can skip numba's reference counting, which is slow."""
    return kernel(function, _nrt=False, no_cfunc_wrapper=True)


@helper
def marks(moves: Indices, ply: int, newest: int, oldest: int) -> int:
    """One player's marks that were made from `newest` to `oldest` plies ago."""
    mask = 0
    for age in range(newest, min(ply, oldest) + 1, 2):
        mask |= 1 << moves[ply - age]
    return mask


@helper
def completions(p: Patterns, mask: int) -> int:
    found = 0
    for index in range(len(p.lines)):
        missing = p.lines[index] & ~mask
        found |= missing if missing & (missing - 1) == 0 else 0
    return found


@helper
def survey(p: Patterns, moves: Indices, ply: int) -> tuple[int, int, int]:
    """The free cells, the mover's winning cells and the opponent's."""
    mine, theirs = marks(moves, ply, 2, p.memory - 2), marks(moves, ply, 1, p.memory - 2)
    free = (1 << len(p.places)) - 1 & ~(mine | theirs)
    for age in range(p.memory - 1, min(ply, p.memory) + 1):
        free &= ~(1 << moves[ply - age])
    return free, completions(p, mine) & free, completions(p, theirs) & free


@helper
def count_cells(mask: int) -> int:
    count = 0
    while mask:
        mask &= mask - 1
        count += 1
    return count


@helper
def list_cells(mask: int, cells: Indices) -> int:
    count = cell = 0
    while mask >> cell:
        cells[count] = cell
        count += mask >> cell & 1
        cell += 1
    return count


@helper
def encode(p: Patterns, moves: Indices, ply: int, codes: Indices) -> None:
    """Every pattern's code, lacking only the mark about to be made."""
    for pattern in range(len(codes)):
        codes[pattern] = p.offsets[pattern]
    for age in range(1, min(ply, p.memory - 1) + 1):
        digit, cell = p.digits[age], moves[ply - age]
        for pattern in range(len(codes)):
            codes[pattern] += digit * p.places[cell, pattern]


@helper
def slot(p: Patterns, codes: Indices, cell: int, pattern: int) -> np.uint32:
    # Unsigned indices spare numba the check for negative ones.
    return np.uint32(p.slots[np.uint32(codes[pattern] + p.places[np.uint32(cell), pattern])])


@helper
def value(p: Patterns, weights: Vector, codes: Indices, cell: int) -> float:
    total = 0.0
    for pattern in range(len(codes)):
        total += weights[slot(p, codes, cell, pattern)]
    return min(max(total, -1.0), 1.0)


@helper
def lms_step(
    p: Patterns, weights: Vector, codes: Indices, cell: int, target: float, rate: float
) -> None:
    step = rate * (target - value(p, weights, codes, cell)) / len(codes)
    for pattern in range(len(codes)):
        weights[slot(p, codes, cell, pattern)] += step


@helper
def keep_best(
    p: Patterns, weights: Vector, codes: Indices, cells: Indices, count: int, margin: float,
    values: Vector,
) -> tuple[int, float]:  # fmt: skip
    """Keeps the cells valued within `margin` of the best. Returns how many, and the best value."""
    best = -1.0
    for index in range(count):
        values[index] = value(p, weights, codes, cells[index])
        best = max(best, values[index])
    kept = 0
    for index in range(count):
        cells[kept] = cells[index]
        kept += 1 if values[index] >= best - margin else 0
    return kept, best
