"""Audits: an adversary looks for ways to beat `master`, over every move that it might choose.

Each is a counterexample to "it never loses", and is called a *hole*.
The kernels are imported where they are used, so that defining a game does not load numba.
"""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter

import numpy as np

from learner.definition import Adversary, Audit, Line, Variant
from learner.game.rules import Position, Rules, Side
from learner.levels import Level
from learner.lms import Vector
from learner.patterns import patterns_for
from learner.registry import variant_for
from learner.search.solver import Solver

# Mirror images add up their weights in another order, and storage rounds the weights.
SLACK = 1e-4
MOST_FINDINGS = 1000
OPENING_PLIES = 6
MOST_OPENING_FINDINGS = 100


def adversary_for(rules: Rules, suspects: Sequence[Line] = ()) -> Adversary:
    variant = variant_for(rules)
    if not variant.adversary:
        raise ValueError(f"{rules.name} is too large to audit")
    return variant.adversary(variant, suspects)


def _require(variant: Variant, most_cells: int, *, marks_vanish: bool) -> None:
    rules = variant.rules
    if rules.cells > most_cells:
        raise ValueError(f"{variant.name} has {rules.cells} cells; its audit allows {most_cells}")
    if bool(rules.keep) != marks_vanish:
        kind = "vanish" if marks_vanish else "stay"
        raise ValueError(f"{variant.name}: its audit needs marks that {kind}")


class EveryLine(Adversary):
    """Plays every line against every admitted move, to the end."""

    @staticmethod
    def check_limits(variant: Variant) -> None:
        # It keeps a bit for each filling of the board, and powers of 3 in 32 bits.
        _require(variant, 20, marks_vanish=False)
        if variant.searches(Level.MASTER):
            raise ValueError(f"{variant.name}: its audit cannot follow a search")

    def audit(self, safe: Vector) -> Audit:
        from learner.kernels.audit import find_losses

        rules = self.variant.rules
        places = (3 ** np.array(rules.symmetries)).astype(np.int32)
        lines = np.full((2, MOST_FINDINGS, rules.cells), -1, np.int32)
        margin = self.variant.tuning.margin + SLACK
        holes = sum(
            find_losses(patterns_for(rules), safe, places, margin, side, lines[side])
            for side in (0, 1)
        )
        found = lines[lines[:, :, 0] >= 0].tolist()
        return Audit(holes, [tuple(cell for cell in line if cell >= 0) for line in found])


class EveryOpening(Adversary):
    """Proves that no admitted move of the first few loses, where the whole game is too large."""

    slow = True

    def __init__(self, variant: Variant, suspects: Sequence[Line] = ()) -> None:
        from learner.kernels.prover import Prover

        super().__init__(variant, suspects)
        self._prover = Prover()

    @staticmethod
    def check_limits(variant: Variant) -> None:
        # The prover keeps both players' marks and a verdict in 64 bits.
        _require(variant, 31, marks_vanish=False)

    def audit(self, safe: Vector) -> Audit:
        rules = self.variant.rules
        waiting = [(Position(rules), side) for side in Side]
        for line in self.suspects:
            *history, final = Position.after(rules, line).history()
            waiting += [(position, final.turn) for position in history[len(line) % 2 :: 2]]
        seen = set()
        findings: list[Line] = []
        while waiting and len(findings) < MOST_OPENING_FINDINGS:
            position, side = waiting.pop()
            if position.turn is not side:
                cells = position.options() if len(position.moves) + 1 < OPENING_PLIES else []
                waiting += [(position.play(cell), side) for cell in cells]
            elif position.outcome is None and (key := position.canonical()) not in seen:
                seen.add(key)
                for cell in self.variant.admitted_moves(safe, position, slack=SLACK):
                    after = position.play(cell)
                    if not self._prover.can_win(after):
                        waiting += [] if after.outcome else [(after, side)]
                    elif not self._is_lost(position):
                        findings.append(self._refutation(safe, after))
        return Audit(len(findings), findings)

    def _is_lost(self, position: Position) -> bool:
        return all(self._prover.can_win(position.play(cell)) for cell in position.options())

    def _refutation(self, safe: Vector, position: Position) -> Line:
        """Plays a won position out against the weights."""
        while not position.winning_cells():
            position = next(filter(self._is_lost, map(position.play, position.options())))
            position = position.play(self.variant.admitted_moves(safe, position, effort=0)[0])
        return position.moves


class EveryState(Adversary):
    """Where marks vanish: finds moves that give away a win or a draw, and wins that go round."""

    @staticmethod
    def check_limits(variant: Variant) -> None:
        # The solver writes each mark as one decimal digit.
        _require(variant, 9, marks_vanish=True)

    def audit(self, safe: Vector) -> Audit:
        rules = self.variant.rules
        solver = Solver(rules, budget=0)
        waiting = {(), *(rules.canonical([cell]) for cell in range(rules.cells))}
        seen: set[Line] = set()
        winning_paths: dict[Line, set[Line]] = {}
        findings: list[Line] = []
        while waiting:
            seen.add(marks := waiting.pop())
            position = Position.after(rules, marks)
            values = {cell: solver.move_value(position, cell) for cell in position.options()}
            for cell in self.variant.admitted_moves(safe, position, slack=SLACK):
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
