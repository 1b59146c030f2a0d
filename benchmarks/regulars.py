"""Do the models of people and of one person win more games? All the people here are simulated.

The weights come from the installed `train`, and an `import` of 5,000 games with passers-by.
On 3x3 everyone's moves are drawn from a player fitted to the real games in `--data`; without
those, and on other boards, from one who wins, blocks, and otherwise moves at random.
"""

from dataclasses import replace
from functools import partial
from statistics import mean

import numpy as np

from benchmarks.common import (
    games_with,
    import_games,
    installation,
    options,
    report,
    stored_brain,
    train,
)
from learner.game.rules import BOARDS
from learner.people.player_model import PlayerModel
from tests.support import exact
from tests.support.fitted import fitted_player, real_games
from tests.support.regulars import Habitual, against_regulars, get_to_know

PASSERS_BY = 5000
LOYALTY = 0.8
# Larger boards get this many times fewer people.
SLOWER_BOARDS = 10


def trained_brain(rules, crowd, seed, rng):
    with installation() as tinkertoe:
        train(tinkertoe, rules.name, seed)
        games = games_with(
            rules, stored_brain(tinkertoe, rules), exact.sampler(crowd), PASSERS_BY, rng
        )
        import_games(tinkertoe, rules, games, "passer-by", numbered=True)
        return stored_brain(tinkertoe, rules)


def against_habitual(brain, rules, crowd, seeds, loyalty, rng):
    """The chance of winning the next game, after the first ones. Exact, so only for 3x3."""
    with_memory, without, plain = [], [], exact.per_board(exact.master(brain))
    for seed in seeds:
        person = Habitual(crowd, seed, loyalty)
        _, memory = get_to_know(person, brain, rules, rng)
        chances = exact.per_board(person.chances)
        with_memory.append(exact.share_won(rules, exact.master(brain, memory.adjust), chances))
        without.append(exact.share_won(rules, plain, chances))
    gained = 100 * (mean(with_memory) - mean(without))
    return {"memory": mean(with_memory), "memory_off": mean(without), "points_gained": gained}


def main():
    asked = options(__doc__, boards=["3x3", "4x4"], seeds=[1, 2, 3, 4, 5], people=400, data="")
    for board in asked.boards:
        rules, crowd = BOARDS[board], exact.PEOPLE["blocker"]
        if asked.data and board == "3x3":
            crowd = fitted_player(real_games(asked.data, rules))
        for seed in asked.seeds:
            rng = np.random.default_rng(seed)
            brain = trained_brain(rules, crowd, seed, rng)
            people = asked.people if board == "3x3" else asked.people // SLOWER_BOARDS
            seeds = [(seed, number) for number in range(people)]
            show = partial(report, board=board, seed=seed)
            show(against="regulars", **against_regulars(brain, rules, crowd, seeds, rng))
            if board == "3x3":
                habitual = partial(against_habitual, brain, rules, crowd, rng=rng)
                show(against="unchanging", **habitual(seeds, LOYALTY))
                # With no pet moves, people differ far less, so fewer are enough.
                show(against="whimsical", **habitual(seeds[: people // 4], 0))
                strangers = (exact.master(brain, adjust) for adjust in (PlayerModel().adjust, None))
                memory, off = (exact.share_won(rules, player, crowd) for player in strangers)
                plain = exact.share_won(rules, exact.master(replace(brain, response=None)), crowd)
                show(against="strangers", memory=memory, memory_off=off, best_response_off=plain)
            show(losing_lines=brain.variant.verifier().verify(brain.value).found)


if __name__ == "__main__":
    main()
