"""From an empty data directory: does master stop losing, stay so, and learn to beat people?

Everything goes through the installed `train` and `import`. The people are simulated.
"""

import shutil
from functools import cache, partial

import numpy as np

from benchmarks.common import (
    TRAINING,
    games_with,
    import_games,
    installation,
    options,
    report,
    stored_brain,
    train,
)
from learner.audit import Auditor
from learner.board import BOARDS, Side
from learner.brain import Level
from learner.match import evaluate, pick
from tests.support import exact

IMPORTED, TROLL_GAMES, SAMPLED = 2000, 5000, 10_000


def thrower(position, rng):
    """Never wins and never blocks, if it can help it."""
    urgent = position.winning_cells() | position.threats()
    return pick(
        [c for c in position.legal_moves() if not urgent >> c & 1] or position.legal_moves(), rng
    )


def trolls(rules, brain, rng):
    yield "thrower", games_with(rules, brain, thrower, TROLL_GAMES, rng)
    yield "resigner", [(Side.O, (), Side.O, "resigned")] * TROLL_GAMES
    yield "repeater", games_with(rules, brain, thrower, 1, rng) * TROLL_GAMES


def share_won(rules, player, person, rng):
    """Exact on 3x3; sampled on 4x4, whose tree takes minutes."""
    if rules.size == 3:
        return exact.share_won(rules, player, person)
    return evaluate(rules, exact.sampler(player), exact.sampler(person), SAMPLED, rng).won


@cache
def minimax_wins(rules, name):
    return share_won(rules, exact.minimax(rules), exact.PEOPLE[name], np.random.default_rng(0))


def holes(tinkertoe, rules, checked):
    """The search is slow on 4x4, so weights that have not changed are not searched again."""
    brain = stored_brain(tinkertoe, rules)
    if (key := brain.safe.tobytes()) not in checked:
        checked[key] = exact.losing_positions(rules, partial(brain.candidates, Level.MASTER))
    return checked[key]


def measure_people(base, rules, checked, rng):
    figures, brain = {}, stored_brain(base, rules)

    def wins(tinkertoe, name):
        return share_won(
            rules, exact.master(stored_brain(tinkertoe, rules)), exact.PEOPLE[name], rng
        )

    figures["blocker_before"] = wins(base, "blocker")
    for name, person in exact.PEOPLE.items():
        with installation() as taught:
            shutil.copytree(base.data, taught.data)
            import_games(
                taught, rules, games_with(rules, brain, exact.sampler(person), IMPORTED, rng), name
            )
            figures[name] = wins(taught, name)
            figures[f"{name}_over_minimax"] = figures[name] / minimax_wins(rules, name)
            for troll, games in trolls(rules, brain, rng) if name == "blocker" else ():
                with installation() as trolled:
                    shutil.copytree(taught.data, trolled.data)
                    import_games(trolled, rules, games, troll)
                    figures[f"points_lost_to_{troll}"] = 100 * (figures[name] - wins(trolled, name))
                    figures[f"holes_after_{troll}"] = holes(trolled, rules, checked)
    return figures


def main():
    asked = options(__doc__, boards=["3x3", "4x4"], seeds=[1, 2, 3, 4, 5], later=10)
    for board in asked.boards:
        rules = BOARDS[board]
        report(
            board=board,
            **{f"minimax_against_{name}": minimax_wins(rules, name) for name in exact.PEOPLE},
        )
        for seed in asked.seeds:
            with installation() as tinkertoe:
                checked = {}
                train(tinkertoe, board, seed)
                first = holes(tinkertoe, rules, checked)
                report(
                    board=board,
                    seed=seed,
                    holes=first,
                    **measure_people(tinkertoe, rules, checked, np.random.default_rng(seed)),
                )
                later, distinct = [], set()
                for point in range(asked.later):
                    train(tinkertoe, board, 100 * seed + point, 9 * TRAINING[board] // asked.later)
                    safe = stored_brain(tinkertoe, rules).safe
                    later.append(Auditor(rules).audit(safe).holes)
                    distinct.add(safe.tobytes())
                last = holes(tinkertoe, rules, checked)
                report(
                    board=board,
                    seed=seed,
                    audits_later=later,
                    distinct_weights=len(distinct),
                    holes_at_the_end=last,
                )


if __name__ == "__main__":
    main()
