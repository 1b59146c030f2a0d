"""Learning curves: how each level scores against the fixed opponents as training goes on."""

from numpy.random import Generator

from learner.board import Rules
from learner.brain import Brain, Level
from learner.match import evaluate
from learner.opponents import YARDSTICKS

GAMES = 200
MOST_POINTS = 48

# Shares of games that minimax wins, ties broken at random, over both sides.
# Exact on 3x3 and 4x4, and sampled on the others by `python -m benchmarks.levels`.
MINIMAX_WINS = {
    "3x3": {"random": 0.873, "blocker": 0.470},
    "4x4": {"random": 0.602, "blocker": 0.114},
    "5x5": {"random": 0.99, "blocker": 0.98},
    "vanishing": {"random": 0.99, "blocker": 0.95},
}

# Training games, then the share won against each yardstick.
Point = tuple[int, dict[str, float]]


def win_rates(rules: Rules, brain: Brain, level: Level, rng: Generator) -> dict[str, float]:
    return {
        name: evaluate(rules, brain.player(level), opponent, GAMES, rng).won
        for name, opponent in YARDSTICKS.items()
    }


def extend_curve(curve: list[Point], point: Point) -> list[Point]:
    """Adds a point. A full curve drops the one that its logarithmic axis will miss least."""
    curve = [*curve, point]
    if len(curve) > MOST_POINTS:
        inner = range(1, len(curve) - 1)
        del curve[min(inner, key=lambda i: curve[i + 1][0] / (curve[i - 1][0] + 1))]
    return curve
