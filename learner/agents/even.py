"""The level `even`: it plays as people do, just well enough to win half of one person's games.

    chance(move) ∝ model(move) · exp(β · V(move))

`model` is the opponent model, and V is the value that self-play learned. At β = 0 it imitates
people. Above that it avoids their mistakes, and below it makes more of them. A *strength* from
0 to 100 sets β, and the top of that range hands more and more moves to `master`.
"""

import math
from bisect import bisect
from itertools import accumulate
from typing import NamedTuple, Self

from numpy.random import Generator

from learner.agents.agent import Agent, Chances, mixture
from learner.game.rules import Position
from learner.ntuple.network import Network
from learner.people.opponent_model import OpponentModel, Urgency, urgent_line

# At the first strength it imitates people, and at the full one it is `master`.
FIRST_STRENGTH, FULL_STRENGTH = 20, 100
# β, the inverse temperature, is sinh((strength − the first strength) / this), since each doubling
# of β gains about as much.
BETA_SCALE = 14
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


class EvenAgent(Agent):
    # People miss a row more often than a column, or the reverse.
    symmetric = False

    def __init__(
        self, value: Network, people: OpponentModel, strength: float, master: Agent
    ) -> None:
        self.rules = value.rules
        self._value, self._people, self._master = value, people, master
        self._beta = math.sinh((strength - FIRST_STRENGTH) / BETA_SCALE)
        self._masters_share = max(strength - MASTERLY, 0) / (FULL_STRENGTH - MASTERLY)

    def mover(self, rng: Generator) -> Agent:
        return self._master if rng.random() < self._masters_share else self

    @property
    def searches(self) -> Network | None:
        return self._master.searches if self._masters_share else None

    def move(self, position: Position, rng: Generator, searched: list[int] | None = None) -> int:
        chances = self._softmax(position)
        totals = list(accumulate(chances.values()))
        return list(chances)[bisect(totals, rng.random() * totals[-1])]

    def chances(self, position: Position) -> Chances:
        share, own = self._masters_share, self._softmax(position)
        if not share:
            return own
        return mixture((1 - share, own), (share, self._master.chances(position)))

    def _softmax(self, position: Position) -> Chances:
        cells, urgency = position.legal_moves(), urgent_line(position)
        if urgency:
            # Self-play never passes up a win or a block, so the rules value these moves.
            values = [1.0 if urgency.cells >> cell & 1 else -1.0 for cell in cells]
        else:
            values = self._value.values(position, cells).tolist()
        best = max(values)
        regrets = {cell: best - value for cell, value in zip(cells, values, strict=True)}
        model = self._people.chances(position)
        self._limit_blunders(model, [cell for cell in cells if regrets[cell] > BLUNDER], urgency)
        chances = {cell: model[cell] * math.exp(-self._beta * regrets[cell]) for cell in cells}
        total = sum(chances.values())
        return {cell: chance / total for cell, chance in chances.items()}

    def _limit_blunders(self, model: Chances, blunders: list[int], urgency: Urgency | None) -> None:
        """Lowers their chances in place, if people's games have raised those too far."""
        if not blunders:
            return
        untaught = urgency.missed(self._people.published) if urgency else len(blunders) / len(model)
        taught = sum(model[cell] for cell in blunders)
        excess = _odds(taught) / _odds(untaught) / MOST_BLUNDER_ODDS
        if excess > 1:
            for cell in blunders:
                model[cell] /= excess


def _odds(chance: float) -> float:
    return chance / (1 - chance)


class StrengthEstimate(NamedTuple):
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
        """The estimate after a game. `result` is theirs, from −1 to 1; `opponent` is a strength."""
        expected = 1 / (1 + math.exp((opponent - self.estimate) / ODDS_SCALE))
        error = (result + 1) / 2 - expected
        step, trend = self.step, self.trend
        if abs(error) > 0.25:
            if trend:
                step *= SETTLING if error * trend < 0 else HASTENING
            step, trend = min(max(step, LEAST_STEP), FIRST_STEP), error
        estimate = min(max(self.estimate + step * error, 0), FULL_STRENGTH)
        return self._replace(estimate=estimate, step=step, trend=trend)
