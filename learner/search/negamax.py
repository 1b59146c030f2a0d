"""A narrow negamax search, bounded by nodes, with learned values at the leaves."""

from collections.abc import Iterator

from learner.game.rules import Position, cells_of
from learner.ntuple.network import Network

NODES = 400
DEPTH = 2
WIDTH = 3
# Beyond any learned value, so that a line seen to its end outranks every estimate.
CERTAIN = 2.0


def negamax(network: Network, position: Position, budget: float) -> dict[int, float]:
    """The searched values of the most promising moves."""
    search = _Negamax(network, round(budget * NODES))
    cell = search.forcing_move(position)
    if cell is not None:
        return {cell: CERTAIN}
    return dict(search.branches(position, DEPTH))


class _Negamax:
    """The network orders the moves, picks the few worth a look, and values where the look ends."""

    def __init__(self, network: Network, nodes: int) -> None:
        self.network = network
        self.nodes_left = nodes

    def branches(self, position: Position, depth: int) -> Iterator[tuple[int, float]]:
        """The most promising moves, each with its searched value."""
        cells = position.options()
        learned = self.network.values(position, cells).tolist()
        wanted = WIDTH if depth else 1
        for estimate, cell in sorted(zip(learned, cells, strict=True), reverse=True):
            after = position.play(cell)
            self.nodes_left -= 1
            if after.outcome:
                value = float(after.outcome.value_for(position.turn))
            elif self.forcing_move(after) is not None:
                value = -CERTAIN
            elif depth and self.nodes_left > 0:
                reply = max(value for _, value in self.branches(after, depth - 1))
                value = -reply if abs(reply) == CERTAIN else (estimate - reply) / 2
            else:
                value = estimate
            yield cell, value
            if value > -CERTAIN:  # a move that loses for certain leaves room for another
                wanted -= 1
            if not wanted:
                return

    def forcing_move(self, position: Position) -> int | None:
        """Threat-space search: a move that wins by threats alone, each leaving one reply."""
        if wins := position.winning_cells():
            return cells_of(wins)[0]
        free, threatening = position.free, 0
        for line in position.rules.line_masks:
            if not line & position.theirs and (line & free).bit_count() == 2:
                threatening |= line & free
        if not threatening:
            return None
        for cell in cells_of(threatening & (position.threats() or free)):
            if self.nodes_left <= 0:
                break
            self.nodes_left -= 1
            after = position.play(cell)
            if not after.winning_cells():
                block, *unblocked = cells_of(after.threats())
                if unblocked or self.forcing_move(after.play(block)) is not None:
                    return cell
        return None
