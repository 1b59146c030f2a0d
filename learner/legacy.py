"""Names that earlier releases had, and that nothing here uses. A reader can skip this file.

`restore` puts each back in the module that it was released in.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

from numpy.random import Generator

from learner import audit, brain, judge, measure, registry, review, schedule
from learner.board import BOARDS, Position, Rules, Side
from learner.definition import Audit, Line, Variant
from learner.levels import Level
from learner.model import Vector, Weights
from learner.solver import Solver

Figure = TypeVar("Figure")
MOST_BETTER = 4


class ByBoard(Mapping[str, Figure], Generic[Figure]):
    """One figure of every game, by the game's name."""

    def __init__(self, figure_of: Callable[[Variant], Figure]) -> None:
        self._figure_of = figure_of

    def __getitem__(self, name: str) -> Figure:
        return self._figure_of(registry.VARIANTS[BOARDS[name]])

    def __iter__(self) -> Iterator[str]:
        return iter(BOARDS)

    def __len__(self) -> int:
        return len(BOARDS)


class Auditor:
    def __init__(self, rules: Rules, suspects: Sequence[Line] = ()) -> None:
        self.rules = rules
        self.suspects = suspects
        self.adversary = audit.adversary_for(rules, suspects)

    def audit(self, safe: Vector) -> Audit:
        return self.adversary.audit(safe)


def win_rates(rules: Rules, brain: brain.Brain, level: Level, rng: Generator) -> dict[str, float]:
    return {
        name: measure.score_against(rules, brain, level, player, seed=int(rng.integers(2**63))).won
        for name, player in registry.variant_for(rules).yardsticks.items()
    }


class Review(NamedTuple):
    mistakes: list[judge.Mistake]
    exact: bool

    def turning_point(self, side: Side | None) -> judge.Mistake | None:
        return max(self.mistakes, key=lambda m: (m.side is side, m.lost, m.ply), default=None)


def review_game(
    final: Position, budget: int = judge.BUDGET, estimates: judge.Estimates = ()
) -> Review:
    """Every move that changed the result. With no estimates, what is not proved is a draw."""
    solver, turns = Solver(final.rules, budget), final.history()[:-1]
    referee = judge.Judge(solver, estimates or [dict.fromkeys(t.legal_moves(), 0) for t in turns])
    mistakes = []
    for position, cell in zip(turns[::-1], final.moves[::-1], strict=True):
        played = referee.worths(position, [cell])[cell]
        if found := referee.mistake(position, cell, played, judge.Worth(0, proved=False)):
            better = [other for other in solver.likely_moves(position) if other in found.better]
            gain = referee.worths(position, better)[better[0]].value - played.value
            if gain >= review.CLEARLY_WORSE:
                mistakes.append(found._replace(better=sorted(better[:MOST_BETTER])))
    return Review(mistakes[::-1], referee.exact)


def learned_estimates(safe: Weights, final: Position) -> judge.Estimates:
    if not (variant := registry.variant_of(final.rules)):
        return ()
    estimates = []
    for position in final.history()[:-1]:
        cells = position.legal_moves()
        values = variant.move_values(safe, position, cells).tolist()
        estimates.append(dict(zip(cells, values, strict=True)))
    return estimates


def restore() -> None:
    vars(audit).update(Auditor=Auditor)
    vars(brain).update(
        MARGINS=ByBoard(lambda variant: variant.tuning.margin),
        EASY_CARE=ByBoard(lambda variant: variant.tuning.easy_care),
    )
    vars(measure).update(
        MINIMAX_WINS=ByBoard(lambda variant: variant.measured.minimax_wins), win_rates=win_rates
    )
    vars(registry).update(ByBoard=ByBoard, Figure=Figure)
    vars(review).update(
        BUDGET_EACH=judge.BUDGET_EACH,
        SMALLEST_BUDGET=judge.SMALLEST_BUDGET,
        MOST_BETTER=MOST_BETTER,
        Estimates=judge.Estimates,
        Review=Review,
        review_game=review_game,
        learned_estimates=learned_estimates,
    )
    vars(schedule).update(ROUND_GAMES=ByBoard(lambda variant: variant.tuning.round_games))
