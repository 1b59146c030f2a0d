"""Level `classic`: Mitchell's exercise 1.5, in the book's four parts."""

from collections.abc import Iterator
from operator import mul

import numpy as np
from numpy.random import Generator

from learner.board import Outcome, Position, Rules, Side
from learner.features import line_counts
from learner.match import Player, pick, play_game
from learner.model import Vector, lms_step

SCHEME = "line-counts-1"
WIN = 100.0
RATE = 0.1
# How far a resignation or a timeout pulls the last board toward the result.
GIVING_UP = 0.2
RANDOM_OPENINGS = 0.5
# Two greedy copies settle into one draw and stop learning, so the second one sometimes slips.
SLIPS = 0.15


def initial_weights() -> Vector:
    return np.full(7, 0.5)


def features(position: Position, side: Side) -> Vector:
    counts = line_counts(position.rules, position.marks(side), position.marks(side.other))
    return np.array(counts, dtype=np.float64)


def move_values(weights: Vector, position: Position) -> dict[int, float]:
    """V of the board that each legal move leads to."""
    w, kept = weights.tolist(), position.mine & ~position.leaving()
    return {
        cell: sum(map(mul, w, line_counts(position.rules, kept | 1 << cell, position.theirs)))
        for cell in position.legal_moves()
    }


def best_moves(weights: Vector, position: Position) -> list[int]:
    values = move_values(weights, position)
    best = max(values.values())
    return [cell for cell, value in values.items() if value >= best - 1e-9]


def performance_system(weights: Vector) -> Player:
    """Plays the move whose board has the highest V, breaking ties at random."""
    return lambda position, rng: pick(best_moves(weights, position), rng)


def critic(
    weights: Vector, final: Position, outcome: Outcome, side: Side
) -> Iterator[tuple[Vector, float]]:
    """Turns a game into training examples (x(b), Vtrain(b)), the last board first.

    The boards are those that `side` left by moving, since V is asked about no others.
    """
    history = final.history()
    boards = history[1 if side is Side.X else 2 :: 2] or history[:1]
    target = WIN * outcome.value_for(side)
    if not outcome.played_out:
        estimate = float(weights @ features(boards[-1], side))
        target = estimate + GIVING_UP * (target - estimate)
    elif boards[-1] is not history[-1]:
        yield features(final, side), target
    for board in reversed(boards):
        x = features(board, side)
        yield x, target
        target = float(weights @ x)


def generalizer(weights: Vector, final: Position, outcome: Outcome, side: Side) -> None:
    """Fits the weights, in place, to the critic's examples."""
    for x, target in critic(weights, final, outcome, side):
        lms_step(weights, x, target, RATE)


def experiment_generator(rules: Rules, rng: Generator) -> Position:
    """Proposes the next game: the empty board, or a random opening so that games differ."""
    position = Position(rules)
    if rng.random() < RANDOM_OPENINGS:
        for _ in range(2):
            position = position.play(pick(position.legal_moves(), rng))
    return position


def train(
    weights: Vector, rules: Rules, games: int, opponent: Player | None, rng: Generator
) -> None:
    """Plays and learns from `games` games, changing sides. No opponent means itself."""
    learner = performance_system(weights)

    def itself(position: Position, rng: Generator) -> int:
        return pick(position.legal_moves(), rng) if rng.random() < SLIPS else learner(position, rng)

    for number in range(games):
        side = Side.O if number % 2 else Side.X
        players = {side: learner, side.other: opponent or itself}
        final, outcome = play_game(experiment_generator(rules, rng), players, rng)
        generalizer(weights, final, outcome, side)
