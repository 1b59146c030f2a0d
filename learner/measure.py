"""How a level scores against opponents that never learn, and the curve of that over training."""

from collections import Counter
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator

from learner.board import Position, Rules, Side
from learner.brain import APPEAL_TIE, VARIETY, Brain, Level
from learner.keys import keys_after
from learner.match import Player, Score, play_match
from learner.model import Vector
from learner.opponents import blocker, random_player
from learner.registry import ByBoard, variant_for

# Games are sampled, so many at a time, until each share is this close, 19 times in 20.
GAMES, PRECISION = 100, 0.02
# A board with no more cells than this has few enough positions to visit them all.
EXACT_CELLS = 9
MOST_POINTS = 48

MINIMAX_WINS = ByBoard(lambda variant: variant.measured.minimax_wins)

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


def score_against(
    rules: Rules, brain: Brain, level: Level, opponent: Player, effort: float = 1.0, seed: int = 0
) -> Score:
    """The mean of playing X and O. The same weights always get the same score."""
    if is_exact(rules) and (moves := _EVEN_CHOICES.get(opponent)):
        chances = partial(_move_chances, brain, level, effort)
        return exact_score(rules, chances, lambda position: _evenly(moves(position)))
    player = partial(brain.choose, level, effort=effort)
    return sampled_score(rules, player, opponent, np.random.default_rng(seed))


def win_rates(rules: Rules, brain: Brain, level: Level, rng: Generator) -> dict[str, float]:
    return {
        name: score_against(rules, brain, level, opponent, seed=int(rng.integers(2**63))).won
        for name, opponent in variant_for(rules).yardsticks.items()
    }


def sampled_score(rules: Rules, player: Player, opponent: Player, rng: Generator) -> Score:
    """A lopsided match takes 200 games, and an even one 2,500."""
    results = Counter[int]()
    while not results or max(_error(n, results.total()) for n in results.values()) > PRECISION:
        games = play_match(rules, player, opponent, GAMES, rng)
        results.update(outcome.value_for(side) for side, _, outcome in games)
    return Score(*(results[value] / results.total() for value in (1, 0, -1)))


def _error(count: int, games: int) -> float:
    """Half of Agresti and Coull's 95% interval, which holds near 0 and 1 too."""
    share = (count + 2) / (games + 4)
    return float(2 * np.sqrt(share * (1 - share) / (games + 4)))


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


def _move_chances(
    brain: Brain, level: Level, effort: float, position: Position
) -> dict[int, float]:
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
