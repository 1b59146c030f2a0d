"""What a game defines, beyond its rules. Each module in `learner.variants` makes one `Variant`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

from numpy.random import Generator

from learner.game.match import Player, Score
from learner.game.rules import Controls, Position, Rules
from learner.levels import FOUR_IN_A_ROW, Level, Measured, SlipRates
from learner.lms import Vector, Weights
from learner.textbook.opponents import YARDSTICKS

# The moves of a game, or of its beginning.
Line = tuple[int, ...]
# Groups of cells. Each way of filling a group gets a weight.
Shapes = Callable[[Rules], Iterable[set[int]]]
# Told how many more games have been played.
Progress = Callable[[int], object]

MEDIUM_CARE, HARD_CARE = 0.5, 0.8
# Audits cost more than games, so a long run has longer rounds rather than more of them.
MOST_ROUNDS, MATURE = 20, 3


class Tuning(NamedTuple):
    # A move is admitted when its value is this close to the best move's.
    margin: float
    # The games in a full round of training.
    round_games: int
    # How often each lower level plays an admitted move, rather than a careless one.
    easy_care: float = 1.0
    medium_care: float = MEDIUM_CARE
    hard_care: float = HARD_CARE

    def care(self, level: Level) -> float:
        cares = {
            Level.EASY: self.easy_care,
            Level.MEDIUM: self.medium_care,
            Level.HARD: self.hard_care,
        }
        return cares.get(level, 1.0)


class Shortlist(NamedTuple):
    """The moves that a level picks from. If it took no care, it picks at random, not by appeal."""

    cells: list[int]
    careful: bool


class Audit(NamedTuple):
    """How many holes (counterexamples: ways to beat `master`) were found, and lines into some."""

    holes: int
    findings: list[Line]


class Adversary(ABC):
    """Audits one game's weights: looks for holes, over every move that `master` might choose."""

    # Whether an audit takes seconds, so that a round can afford only a few.
    slow: ClassVar[bool] = False

    def __init__(self, variant: Variant, suspects: Sequence[Line] = ()) -> None:
        """`suspects` are games that `master` lost, which a partial audit must not pass over."""
        self.variant = variant
        self.suspects = suspects

    @staticmethod
    @abstractmethod
    def check_limits(variant: Variant) -> None:
        """Raises `ValueError` for a game that this adversary cannot audit."""

    @abstractmethod
    def audit(self, safe: Weights) -> Audit: ...


class Practice(NamedTuple):
    """What a round of training is asked to do."""

    # The games that the draft has had, and the games to play now.
    trained: int
    games: int
    # The weights to beat, and their holes if they were ever audited.
    in_play: Weights
    holes_in_play: int | None = None
    # To drill: the last round's findings, and games that `master` lost to people.
    findings: Sequence[Line] = ()
    lost_games: Sequence[Line] = ()
    # None is self-play.
    opponent: Player | None = None
    progress: Progress = int


class Verdict(NamedTuple):
    """A round's best weights, and whether they passed its gate: an audit, or a match."""

    candidate: Weights
    passed: bool
    # Whether it is good enough for the levels to have their trained ratings.
    strong: bool
    # From an audit.
    holes: int | None = None
    # From a match: the candidate's share of the points.
    score: float | None = None
    # Lines of play for the next round to drill.
    findings: Sequence[Line] = ()


