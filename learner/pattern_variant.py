"""A game that is learned by an n-tuple network (`learner.patterns`), and whose gate is an audit."""

from dataclasses import dataclass, field

from numpy.random import Generator

from learner import patterns, training
from learner.definition import Adversary, Practice, Shapes, Variant, Verdict
from learner.game.rules import Position
from learner.habits import CELL_KIND, LINE_CONTEXT, MOST_MARKS, cell_kinds
from learner.levels import Level
from learner.lms import Vector, Weights
from learner.search.negamax import NODES, Search

LONGEST_LINE = MOST_MARKS + 1
MOST_CODES = 2**31


@dataclass(frozen=True, kw_only=True, eq=False)
class PatternVariant(Variant):
    scheme = appeal_scheme = patterns.SCHEME

    shapes: Shapes = field()
    adversary: type[Adversary] = field()
    # Without one, `master` looks only as far as the reply.
    search: type[Search] | None = None

    def __post_init__(self) -> None:
        rules, most_kinds = self.rules, LINE_CONTEXT - CELL_KIND
        super().__post_init__()
        if rules.gravity:
            raise ValueError(f"{self.name}: the pattern kernels do not let marks fall")
        if (kinds := int(cell_kinds(rules).max()) + 1) > most_kinds:
            raise ValueError(
                f"{self.name} has {kinds} kinds of cell; rehearsal allows {most_kinds}"
            )
        if rules.line > LONGEST_LINE:
            raise ValueError(f"{self.name}: rehearsal allows lines of up to {LONGEST_LINE}")
        if self.search and rules.keep:
            raise ValueError(f"{self.name}: the search needs marks that stay")
        if sum(patterns.states(rules) ** len(shape) for shape in self.shapes(rules)) > MOST_CODES:
            raise ValueError(f"{self.name}: its shapes have more than {MOST_CODES} fillings")

    def blank_weights(self) -> Weights:
        return patterns.blank_weights(self.rules)

    def move_values(self, weights: Weights, position: Position, cells: list[int]) -> Vector:
        return patterns.move_values(weights, position, cells)

    def searches(self, level: Level | None) -> bool:
        return self.search is not None and level is Level.MASTER

    def look_ahead(
        self, safe: Weights, position: Position, level: Level, effort: float
    ) -> dict[int, float]:
        if self.search and self.searches(level) and effort:
            return self.search(safe, round(effort * NODES)).move_values(position)
        return super().look_ahead(safe, position, level, effort)

    def train_round(self, draft: Weights, practice: Practice, rng: Generator) -> Verdict:
        """To pass is to have no more holes than the weights in play."""
        candidate, (holes, findings) = training.train_round(
            self.rules,
            draft,
            practice.trained,
            practice.games,
            rng,
            findings=practice.findings,
            lost_games=practice.lost_games,
            opponent=practice.opponent,
            progress=practice.progress,
        )
        passed = practice.holes_in_play is None or holes <= practice.holes_in_play
        return Verdict(candidate, passed, strong=not holes, holes=holes, findings=findings)

    def rehearse(
        self, safe: Weights, appeal: Weights, habits: Vector, games: int, rng: Generator
    ) -> None:
        training.rehearse(self.rules, safe, appeal, habits, games, rng)
