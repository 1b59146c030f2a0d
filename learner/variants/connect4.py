"""Connect Four: four in a row with gravity, 7 by 6. The first player wins with best play."""

from collections.abc import Mapping
from typing import ClassVar

from numpy.random import Generator

from learner.connect4 import patterns
from learner.connect4.patterns import COLUMNS, ROWS, Patterns, columns_of
from learner.definition import Practice, Tuning, Variant, Verdict
from learner.game.match import Score
from learner.game.rules import Position, Rules, cells_of
from learner.levels import BySide, Level, Measured, SlipRates, Strength
from learner.lms import Vector, Weights

# The most nodes that `master`'s search adds, at full effort.
VISITS = 20_000
# A move with a smaller share of the most visited one's visits has too rough a value to be admitted.
WELL_TRIED = 0.5
FIRST_ROUND = 2000


def careful_cells(position: Position) -> int:
    """The moves after which the opponent cannot win at once."""
    empty = ~(position.mine | position.theirs)
    threats = position.rules.completions(position.theirs, empty)
    urgent = threats & position.free
    cells = position.free if not urgent else urgent if urgent.bit_count() == 1 else 0
    return cells & ~(threats << COLUMNS)


def _values(features: Patterns, weights: Weights, position: Position, cells: list[int]) -> Vector:
    played, columns = columns_of(position.moves), columns_of(cells)
    return patterns.column_values(features, weights, played, columns).clip(-1, 1)


class ConnectFour(Variant):
    """The kernels are imported where they are needed, since they load numba."""

    scheme: ClassVar[str] = patterns.SCHEME
    appeal_scheme: ClassVar[str] = patterns.APPEAL_SCHEME

    def blank_weights(self) -> Weights:
        return patterns.blank(patterns.safety_patterns())

    def blank_appeal(self) -> Weights:
        return patterns.blank(patterns.appeal_patterns())

    def move_values(self, weights: Weights, position: Position, cells: list[int]) -> Vector:
        """Self-play stops where the next move decides, so the rules value those moves."""
        values = _values(patterns.safety_patterns(), weights, position, cells)
        wins, careful = position.winning_cells(), careful_cells(position)
        for index, cell in enumerate(cells):
            if wins >> cell & 1:
                values[index] = 1
            elif not careful >> cell & 1:
                values[index] = -1
            elif len(position.moves) >= self.rules.cells - 2:
                values[index] = 0
        return values

    def appeal_values(self, appeal: Weights, position: Position, cells: list[int]) -> Vector:
        return _values(patterns.appeal_patterns(), appeal, position, cells)

    def searches(self, level: Level | None) -> bool:
        return level is Level.MASTER

    def look_ahead(
        self, safe: Weights, position: Position, level: Level, effort: float
    ) -> dict[int, float]:
        careful = [] if position.winning_cells() else cells_of(careful_cells(position))
        visits = round(effort * VISITS) if self.searches(level) else 0
        if not visits or len(careful) < 2:
            cells = careful or position.options()
            return dict(zip(cells, self.move_values(safe, position, cells).tolist(), strict=True))
        from learner.connect4.search import search

        found = search(safe, columns_of(position.moves), visits)
        most = max((move.visits for move in found.values() if not move.proved), default=0)
        return {
            position.cell_for(column): move.value
            for column, move in found.items()
            if move.proved or move.visits >= WELL_TRIED * most
        }

    def round_limits(self, trained: int, games: int) -> tuple[int, int]:
        return FIRST_ROUND, self.tuning.round_games

    def train_round(self, draft: Weights, practice: Practice, rng: Generator) -> Verdict:
        from learner.connect4.training import train_round

        return train_round(self, draft, practice, rng)

    def rehearse(
        self, safe: Weights, appeal: Weights, habits: Vector, games: int, rng: Generator
    ) -> None:
        from learner.connect4.rehearsal import person_with, rehearse

        rehearse(safe, appeal, person_with(habits, self.rules), games, rng)

    def own_scores(self, safe: Weights, rng: Generator) -> Mapping[str, Score]:
        from learner.connect4.training import against_apprentice

        return {"apprentice": against_apprentice(safe)}


VARIANT = ConnectFour(
    name="connect4",
    order=5,
    rules=Rules(ROWS, 4, columns=COLUMNS, gravity=True),
    tuning=Tuning(
        margin=0.02, round_games=200_000, easy_care=0.38, medium_care=0.55, hard_care=0.9
    ),
    # Counted in 989 public games, at github.com/JonathanGin52/JonathanGin52.
    slip_rates=SlipRates(win=0.10, row=0.25, column=0.19, diagonal=0.34),
    measured=Measured(
        minimax_wins={"random": 1.0, "blocker": 1.0},
        # Trained, `hard` and `master` always beat the reference player, so each is rated by its
        # lead over the level below.
        strengths={
            Level.CLASSIC: Strength(trained=BySide(1080, 950), untrained=BySide(1300, 950)),
            Level.MEDIUM: Strength(trained=BySide(1830, 1630), untrained=BySide(1430, 1400)),
            Level.HARD: Strength(trained=BySide(2180, 1980), untrained=BySide(1470, 1360)),
            Level.MASTER: Strength(trained=BySide(2390, 2190), untrained=BySide(1800, 1740)),
            Level.EVEN: Strength(trained=BySide(1250, 1250), untrained=BySide(1250, 1200)),
        },
        even={
            0: Strength(trained=BySide(740, 700), untrained=BySide(920, 570)),
            40: Strength(trained=BySide(1570, 1570), untrained=BySide(1480, 1430)),
            60: Strength(trained=BySide(2150, 1960), untrained=BySide(1480, 1430)),
            80: Strength(trained=BySide(2280, 2170), untrained=BySide(1490, 1470)),
        },
    ),
)
