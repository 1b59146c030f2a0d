"""The look-ahead: a tree search of the PUCT kind, with learned values in place of random games.

Each *visit* walks down from the root, by the moves that look best or have been tried least, and
adds one node. The weights value that node's moves, and the best of those values is averaged into
every move on the way. A win or a loss that is seen to its end is kept as a proof instead.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from learner.connect4.core import (
    DRAWN_PLY,
    Numbers,
    Tracker,
    careful_moves,
    clip,
    drop,
    empty_board,
    evaluate,
    helper,
    in_column,
    kernel,
    new_tracker,
    pick_column,
    track,
)
from learner.connect4.patterns import CELLS, COLUMNS, Weights, safety_patterns

# How much a move's share of the attention counts beside its value.
CURIOSITY = 0.8
# Attention is a softmax of the learned values, with a share spread evenly.
TEMPERATURE, EVEN_SHARE = 0.2, 0.1
# A proof is worth this plus the cells left at the end, so that quick wins and slow losses rank
# first. It is beyond any learned value.
PROVED = 2.0
NO_MOVE = -1000.0
SCRAMBLE = 0x1E3779B97F4A7C15

# Nodes live in a hash table, so that lines which reach the same board share one.
NODE = np.dtype(
    [
        ("key", np.int64),
        ("values", np.float32, COLUMNS),
        ("visits", np.float32, COLUMNS),
        ("attention", np.float32, COLUMNS),
    ],
    align=True,
)
Nodes = NDArray[Any]


class Finding(NamedTuple):
    """What the search thinks of a move."""

    value: float
    visits: int

    @property
    def proved(self) -> bool:
        return abs(self.value) >= PROVED


def search(weights: Weights, played: Sequence[int], visits: int) -> dict[int, Finding]:
    """The careful moves, by column. There must be two or more, and no win to take."""
    nodes = np.zeros(2 << visits.bit_length(), NODE)
    line, path, tracked = np.zeros((3, CELLS + 1), np.int64)
    line[: len(played)] = played
    tracker = new_tracker(safety_patterns())
    root = nodes[_search(tracker, weights, nodes, line, path, tracked, len(played), visits)]
    return {
        column: Finding(float(root["values"][column]), int(root["visits"][column]))
        for column in range(COLUMNS)
        if root["visits"][column]
    }


@helper
def _place_of(nodes: Nodes, key: int) -> int:
    """Where this key's node is, or else an empty place for it."""
    last = len(nodes) - 1
    place = (key * SCRAMBLE >> 40) & last
    while nodes[place]["key"] != key and nodes[place]["key"]:
        place = (place + 1) & last
    return place


@helper
def _open(node: Any, values: Weights, cells: int) -> None:
    """Gives a new node its moves' learned values, which count as one visit each."""
    total = 0.0
    for column in range(COLUMNS):
        node["values"][column] = NO_MOVE
        if in_column(cells, column):
            node["values"][column], node["visits"][column] = clip(values[column]), 1
            node["attention"][column] = np.exp(values[column] / TEMPERATURE)
            total += node["attention"][column]
    for column in range(COLUMNS):
        share = node["attention"][column] / total
        node["attention"][column] = (1 - EVEN_SHARE) * share + EVEN_SHARE / COLUMNS


@helper
def _most_urgent(node: Any) -> int:
    visits = np.float32(0)
    for column in range(COLUMNS):
        visits += node["visits"][column]
    curiosity, best, highest = CURIOSITY * np.sqrt(visits), 0, NO_MOVE
    for column in range(COLUMNS):
        urgency = node["values"][column]
        if abs(urgency) < PROVED:
            urgency += curiosity * node["attention"][column] / node["visits"][column]
        if urgency > highest:
            best, highest = column, urgency
    return best


@helper
def _best_value(node: Any) -> float:
    best = NO_MOVE
    for column in range(COLUMNS):
        best = max(best, node["values"][column])
    return best


@helper
def _credit(node: Any, column: int, value: float) -> float:
    """Counts a visit that found this value for the move. Returns the value for the move before."""
    node["visits"][column] += 1
    if abs(value) < PROVED:
        node["values"][column] += (value - node["values"][column]) / node["visits"][column]
        return -value
    node["values"][column] = value
    best = _best_value(node)
    # One lost move proves nothing while there are others.
    return -best if abs(best) >= PROVED else -clip(best)


@kernel
def _search(
    t: Tracker, weights: Weights, nodes: Nodes, line: Numbers, path: Numbers, tracked: Numbers,
    start: int, visits: int,
) -> int:  # fmt: skip
    """Searches from the first `start` columns of `line`, and returns the root's place.

    By ply, `path` has the places of a visit's nodes, and `tracked` the keys of the boards in `t`.
    """
    root_mine, root_both, _ = empty_board()
    for ply in range(start):
        track(t, root_mine, root_both, ply, line[ply])
        root_mine, root_both = drop(root_mine, root_both, line[ply])
    for _ in range(visits):
        mine, both, ply = root_mine, root_both, start
        while True:
            cells, path[ply] = careful_moves(mine, both), -1
            if not cells or (ply >= DRAWN_PLY and ply > start):
                value = 0.0 if cells else -(PROVED + CELLS - ply)
                break
            if cells & (cells - 1):
                path[ply] = _place_of(nodes, mine + both + 1)
                node = nodes[path[ply]]
                if not node["key"]:
                    node["key"] = mine + both + 1
                    best = evaluate(t, weights, mine, both, ply, cells)
                    _open(node, t.values, cells)
                    value = clip(t.values[best])
                    break
                value = _best_value(node)
                if abs(value) >= PROVED:
                    break
                line[ply] = _most_urgent(node)
            else:
                line[ply] = pick_column(cells, 0.0)  # a forced move needs no node
            next_mine, next_both = drop(mine, both, line[ply])
            if tracked[ply] != next_mine + next_both:
                tracked[ply] = next_mine + next_both
                track(t, mine, both, ply, line[ply])
            mine, both, ply = next_mine, next_both, ply + 1
        value = -value
        for earlier in range(ply - 1, start - 1, -1):
            place = path[earlier]
            value = -value if place < 0 else _credit(nodes[place], line[earlier], value)
        if abs(value) >= PROVED:
            break
    return int(path[start])
