"""The level `even`: it plays as people do, tilted until one person wins as often as they lose.

    chance(move) ∝ habits(move) · exp(β · V(move))

`habits` is the opponent model, and V is the value that self-play learned. At β = 0 it imitates
people. Above that it avoids their mistakes, and below it makes more of them. A *strength* from
0 to 100 sets β, and the top of that range hands more and more moves to `master`.
"""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from learner.board import Position
from learner.habits import blank_habits, move_chances
from learner.levels import FIRST_STRENGTH, FULL_STRENGTH, Level
from learner.model import Vector, Weights
from learner.registry import variant_for

# β = sinh((strength − the first strength) / this), since each doubling of β gains about as much.
TILT_SCALE = 14
# From this strength up, a growing share of the moves are `master`'s.
MASTERLY = 80
# A move whose V is this far below the best one's is a blunder.
BLUNDER = 0.3
# Its rating was measured with no games learned. So that nobody can teach it to fall short of
# that rating, people's games multiply its odds of a blunder by no more than this.
MOST_BLUNDER_ODDS = 2.0

# A win moves the estimate of a person up by half of a step.
FIRST_STEP, LEAST_STEP, SETTLING, HASTENING = 24.0, 8.0, 0.7, 1.4
# A lead of this much strength is worth odds of e to 1.
ODDS_SCALE = 12

_NO_GAMES = blank_habits()


def tilt(strength: float) -> float:
    """β, the inverse temperature of the softmax."""
    return math.sinh((strength - FIRST_STRENGTH) / TILT_SCALE)


def level_of_move(level: Level, strength: float, rng: Generator) -> Level:
    """The level that makes the next move, in a game at this level."""
    masters_share = (strength - MASTERLY) / (FULL_STRENGTH - MASTERLY)
    return Level.MASTER if level is Level.EVEN and rng.random() < masters_share else level


def tilted_move(
    safe: Weights, habits: Vector, position: Position, strength: float, rng: Generator
) -> int:
    chances = tilted_chances(safe, habits, position, strength)
    return int(rng.choice(list(chances), p=list(chances.values())))


def tilted_chances(
    safe: Weights, habits: Vector, position: Position, strength: float
) -> dict[int, float]:
    """The chance of each move that is not `master`'s."""
    variant, cells = variant_for(position.rules), position.legal_moves()
    if urgent := position.winning_cells() or position.threats():
        # Self-play never passes up a win or a block, so the rules value these moves.
        values = np.array([1.0 if urgent >> cell & 1 else -1.0 for cell in cells])
    else:
        values = variant.move_values(safe, position, cells)
    learned = move_chances(habits, position, variant.slip_rates)
    chances = np.array([learned[cell] for cell in cells])
    blunders = values < values.max() - BLUNDER
    if blunders.any():
        published = move_chances(_NO_GAMES, position, variant.slip_rates) if urgent else None
        usual = np.array([published[cell] if published else 1.0 for cell in cells])
        excess = _odds(chances, blunders) / _odds(usual, blunders) / MOST_BLUNDER_ODDS
        chances[blunders] /= max(excess, 1.0)
    chances *= np.exp(tilt(strength) * (values - values.max()))
    return dict(zip(cells, (chances / chances.sum()).tolist(), strict=True))


def _odds(chances: Vector, among: NDArray[np.bool_]) -> float:
    return float(chances[among].sum() / chances[~among].sum())


class Skill(NamedTuple):
    """The strength that one person is even with, on one board, as Elo's rule estimates it.

        strength ← strength + step · (their score − the score expected of them)

    The step shrinks when a win follows a loss or the reverse, and grows in a run of either
    (Kesten's rule). So the estimate settles, and still follows someone who improves.
    """

    estimate: float = FIRST_STRENGTH
    step: float = FIRST_STEP
    # The last error that was large enough to count.
    trend: float = 0.0

    @property
    def strength(self) -> int:
        return round(self.estimate)

    def after(self, result: int, opponent: float) -> Self:
        """`result` is theirs, from −1 to 1, against an opponent of that strength."""
        expected = 1 / (1 + math.exp((opponent - self.estimate) / ODDS_SCALE))
        error = (result + 1) / 2 - expected
        step, trend = self.step, self.trend
        if abs(error) > 0.25:
            factor = SETTLING if error * trend < 0 else HASTENING if trend else 1
            step, trend = min(max(step * factor, LEAST_STEP), FIRST_STEP), error
        estimate = min(max(self.estimate + step * error, 0), FULL_STRENGTH)
        return self._replace(estimate=estimate, step=step, trend=trend)
