"""What do people's games add? Each result stands beside a control that needs no games.

The control is four numbers: the chances of taking a win and of blocking, on straight lines and
on diagonals. `--data` is a directory of real games. The opponent is fitted to those, and is not
a person.
"""

from collections import defaultdict
from statistics import mean

import numpy as np

from benchmarks.common import installation, options, report, stored_brain, train
from benchmarks.from_nothing import share_won
from learner import habits
from learner.board import BOARDS
from learner.brain import Brain
from learner.match import play_match
from learner.opponents import blocker
from learner.schedule import MOST_REHEARSALS, REHEARSALS_PER_GAME
from learner.variants import variant_for
from tests.support import exact
from tests.support.fitted import fitted_player, moves_of, real_games

THREE = BOARDS["3x3"]
SPLITS, FOLDS = 3, 10


def habits_from(finals):
    people = habits.blank_habits()
    for position, cell in moves_of(finals):
        habits.observe(people, position, cell)
    return people


def four_numbers(taken_from=None):
    """All 1, unless they are taken from learned habits."""
    people, urgent = habits.blank_habits(), slice(habits.CELL_KIND)
    people[urgent] = 1 if taken_from is None else taken_from[urgent]
    return people


def rehearsed(rules, brain, people, games, rng):
    variant = variant_for(rules)
    appeal = variant.blank_appeal()
    variant.rehearse(brain.safe, appeal, people, games, rng)
    return exact.master(Brain(brain.classic, brain.safe, appeal))


def self_taught(rules, seed):
    with installation() as tinkertoe:
        train(tinkertoe, rules.name, seed)
        return stored_brain(tinkertoe, rules)


def wins_on_held_out_games(brain, finals, rng):
    """Half of the games teach, and the opponent is fitted to the others. Then they swap."""
    wins = defaultdict(list)
    for _ in range(SPLITS):
        shuffled = [finals[index] for index in rng.permutation(len(finals))]
        halves = shuffled[::2], shuffled[1::2]
        for lessons, held_out in (halves, halves[::-1]):
            simulated = play_match(THREE, blocker, blocker, len(lessons), rng)
            teachers = {
                "four_numbers": four_numbers(),
                "blockers_games": habits_from(final for _, final, _ in simulated),
                "real_games": habits_from(lessons),
            }
            earned = REHEARSALS_PER_GAME * len(lessons)
            players = {"minimax": exact.minimax(THREE), "nothing": exact.master(brain)}
            for name, people in teachers.items():
                players[name] = rehearsed(THREE, brain, people, earned, rng)
                players[f"{name}_at_length"] = rehearsed(THREE, brain, people, MOST_REHEARSALS, rng)
            opponent = fitted_player(held_out)
            for name, player in players.items():
                wins[name].append(exact.share_won(THREE, player, opponent))
    return {name: mean(shares) for name, shares in wins.items()}


def chances_of_held_out_moves(finals, rng):
    """For each way to predict, the chance that it gave to every move, by cross-validation."""
    folds, chances = rng.permutation(len(finals)) % FOLDS, defaultdict(list)
    for fold in range(FOLDS):
        learned = habits_from(f for f, its in zip(finals, folds, strict=True) if its != fold)
        models = {
            "four_ones": four_numbers(),
            "four_fitted": four_numbers(learned),
            "habits": learned,
        }
        held_out = (f for f, its in zip(finals, folds, strict=True) if its == fold)
        for position, cell in moves_of(held_out):
            chances["any_move"].append(1 / len(position.legal_moves()))
            for name, people in models.items():
                chances[name].append(habits.move_chances(people, position)[cell])
    return chances


def main():
    asked = options(__doc__, boards=["3x3", "4x4"], seeds=[1, 2, 3, 4, 5], data="")
    for seed in asked.seeds:
        rng = np.random.default_rng(seed)
        for rules in (BOARDS[board] for board in asked.boards):
            brain = self_taught(rules, seed)
            control = rehearsed(rules, brain, four_numbers(), MOST_REHEARSALS, rng)
            won = share_won(rules, control, exact.PEOPLE["blocker"], rng)
            report(board=rules.name, seed=seed, four_numbers_against_blocker=won)
            if asked.data and rules == THREE:
                wins = wins_on_held_out_games(brain, real_games(asked.data, rules), rng)
                report(board=rules.name, seed=seed, **wins)
        for board in ("3x3", "5x5") if asked.data else ():
            finals = real_games(asked.data, BOARDS[board])
            for name, chances in chances_of_held_out_moves(finals, rng).items():
                bits = -np.log2(chances).mean() if min(chances) else float("inf")
                shown = {"moves": len(chances), "mean_chance": mean(chances), "bits_a_move": bits}
                report(board=board, seed=seed, predicted_by=name, **shown)


if __name__ == "__main__":
    main()
