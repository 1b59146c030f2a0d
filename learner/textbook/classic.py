"""Level `classic`: Mitchell's exercise 1.5, in the book's four parts.

In later words, it is temporal-difference learning of a linear value of afterstates.
"""

from collections.abc import Callable, Iterator, Sequence
from operator import mul
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from learner.game.match import Player, best_of, pick, play_game
from learner.game.rules import Outcome, Position, Rules, Side
from learner.lms import Vector, lms_step
from learner.textbook.features import counts_after_each, line_counts

SCHEME = "line-counts-1"
WIN = 100.0
FIRST_WEIGHT = 0.5
RATE = 0.1
# How far a resignation or a timeout pulls the last board toward the result.
GIVING_UP = 0.2
RANDOM_OPENINGS = 0.5
# Two greedy copies settle into one draw and stop learning, so the second one sometimes slips.
SLIPS = 0.15
# On a large board each move adds many lines, and values that chase their successors can run away.
HIGHEST_TARGET = 10 * WIN
# A value this far beyond a win's means that the steps overshoot.
DIVERGED = 100 * WIN

# The numbers x(b) that describe a board, as one side sees it.
Features = Callable[[Position, Side], Sequence[float] | Vector]


class Step(NamedTuple):
    """One LMS step: a board, its features, its training value, and the weights around the step."""

    board: Position
    x: Vector
    v_train: float
    before: Vector
    after: Vector

    @property
    def v(self) -> float:
        return float(self.before @ self.x)


class DivergedError(ArithmeticError):
    def __init__(self, games: int, steps: Sequence[Step] = ()) -> None:
        super().__init__(f"the weights diverged in game {games:,}; try a smaller rate")
        self.games = games
        self.steps = steps


def initial_weights() -> Vector:
    return np.full(7, FIRST_WEIGHT)


def features(position: Position, side: Side | str) -> Vector:
    counts = line_counts(position.rules, position.marks(side), position.marks(Side(side).other))
    return np.array(counts, dtype=np.float64)


class Method(NamedTuple):
    """What a student may vary. The `plain` step is the book's: undivided, its target uncut."""

    features: Features = features
    rate: float = RATE
    plain: bool = False

    def x(self, position: Position, side: Side) -> Vector:
        return np.asarray(self.features(position, side), np.float64)

    def initial_weights(self, rules: Rules) -> Vector:
        return np.full(len(self.x(Position(rules), Side.X)), FIRST_WEIGHT)


STANDARD = Method()


def move_values(weights: Vector, position: Position, method: Method = STANDARD) -> dict[int, float]:
    """V of the board that each legal move leads to."""
    cells, w = position.legal_moves(), weights.tolist()
    if method.features is not features:
        return {c: float(weights @ method.x(position.play(c), position.turn)) for c in cells}
    # The same, without making each move.
    kept = position.mine & ~position.leaving()
    counts = counts_after_each(position.rules, kept, position.theirs, tuple(cells))
    return {cell: sum(map(mul, w, x)) for cell, x in zip(cells, counts, strict=True)}


def best_moves(weights: Vector, position: Position, method: Method = STANDARD) -> list[int]:
    return best_of(move_values(weights, position, method))


def performance_system(weights: Vector, method: Method = STANDARD) -> Player:
    """Plays the move whose board has the highest V, breaking ties at random."""
    return lambda position, rng: pick(best_moves(weights, position, method), rng)


def training_boards(final: Position, outcome: Outcome, side: Side) -> list[Position]:
    """The boards that `side` left by moving, and the one that ended the game. The last is first."""
    history = final.history()
    boards = history[1 if side is Side.X else 2 :: 2] or history[:1]
    if outcome.played_out and final.turn is side:
        boards.append(final)
    return boards[::-1]


def critic(
    weights: Vector, final: Position, outcome: Outcome, side: Side, method: Method = STANDARD
) -> Iterator[tuple[Vector, float]]:
    """Turns a game into training examples (x(b), Vtrain(b)), one for each training board.

    It is lazy: each Vtrain is worked out only once the caller has taken its step on the example
    before, so a result reaches the opening within one game.
    """
    boards = training_boards(final, outcome, side)
    target = WIN * outcome.value_for(side)
    if not outcome.played_out:
        estimate = float(weights @ method.x(boards[0], side))
        target = estimate + GIVING_UP * (target - estimate)
    for board in boards:
        x = method.x(board, side)
        yield x, target
        # If the opponent ended the game, the board before gets the result too.
        if board.turn is not side:
            target = float(weights @ x)
            if not method.plain:
                target = min(max(target, -HIGHEST_TARGET), HIGHEST_TARGET)


def generalizer(
    weights: Vector, final: Position, outcome: Outcome, side: Side, method: Method = STANDARD
) -> list[Step]:
    """Fits the weights, in place, to the critic's examples. Returns the steps that it took."""
    examples = critic(weights, final, outcome, side, method)
    steps = []
    for board, (x, target) in zip(training_boards(final, outcome, side), examples, strict=True):
        before = weights.copy()
        lms_step(weights, x, target, method.rate, normalised=not method.plain)
        steps.append(Step(board, x, target, before, weights.copy()))
    return steps


def experiment_generator(rules: Rules, rng: Generator) -> Position:
    """Proposes the next game: the empty board, or a random opening so that games differ."""
    position = Position(rules)
    if rng.random() < RANDOM_OPENINGS:
        for _ in range(2):
            position = position.play(pick(position.legal_moves(), rng))
    return position


def train(
    weights: Vector,
    rules: Rules,
    games: int,
    opponent: Player | None,
    rng: Generator,
    method: Method = STANDARD,
) -> list[Step]:
    """Plays and learns from `games` games, changing sides, and returns the last one's steps.

    No opponent means itself.
    """
    learner = performance_system(weights, method)
    steps: list[Step] = []

    def itself(position: Position, rng: Generator) -> int:
        return pick(position.legal_moves(), rng) if rng.random() < SLIPS else learner(position, rng)

    for number in range(games):
        side = Side.O if number % 2 else Side.X
        players = {side: learner, side.other: opponent or itself}
        final, outcome = play_game(experiment_generator(rules, rng), players, rng)
        with np.errstate(over="ignore", invalid="ignore"):
            steps = generalizer(weights, final, outcome, side, method)
            if not abs(weights @ method.x(final, side)) < DIVERGED:
                raise DivergedError(number + 1, steps)
    return steps
