"""Connect Four, trained from nothing by the installed command: how often does it err?

A line of `--positions` has a set's name, the columns played from 0, and what each column leads to:
`W`, `D`, `L`, or `.` if it is full.

`ladder` and `figures` give the levels' ratings; `figures` needs the `perfect` extra.
With `--keep`, trained data stays in that folder, and a later run measures it without training.
"""

import itertools
import math
import resource
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

import learner
from benchmarks import connect4_players as players
from benchmarks.common import options, report, stored_brain, train
from benchmarks.levels import CLASSIC_GAMES, RATED, SUREST, ratings
from learner import Brain, Level, Position, blocker, fixed_player
from learner.agents.ratings import Rated
from learner.game.match import evaluate
from learner.variants.connect4 import VARIANT
from tests.support.discord_rules import SHARED_DATA
from tests.support.processes import Installation

RULES = VARIANT.rules
POSITIONS = SHARED_DATA / "connect4-positions.txt"
LADDER = Level.EASY, Level.MEDIUM, Level.HARD, Level.MASTER


class Timed:
    """A player, and the mean CPU time of its moves."""

    def __init__(self, player):
        self._player, self._seconds = player, []

    def __call__(self, position, rng):
        started = time.process_time()
        cell = self._player(position, rng)
        self._seconds.append(time.process_time() - started)
        return cell

    @property
    def milliseconds(self):
        return 1000 * float(np.mean(self._seconds))


def master(brain, budget=1.0):
    return Timed(brain.player(Level.MASTER, budget=budget))


def mistakes_by_set(player, file, rng):
    """The percentage of moves that give away a win or a draw."""
    wrong = defaultdict(list)
    for line in Path(file).read_text().splitlines():
        name, columns, results = line.split()
        cell = player(Position.from_numbers(RULES, map(int, columns)), rng)
        wrong[name].append(results[RULES.number_of(cell)] != max(results, key=".LDW".index))
    return {name: round(100 * float(np.mean(wrong[name])), 1) for name in sorted(wrong)}


def mean_of(by_set):
    return float(np.mean(list(by_set.values())))


def mistakes(brain, asked, rng):
    for budget in asked.budgets:
        by_set = mistakes_by_set(player := master(brain, budget), asked.positions, rng)
        report(budget=budget, mistakes=mean_of(by_set), ms=player.milliseconds, by_set=by_set)


def control(brain, asked, rng):
    """The same search with zero weights."""
    mistakes(Brain.blank(RULES), asked, rng)


def ladder(brain, asked, rng):
    easy = evaluate(RULES, brain.player(Level.EASY), players.beginner, 5 * asked.games, rng)
    report(easy_loses_to_the_beginner=easy.lost)
    for lower, higher in itertools.pairwise(LADDER):
        games = asked.games * (1 if higher is Level.MASTER else 5)
        score = evaluate(RULES, brain.player(higher), brain.player(lower), games, rng)
        share = min(score.won + score.drawn / 2, SUREST)
        lead = round(400 * math.log10(share / (1 - share)))
        report(level=higher, against=lower, games=games, score=share, lead_in_rating=lead)


def figures(brain, asked, rng):
    """The ratings, by the method of `benchmarks.levels`."""
    textbook = learner.train(RULES, CLASSIC_GAMES, against=fixed_player, seed=1)
    brains = replace(brain, classic=textbook.weights), Brain.blank(RULES)

    def reference(position, rng):
        return (players.minimax if rng.random() < 0.5 else blocker)(position, rng)

    for level in RATED:
        rated = (ratings(RULES, each.player(level), asked.games, rng, reference) for each in brains)
        report(level=level, strength=Rated(*itertools.chain(*rated)))


RUNS = {run.__name__: run for run in (mistakes, control, ladder, figures)}


def trained(directory, seed, games):
    tinkertoe = Installation(directory)
    if not tinkertoe.database.exists():
        before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
        train(tinkertoe, VARIANT.name, seed, games)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        report(games=games, cpu_seconds=seconds, wall_seconds=time.monotonic() - started)
    return stored_brain(tinkertoe, RULES)


def main():
    asked = options(
        __doc__,
        runs=["mistakes", "control"],
        seeds=[1],
        training=2_000_000,
        games=200,
        budgets=[0.0, 1.0],
        positions=str(POSITIONS),
        keep="",
    )
    with tempfile.TemporaryDirectory() as scratch:
        for seed in asked.seeds:
            report(seed=seed)
            brain = trained(Path(asked.keep or scratch, f"seed-{seed}"), seed, asked.training)
            master(brain)(Position(RULES), np.random.default_rng())  # compiles, untimed
            for run in asked.runs:
                report(run=run)
                RUNS[run](brain, asked, np.random.default_rng(seed))


if __name__ == "__main__":
    main()
