"""A narrow negamax search, bounded by nodes, with learned values at the leaves."""

from collections.abc import Iterator

from learner.game.rules import Position, cells_of
from learner.lms import Vector
from learner.patterns import move_values

NODES = 400
DEPTH = 2
WIDTH = 3
# Beyond any learned value, so that a line seen to its end outranks every estimate.
CERTAIN = 2.0


class Search:
    """The weights order the moves, pick the few worth a look, and value where the look ends."""

    def __init__(self, weights: Vector, nodes: int = NODES) -> None:
        self.weights = weights
        self.nodes_left = nodes

    def move_values(self, position: Position) -> dict[int, float]:
        """The searched values of the most promising moves."""
        if (cell := self._forcing_move(position)) is not None:
            return {cell: CERTAIN}
        return dict(self._branches(position, DEPTH))

    def _branches(self, position: Position, depth: int) -> Iterator[tuple[int, float]]:
        cells = position.options()
        learned = move_values(self.weights, position, cells).tolist()
        wanted = WIDTH if depth else 1
        for estimate, cell in sorted(zip(learned, cells, strict=True), reverse=True):
            after = position.play(cell)
            self.nodes_left -= 1
            if after.outcome:
                value = float(after.outcome.value_for(position.turn))
            elif self._forcing_move(after) is not None:
                value = -CERTAIN
            elif depth and self.nodes_left > 0:
                reply = max(value for _, value in self._branches(after, depth - 1))
                value = -reply if abs(reply) == CERTAIN else (estimate - reply) / 2
            else:
                value = estimate
            yield cell, value
            wanted -= value > -CERTAIN
            if not wanted:
                return

    def _forcing_move(self, position: Position) -> int | None:
        """Threat-space search: a move that wins by threats alone, each leaving one reply."""
        if wins := position.winning_cells():
            return cells_of(wins)[0]
        free, threatening = position.free, 0
        for line in position.rules.line_masks:
            if not line & position.theirs and (line & free).bit_count() == 2:
                threatening |= line & free
        for cell in cells_of(threatening and threatening & (position.threats() or free)):
            if self.nodes_left <= 0:
                break
            self.nodes_left -= 1
            after = position.play(cell)
            if not after.winning_cells():
                block, *unblocked = cells_of(after.threats())
                if unblocked or self._forcing_move(after.play(block)) is not None:
                    return cell
        return None