@dataclass(frozen=True, kw_only=True, eq=False)
class Variant(ABC):
    """A game, and how it is learned.

    It has two sets of weights: `safe` admits the moves that look sound, and `appeal` picks the
    one that works best on people. Defining a game loads no compiler; training it may.
    """

    # Name the meaning of the stored weights, so that no other scheme's are misread.
    scheme: ClassVar[str]
    appeal_scheme: ClassVar[str]

    name: str
    # Games are listed from the lowest to the highest.
    order: int
    rules: Rules
    tuning: Tuning
    measured: Measured
    # What `even` goes by until it has seen people play.
    slip_rates: SlipRates = FOUR_IN_A_ROW
    # Baselines: the opponents that its progress is measured against.
    yardsticks: Mapping[str, Player] = field(default_factory=YARDSTICKS.copy)
    # For `learner.patterns`. None if the game brings features of its own.
    shapes: Shapes | None = None
    # None if the game is too large to audit. Then its gate is a match.
    adversary: type[Adversary] | None = None

    def __post_init__(self) -> None:
        if self.adversary:
            self.adversary.check_limits(self)

    @property
    def controls(self) -> Controls:
        return self.rules.controls

    @abstractmethod
    def blank_weights(self) -> Weights:
        """Where `safe` starts. Loaded weights must be given this length and number type."""

    @abstractmethod
    def move_values(self, weights: Weights, position: Position, cells: list[int]) -> Vector:
        """V after each of these moves, from −1 (lost) to 1 (won). Loads no compiler."""

    def blank_appeal(self) -> Weights:
        return self.blank_weights()

    def appeal_values(self, appeal: Weights, position: Position, cells: list[int]) -> Vector:
        """How well each of these moves works on people. Loads no compiler."""
        return self.move_values(appeal, position, cells)

    def searches(self, level: Level | None) -> bool:
        """Whether this level searches, which is too slow for an event loop."""
        return False

    def look_ahead(
        self, safe: Weights, position: Position, level: Level, effort: float
    ) -> dict[int, float]:
        """The values of the moves worth considering. A game that searches overrides this."""
        cells = position.options()
        return dict(zip(cells, self.move_values(safe, position, cells).tolist(), strict=True))

    def admitted_moves(
        self,
        safe: Weights,
        position: Position,
        level: Level = Level.MASTER,
        effort: float = 1.0,
        slack: float = 0.0,
    ) -> list[int]:
        """The moves that look sound. An audit adds `slack`, to cover rounding.

        `effort` is the share of its full search that the level may make. At 0 there is no search,
        so the answer is quick and loads no compiler.
        """
        cells = position.options()
        if len(cells) == 1 or position.winning_cells():
            return cells
        values = self.look_ahead(safe, position, level, effort)
        lowest = max(values.values()) - self.tuning.margin - slack
        return [cell for cell, value in values.items() if value >= lowest]

    def shortlist(
        self, safe: Weights, position: Position, level: Level, rng: Generator, effort: float = 1.0
    ) -> Shortlist:
        """The ladder: the lower the level, the less often it takes care."""
        if rng.random() >= self.tuning.care(level):
            return Shortlist(self.candidates(safe, position, level), careful=False)
        return Shortlist(self.admitted_moves(safe, position, level, effort), careful=True)

    def candidates(self, safe: Weights, position: Position, level: Level) -> list[int]:
        """Every move that `shortlist` might hold. Only two levels pass up a win or a block."""
        if level is Level.MASTER:
            return sorted(self.admitted_moves(safe, position))
        return position.legal_moves() if level in (Level.EASY, Level.EVEN) else position.options()

    def round_limits(self, trained: int, games: int) -> tuple[int, int]:
        """The games in the first round and in the longest, when `games` more are to be played."""
        full = self.tuning.round_games
        longest = MATURE * full if trained >= MATURE * full else full
        return max(1, full // 50), max(longest, games // MOST_ROUNDS)

    @abstractmethod
    def train_round(self, draft: Weights, practice: Practice, rng: Generator) -> Verdict:
        """Trains `draft` in place for exactly `practice.games` games, and judges the result."""

    @abstractmethod
    def rehearse(
        self, safe: Weights, appeal: Weights, habits: Vector, games: int, rng: Generator
    ) -> None:
        """Best-response training: fits `appeal` in place by games against the opponent model."""

    def own_scores(self, safe: Weights, rng: Generator) -> Mapping[str, Score]:
        """How the weights do by yardsticks that need compiled code, and so are not `Player`s."""
        return {}
