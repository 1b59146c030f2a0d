"""How often the coach finds a planted weakness in a simulated person, and how often it invents one.

Each person is judged twice: beside a crowd, and alone in the database.
"""

import numpy as np

from benchmarks.common import options, report
from learner.analysis.tactics import Skill
from learner.game.rules import BOARDS, rules_named
from tests.support.careless import EVEN, Careless, blind_spots, games_of, planted

CROWD_GAMES = 300
# Each person meets another sample of a larger crowd's games.
CROWD_POOL = 900


def measure(rules, given, rng):
    pool = games_of(Careless(EVEN), rules, CROWD_POOL, rng)

    def shares(player, people, is_told):
        told = []
        for _ in range(people):
            games, start = games_of(player, rules, given.games, rng), rng.integers(CROWD_POOL)
            crowd = (pool + pool)[start : start + CROWD_GAMES]
            told.append([is_told(blind_spots(games, others)) for others in (crowd, [])])
        return dict(zip(("beside_a_crowd", "alone"), np.mean(told, axis=0).tolist(), strict=True))

    report(board=rules.name, planted=None, **shares(Careless(EVEN), given.ordinary, bool))
    for skill in map(Skill, given.skills):
        found = shares(planted(skill, given.rate), given.weak, lambda told, s=skill: s in told)
        report(board=rules.name, planted=skill, **found)


if __name__ == "__main__":
    given = options(
        __doc__, boards=list(BOARDS), skills=["fork", "diagonal"], ordinary=100, weak=40, games=60,
        rate=2 / 3, seed=1,
    )  # fmt: skip
    for board in given.boards:
        measure(rules_named(board), given, np.random.default_rng(given.seed))
