"""Glicko-2, from Mark Glickman's “Example of the Glicko-2 system”. The steps are the paper's."""

import math
from collections.abc import Sequence
from typing import NamedTuple

SCALE = 173.7178
TAU = 0.5
TOLERANCE = 1e-6
START, START_DEVIATION = 1500.0, 350.0


class Rating(NamedTuple):
    value: float = START
    deviation: float = START_DEVIATION
    volatility: float = 0.06

    @property
    def cautious(self) -> float:
        """What the player is almost surely worth. Rankings show this, so luck does not top them."""
        return self.value - 2 * self.deviation


# No run of results leaves these. The paper has no bounds, and lets volatility feed on itself.
LOWEST, HIGHEST = Rating(0, 30, 0.03), Rating(4000, START_DEVIATION, 0.08)


def bounded(rating: Rating) -> Rating:
    return Rating(*map(min, map(max, rating, LOWEST), HIGHEST))


def rate(player: Rating, results: Sequence[tuple[Rating, float]]) -> Rating:
    """The rating after one period's results: each an opponent, and a score of 1, 0.5 or 0."""
    mu, phi = (player.value - START) / SCALE, player.deviation / SCALE
    information = surprise = 0.0
    for opponent, score in results:
        g = 1 / math.sqrt(1 + 3 * (opponent.deviation / SCALE / math.pi) ** 2)
        expected = 1 / (1 + math.exp(-g * (player.value - opponent.value) / SCALE))
        information += g * g * expected * (1 - expected)
        surprise += g * (score - expected)
    volatility = _volatility(phi, player.volatility, 1 / information, surprise / information)
    phi = 1 / math.sqrt(1 / (phi**2 + volatility**2) + information)
    value = START + SCALE * (mu + phi**2 * surprise)
    return bounded(Rating(value, SCALE * phi, volatility))


def _volatility(phi: float, sigma: float, variance: float, delta: float) -> float:
    """Step 5: finds the root of f by the Illinois method."""
    start, spread = math.log(sigma**2), phi**2 + variance

    def f(x: float) -> float:
        e = math.exp(x)
        return e * (delta**2 - spread - e) / (2 * (spread + e) ** 2) - (x - start) / TAU**2

    a, b = start, math.log(delta**2 - spread) if delta**2 > spread else start - TAU
    while delta**2 <= spread and f(b) < 0:
        b -= TAU
    f_a, f_b = f(a), f(b)
    while abs(b - a) > TOLERANCE:
        c = a + (a - b) * f_a / (f_b - f_a)
        f_c = f(c)
        a, f_a = (b, f_b) if f_c * f_b <= 0 else (a, f_a / 2)
        b, f_b = c, f_c
    return math.exp(a / 2)
