"""Audits: an adversary looks for ways to beat `master`, over every move that it might choose."""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

import numpy as np

from learner.board import Position, Rules, Side
from learner.brain import MARGINS, Level, admitted_moves, searches
from learner.kernels.audit import find_losses
from learner.kernels.prover import Prover
from learner.model import Vector
from learner.patterns import patterns_for
from learner.solver import Solver

Line = tuple[int, ...]

# Mirror images add up their weights in another order, and storage rounds the weights.
SLACK = 1e-4
MOST_FINDINGS = 1000
# 5x5 has too many positions to visit, so its audit covers the opening, where games are decided.
OPENING_PLIES = 6
MOST_OPENING_FINDINGS = 100


class Audit(NamedTuple):
    """How many holes were found, and lines of play that lead into some of them."""

    holes: int
    findings: list[Line]


class Auditor:
    def __init__(self, rules: Rules, suspects: Sequence[Line] = ()) -> None:
        """`suspects` are games that `master` lost, which a partial audit must not pass over."""
        self.rules = rules
        self.suspects = suspects
        self._prover = Prover()

    def audit(self, safe: Vector) -> Audit:
        if self.rules.keep:
            return self._every_state(safe)
        if searches(self.rules, Level.MASTER):
            return self._every_opening(safe)
        return self._every_line(safe)

    def _every_line(self, safe: Vector) -> Audit:
        rules = self.rules
        places = (3 ** np.array(rules.symmetries)).astype(np.int32)
        lines = np.full((2, MOST_FINDINGS, rules.cells), -1, np.int32)
        margin = MARGINS[rules.name] + SLACK
        holes = sum(
            find_losses(patterns_for(rules), safe, places, margin, side, lines[side])
            for side in (0, 1)
        )
        found = lines[lines[:, :, 0] >= 0].tolist()
        return Audit(holes, [tuple(cell for cell in line if cell >= 0) for line in found])

    def _every_opening(self, safe: Vector) -> Audit:
        """Proves that no admitted move of the first few loses."""
        waiting = [(Position(self.rules), side) for side in Side]
        for line in self.suspects:
            *history, final = Position.after(self.rules, line).history()
            waiting += [(position, final.turn) for position in history[len(line) % 2 :: 2]]
        seen = set()
        findings: list[Line] = []
        while waiting and len(findings) < MOST_OPENING_FINDINGS:
            position, side = waiting.pop()
            if position.turn is not side:
                cells = position.options() if len(position.moves) + 1 < OPENING_PLIES else []
                waiting += [(position.play(cell), side) for cell in cells]
            elif position.outcome is None and (key := _up_to_symmetry(position)) not in seen:
                seen.add(key)
                for cell in admitted_moves(safe, position, search=True, slack=SLACK):
                    after = position.play(cell)
                    if not self._prover.can_win(after):
                        waiting += [] if after.outcome else [(after, side)]
                    elif not all(
                        self._prover.can_win(position.play(c)) for c in position.options()
                    ):
                        findings.append(self._refutation(safe, after))
        return Audit(len(findings), findings)

    def _refutation(self, safe: Vector, position: Position) -> Line:
        """Plays a won position out against the weights."""
        while not position.winning_cells():
            position = next(
                after
                for after in map(position.play, position.options())
                if all(self._prover.can_win(after.play(cell)) for cell in after.options())
            )
            position = position.play(admitted_moves(safe, position, search=False)[0])
        return position.moves

    def _every_state(self, safe: Vector) -> Audit:
        """Finds moves that give away a win or a draw, and wins that go round in a circle."""
        rules, solver = self.rules, Solver(self.rules, budget=0)
        waiting = {(), *(rules.canonical([cell]) for cell in range(rules.cells))}
        seen: set[Line] = set()
        winning_paths: dict[Line, set[Line]] = {}
        findings: list[Line] = []
        while waiting:
            seen.add(marks := waiting.pop())
            position = Position.after(rules, marks)
            values = {cell: solver.move_value(position, cell) for cell in position.options()}
            for cell in admitted_moves(safe, position, search=False, slack=SLACK):
                after = position.play(cell)
                if values[cell] < max(values.values()):
                    findings.append(after.moves)
                    continue
                replies = [after.play(reply) for reply in after.legal_moves()]
                following = {
                    rules.canonical(reply.moves[-rules.memory :])
                    for reply in replies
                    if reply.outcome is None
                }
                waiting |= following - seen
                if values[cell] == 1:
                    winning_paths.setdefault(marks, set()).update(following)
        try:
            TopologicalSorter(winning_paths).prepare()
        except CycleError as circle:
            findings += circle.args[1]
        return Audit(len(findings), findings[:MOST_FINDINGS])


def _up_to_symmetry(position: Position) -> str:
    cells = str(position)
    return min("".join(cells[cell] for cell in image) for image in position.rules.symmetries)
