"""How a level scores against opponents that never learn, and the curve of that over training."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from learner.brain import APPEAL_TIE, VARIETY, Brain, Level
from learner.game.match import Player, Score, blocker, evaluate, random_player
from learner.game.rules import Position, Rules, Side
from learner.game.zobrist import keys_after
from learner.lms import Vector
from learner.registry import variant_for

# Games are sampled, so many at a time, until each share is this close.
GAMES, PRECISION = 20, 0.02
# A board with no more cells than this has few enough positions to visit them all.
EXACT_CELLS = 9
MOST_POINTS = 48
NO_SCORE = Score(0, 0, 0)

# Training games, then the share won against each yardstick.
Point = tuple[int, dict[str, float]]
# The chance of each move.
Chances = Callable[[Position], dict[int, float]]

# The opponents that pick evenly among some moves, with those moves.
_EVEN_CHOICES: dict[Player, Callable[[Position], list[int]]] = {
    random_player: Position.legal_moves,
    blocker: Position.options,
}


def is_exact(rules: Rules) -> bool:
    return rules.cells <= EXACT_CELLS and not rules.keep


class Estimate(NamedTuple):
    """A score, as the mean of playing X and O. It is within `error` 19 times in 20."""

    score: Score = NO_SCORE
    games: int = 0
    error: float = 1.0


def refine(
    estimate: Estimate,
    rules: Rules,
    brain: Brain,
    level: Level,
    opponent: Player,
    effort: float = 1.0,
    seed: int = 0,
) -> Estimate:
    """The exact score where there is one to be had, or else the estimate after a few more games."""
    # `even` tells a row from a column, so it does not treat all mirror images alike.
    if is_exact(rules) and level is not Level.EVEN and (moves := _EVEN_CHOICES.get(opponent)):
        chances = partial(move_chances, brain, level, effort)
        score = exact_score(rules, chances, lambda position: _evenly(moves(position)))
        return Estimate(score, error=0)
    rng = np.random.default_rng([seed, estimate.games])
    more = evaluate(rules, partial(brain.choose, level, effort=effort), opponent, GAMES, rng)
    counts = np.rint(estimate.games * np.array(estimate.score) + GAMES * np.array(more))
    games = estimate.games + GAMES
    # Agresti and Coull's interval, which holds near 0 and 1 too.
    shares = (counts + 2) / (games + 4)
    error = 2 * np.sqrt(shares * (1 - shares) / (games + 4)).max()
    return Estimate(Score(*(counts / games).tolist()), games, float(error))


def score_against(
    rules: Rules, brain: Brain, level: Level, opponent: Player, effort: float = 1.0, seed: int = 0
) -> Score:
    """A lopsided match takes 140 games, and an even one 2,500."""
    estimate = Estimate()
    while estimate.error > PRECISION:
        estimate = refine(estimate, rules, brain, level, opponent, effort, seed)
    return estimate.score


def exact_score(rules: Rules, player: Chances, opponent: Chances) -> Score:
    """Adds up every way that a game can go. Both players must treat mirror images alike."""
    known: dict[tuple[Side, int], Vector] = {}
    endings = dict(zip((1, 0, -1), np.eye(3), strict=True))

    def shares(position: Position, side: Side) -> Vector:
        if position.outcome:
            return endings[position.outcome.value_for(side)]
        chances = (player if position.turn is side else opponent)(position)
        keys = keys_after(position, list(chances))
        for cell, key in zip(chances, keys, strict=True):
            if (side, key) not in known:
                known[side, key] = shares(position.play(cell), side)
        mean: Vector = np.dot(list(chances.values()), [known[side, key] for key in keys])
        return mean

    return Score(*np.mean([shares(Position(rules), side) for side in Side], axis=0).tolist())


def _evenly(cells: list[int]) -> dict[int, float]:
    return dict.fromkeys(cells, 1 / len(cells))


def move_chances(brain: Brain, level: Level, effort: float, position: Position) -> dict[int, float]:
    """What `Brain.choose` does, as chances."""
    if level is Level.CLASSIC:
        return _evenly(brain.candidates(level, position))
    variant = variant_for(position.rules)
    care = variant.tuning.care(level)
    sound = variant.admitted_moves(brain.safe, position, level, effort)
    appeal = brain.appeal_of(position, sound)
    lowest = max(appeal) - APPEAL_TIE
    favourites = [cell for cell, value in zip(sound, appeal, strict=True) if value >= lowest]
    careless = brain.candidates(level, position) if care < 1 else []
    chances: dict[int, float] = {}
    for cells, share in (
        (careless, 1 - care),
        (sound, care * VARIETY),
        (favourites, care * (1 - VARIETY)),
    ):
        for cell in cells:
            chances[cell] = chances.get(cell, 0) + share / len(cells)
    return chances


def extend_curve(curve: list[Point], point: Point) -> list[Point]:
    """Adds a point. A full curve drops the one that its logarithmic axis will miss least."""
    curve = [*curve, point]
    if len(curve) > MOST_POINTS:
        inner = range(1, len(curve) - 1)
        del curve[min(inner, key=lambda i: curve[i + 1][0] / (curve[i - 1][0] + 1))]
    return curve
