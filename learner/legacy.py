"""Names that earlier releases had, and that nothing here uses. A reader can skip this file.

`restore` puts each back in the module that it was released in.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Generic, TypeVar

from numpy.random import Generator

from learner import audit, brain, measure, registry, schedule
from learner.board import BOARDS, Rules
from learner.definition import Audit, Line, Variant
from learner.levels import Level
from learner.model import Vector

Figure = TypeVar("Figure")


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
    vars(schedule).update(ROUND_GAMES=ByBoard(lambda variant: variant.tuning.round_games))
