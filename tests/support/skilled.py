"""Simulated players of known skill."""

from functools import cache

from learner.game.match import blocker
from learner.search.solver import Solver
from learner.search.square_prover import SquareProver


class CompiledSolver(Solver):
    def __init__(self, rules):
        super().__init__(rules, 0)
        self._prover = SquareProver()

    def can_win(self, position, within=None):
        return self._prover.can_win(position)


@cache
def solver_for(rules):
    return CompiledSolver(rules) if rules.size > 4 else Solver(rules, 10**12)


def perfect(position, rng):
    """Minimax, with ties broken at random. Where marks vanish, it takes a shortest win."""
    solver, cells = solver_for(position.rules), rng.permutation(position.legal_moves()).tolist()
    if not solver.can_win(position):
        return next((c for c in cells if not solver.can_win(position.play(c))), cells[0])
    within = None
    if position.rules.keep:
        within = next(n for n in range(1, 99) if solver.can_win(position, n)) - 1
    return next((c for c in cells if solver.is_lost(position.play(c), within)), cells[0])


def of_skill(skill, otherwise=blocker):
    """Plays a perfect move this share of the time."""
    return lambda position, rng: (perfect if rng.random() < skill else otherwise)(position, rng)
