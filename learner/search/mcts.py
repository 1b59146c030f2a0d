"""Monte Carlo tree search for Connect Four: PUCT, with learned values in place of random games.

Each *visit* walks down from the root, by the moves that look best or have been tried least, and
adds one node. The weights value that node's moves, and the best of those values is averaged into
every move on the way. A win or a loss that is seen to its end is kept as a proof instead.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from learner.compiler import helper, kernel
from learner.game.rules import Position
from learner.lms import Weights
from learner.ntuple.bitboards import Numbers
from learner.ntuple.connect4 import CELLS, COLUMNS, columns_of, non_losing_cells
from learner.ntuple.connect4_kernels import (
    DRAWN_PLY,
    Accumulator,
    accumulate,
    clip,
    drop,
    evaluate,
    in_column,
    new_accumulator,
    non_losing_moves,
    pick_column,
)
from learner.ntuple.network import Network

# The most nodes that a search adds, with its full budget.
VISITS = 20_000
# A move with a smaller share of the most visited one's visits has too rough a value to count.
WELL_TRIED = 0.5
# How much a move's prior counts beside its value.
C_PUCT = 0.8
# The prior is a softmax of the learned values, with a share spread evenly.
TEMPERATURE, EVEN_SHARE = 0.2, 0.1
# A proof is worth this plus the cells left at the end, so that quick wins and slow losses rank
# first. It is beyond any learned value.
PROVED = 2.0
NO_MOVE = -1000.0
# A board with a forced move needs no node.
NO_NODE = -1
SCRAMBLE = 0x1E3779B97F4A7C15

# Nodes live in a hash table, so that lines which reach the same board share one.
NODE = np.dtype(
    [
        ("key", np.int64),
        ("values", np.float32, COLUMNS),
        ("visits", np.float32, COLUMNS),
        ("prior", np.float32, COLUMNS),
    ],
    align=True,
)
Nodes = NDArray[Any]


class Edge(NamedTuple):
    """What the search thinks of a move."""

    value: float
    visits: int

    @property
    def proved(self) -> bool:
        return abs(self.value) >= PROVED


def mcts(network: Network, position: Position, budget: float) -> dict[int, float]:
    """The searched values of the moves that were proved, or tried often enough."""
    visits = round(budget * VISITS)
    if not visits or position.winning_cells() or non_losing_cells(position).bit_count() < 2:
        return network.look_ahead(position, budget=0)
    edges = search(network.weights, columns_of(position.moves), visits)
    most = max((edge.visits for edge in edges.values() if not edge.proved), default=0)
    return {
        position.cell_for(column): edge.value
        for column, edge in edges.items()
        if edge.proved or edge.visits >= WELL_TRIED * most
    }


def search(weights: Weights, played: Sequence[int], visits: int) -> dict[int, Edge]:
    """The non-losing moves, by column. There must be two or more, and no win to take."""
    # A power of two, with at least a fifth left empty so that a place is soon found.
    nodes = np.zeros(1 << (visits + visits // 4 + 1).bit_length(), NODE)
    root = nodes[_search(new_accumulator(), weights, nodes, np.array(played, np.int64), visits)]
    return {
        column: Edge(float(root["values"][column]), int(root["visits"][column]))
        for column in range(COLUMNS)
        if root["visits"][column]
    }


@helper
def _key(mine: int, both: int) -> int:
    """A different number for each board. It is never 0, which marks an empty place."""
    return mine + both + 1


@helper
def _place_of(nodes: Nodes, key: int) -> int:
    """Where this key's node is, or else an empty place for it."""
    last = len(nodes) - 1
    place = ((key * SCRAMBLE) >> 40) & last
    while nodes[place]["key"] != key and nodes[place]["key"]:
        place = (place + 1) & last
    return place


@helper
def _expand(node: Any, values: Weights, cells: int) -> None:
    """Gives a new node its moves' learned values, which count as one visit each."""
    total = 0.0
    for column in range(COLUMNS):
        node["values"][column] = NO_MOVE
        if in_column(cells, column):
            node["values"][column], node["visits"][column] = clip(values[column]), 1
            node["prior"][column] = np.exp(values[column] / TEMPERATURE)
            total += node["prior"][column]
    for column in range(COLUMNS):
        share = node["prior"][column] / total
        node["prior"][column] = (1 - EVEN_SHARE) * share + EVEN_SHARE / COLUMNS


@helper
def _select(node: Any) -> int:
    """The column with the highest value, plus a bonus for a high prior and few visits."""
    visits = np.float32(0)
    for column in range(COLUMNS):
        visits += node["visits"][column]
    exploration, best, highest = C_PUCT * np.sqrt(visits), 0, NO_MOVE
    for column in range(COLUMNS):
        bound = node["values"][column]
        if abs(bound) < PROVED:
            bound += exploration * node["prior"][column] / node["visits"][column]
        if bound > highest:
            best, highest = column, bound
    return best


@helper
def _best_value(node: Any) -> float:
    best = NO_MOVE
    for column in range(COLUMNS):
        best = max(best, node["values"][column])
    return best


@helper
def _backup(node: Any, column: int, value: float) -> float:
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
def _search(acc: Accumulator, weights: Weights, nodes: Nodes, played: Numbers, visits: int) -> int:
    """Searches from the board that these columns lead to, and returns the place of its node."""
    root_ply, root_mine, root_both = len(played), 0, 0
    for ply in range(root_ply):
        accumulate(acc, root_mine, root_both, ply, played[ply])
        root_mine, root_both = drop(root_mine, root_both, played[ply])
    # By ply: a visit's columns, the places of its nodes, and the keys of the boards in `acc`.
    columns = np.zeros(CELLS + 1, np.int64)
    places = np.zeros(CELLS + 1, np.int64)
    accumulated = np.zeros(CELLS + 1, np.int64)

    for _ in range(visits):
        # Walk down to an ending, a proof or a new node. `value` is for the player to move there.
        mine, both, ply = root_mine, root_both, root_ply
        while True:
            cells, places[ply] = non_losing_moves(mine, both), NO_NODE
            if not cells:
                value = -(PROVED + CELLS - ply)
                break
            if ply >= DRAWN_PLY and ply > root_ply:
                value = 0.0
                break
            is_forced = cells & (cells - 1) == 0
            if is_forced:
                columns[ply] = pick_column(cells, 0.0)
            else:
                places[ply] = _place_of(nodes, _key(mine, both))
                node = nodes[places[ply]]
                if not node["key"]:
                    node["key"] = _key(mine, both)
                    best = evaluate(acc, weights, mine, both, ply, cells)
                    _expand(node, acc.values, cells)
                    value = clip(acc.values[best])
                    break
                value = _best_value(node)
                if abs(value) >= PROVED:
                    break
                columns[ply] = _select(node)
            next_mine, next_both = drop(mine, both, columns[ply])
            if accumulated[ply] != _key(next_mine, next_both):
                accumulated[ply] = _key(next_mine, next_both)
                accumulate(acc, mine, both, ply, columns[ply])
            mine, both, ply = next_mine, next_both, ply + 1

        # Back up. Now `value` is for the player who made each move.
        value = -value
        for earlier in range(ply - 1, root_ply - 1, -1):
            if places[earlier] == NO_NODE:
                value = -value
            else:
                value = _backup(nodes[places[earlier]], columns[earlier], value)
        if abs(value) >= PROVED:
            break
    return int(places[root_ply])
