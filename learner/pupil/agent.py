"""How the pupil moves: to the board b with the highest V(b) = w·x(b) + u(b).

w are the weights of its features, which all boards share. u(b) is a weight for that very board,
which is zero unless it has lost from there. It has no search, and no rule for a win or a block.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from learner.agents.agent import GreedyAgent
from learner.game.rules import Position, Rules
from learner.game.zobrist import keys_after
from learner.lms import Vector, Weights
from learner.pupil.features import features_for


@dataclass(frozen=True, eq=False)
class PupilAgent(GreedyAgent):
    """The part of a pupil that plays."""

    rules: Rules = field()
    weights: Weights
    # By the board's key, which its mirror images share. The oldest come first.
    board_weights: dict[int, float]

    def move_values(self, position: Position) -> dict[int, float]:
        cells = position.legal_moves()
        shared = self._shared_values(position, cells).tolist()
        keys = keys_after(position, cells)
        return {
            cell: value + self.board_weights.get(key, 0.0)
            for cell, value, key in zip(cells, shared, keys, strict=True)
        }

    def _shared_values(self, position: Position, cells: list[int]) -> Vector:
        """w·x for the board after each of these moves."""
        active = features_for(self.rules).active([position.play(cell) for cell in cells])
        values: Vector = self.weights[active].sum(axis=1, dtype=float)
        return values

    def compiled(self) -> PupilAgent:
        """One that makes the same moves sooner, but loads numba."""
        return _CompiledAgent(self.rules, self.weights, self.board_weights)


class _CompiledAgent(PupilAgent):
    def _shared_values(self, position: Position, cells: list[int]) -> Vector:
        from learner.pupil.features_kernel import values_after

        return values_after(position, self.weights, cells)
