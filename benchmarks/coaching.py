"""How often the coach finds a planted weakness in a simulated person, and how often it invents one.

Each person is judged twice: beside a crowd, and alone in the database.
"""

import numpy as np

from benchmarks.common import options, report
from learner.blind_spots import Opening, assess
from learner.board import BOARDS, Position, Side, rules_named
from learner.chances import Skill
from tests.support.pupils import EVEN, LIKE_PEOPLE, Pupil, blind_spots, games_of, planted

CROWD_GAMES = 300
# Each person meets another sample of a larger crowd's games.
CROWD_POOL = 900


def measure(rules, given, rng):
    def people(pupil):
        return [games_of(pupil, rules, given.games, rng) for _ in range(given.people)]

    def sample(pool):
        start = rng.integers(len(pool) - CROWD_GAMES)
        return pool[start : start + CROWD_GAMES]

    def share(flags):
        return float(np.mean(list(flags)))

    ordinary, pool = people(Pupil(EVEN)), games_of(Pupil(EVEN), rules, CROWD_POOL, rng)
    like_people = games_of(Pupil(LIKE_PEOPLE), rules, CROWD_POOL, rng)
    middle = Position(rules).legal_moves()
    in_the_middle = Pupil(EVEN, Opening(Side.O, middle[len(middle) // 2]))
    report(
        board=rules.name,
        invented=share(bool(blind_spots(games, sample(pool))) for games in ordinary),
        alone=share(bool(blind_spots(games, [])) for games in ordinary),
        where_all_miss_diagonals=share(
            bool(blind_spots(games, sample(like_people))) for games in people(Pupil(LIKE_PEOPLE))
        ),
        with_a_sound_favourite=share(
            Skill.OPENING in blind_spots(games, sample(pool)) for games in people(in_the_middle)
        ),
        invented_improvement=share(any(f.earlier for f in assess(g, [])) for g in ordinary),
    )
    tested = [finding.skill for finding in assess(pool[:200], [])]
    for skill in [*tested, *([Skill.OPENING] if rules.name == "3x3" else [])]:
        weak = people(planted(skill, given.rate))
        chances = (f.own.of for games in weak for f in assess(games, []) if f.skill is skill)
        report(
            board=rules.name,
            planted=skill,
            chances=round(sum(chances) / len(weak)),
            found=share(skill in blind_spots(games, sample(pool)) for games in weak),
            alone=share(skill in blind_spots(games, []) for games in weak),
        )


if __name__ == "__main__":
    given = options(__doc__, boards=list(BOARDS), people=40, games=60, rate=2 / 3, seed=1)
    for board in given.boards:
        measure(rules_named(board), given, np.random.default_rng(given.seed))
