"""Connect Four, trained from nothing by the installed command, beside outside players.

The runs `perfect`, `wandering` and `figures` need the `perfect` extra, and `mcts` needs `peers`.
With `--keep`, trained data stays in that folder, and a later run measures it without training.
"""

import itertools
import math
import resource
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

import learner
from benchmarks import connect4_players as players
from benchmarks.common import options, report, stored_brain, train
from benchmarks.levels import CLASSIC_GAMES, RATED, SUREST, ratings
from learner import Brain, Level, Position, Side, blocker, fixed_player
from learner.levels import Strength
from learner.match import evaluate, play_game, play_match
from learner.variants.connect4 import VARIANT
from tests.support.discord_rules import SHARED_DATA
from tests.support.processes import Installation

RULES = VARIANT.rules
POSITIONS = SHARED_DATA / "connect4-positions.txt"
LADDER = Level.EASY, Level.MEDIUM, Level.HARD, Level.MASTER
TAUGHT_BY, REHEARSALS = 200, 100_000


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


def master(brain, effort=1.0):
    return Timed(partial(brain.choose, Level.MASTER, effort=effort))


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
    for effort in asked.efforts:
        by_set = mistakes_by_set(player := master(brain, effort), asked.positions, rng)
        report(effort=effort, mistakes=mean_of(by_set), ms=player.milliseconds, by_set=by_set)


def control(brain, asked, rng):
    """The same search with zero weights."""
    mistakes(Brain.blank(RULES), asked, rng)


def moving_first(opponent, brain, asked, rng):
    sides = {Side.X: master(brain), Side.O: opponent}
    games = [play_game(Position(RULES), sides, rng) for _ in range(asked.games)]
    report(
        won_moving_first=sum(outcome.winner is Side.X for _, outcome in games),
        of=len(games),
        different_games=len({RULES.canonical(final.moves) for final, _ in games}),
    )


def mcts(brain, asked, rng):
    ours, theirs = master(brain), Timed(players.mcts(int(rng.integers(2**31))))
    games = play_match(RULES, ours, theirs, asked.games, rng)
    results = Counter(outcome.value_for(side) for side, _, outcome in games)
    report(
        won_against_mcts=results[1],
        drawn=results[0],
        lost=results[-1],
        master_ms=ours.milliseconds,
        mcts_ms=theirs.milliseconds,
        mcts_slower_by=theirs.milliseconds / ours.milliseconds,
    )


def ladder(brain, asked, rng):
    easy = evaluate(RULES, brain.player(Level.EASY), players.beginner, 5 * asked.games, rng)
    report(easy_loses_to_the_beginner=easy.lost)
    for lower, higher in itertools.pairwise(LADDER):
        games = asked.games * (1 if VARIANT.searches(higher) else 5)
        score = evaluate(RULES, brain.player(higher), brain.player(lower), games, rng)
        share = min(score.won + score.drawn / 2, SUREST)
        lead = round(400 * math.log10(share / (1 - share)))
        report(level=higher, against=lower, games=games, score=share, lead_in_rating=lead)


def habits(brain, asked, rng):
    """How soon `master` beats the beginner, before and after it has rehearsed their habits."""
    seen = play_match(RULES, players.beginner, brain.player(Level.MEDIUM), TAUGHT_BY, rng)
    taught = replace(brain, appeal=VARIANT.blank_appeal())
    VARIANT.rehearse(taught.safe, taught.appeal, players.habits_seen(seen), REHEARSALS, rng)
    for effort, each in itertools.product(asked.efforts, (brain, taught)):
        games = list(play_match(RULES, master(each, effort), players.beginner, asked.games, rng))
        discs = [len(final.moves) for _, final, _ in games]
        report(
            effort=effort,
            rehearsed=each is taught,
            won=sum(outcome.winner is side for side, _, outcome in games),
            discs_a_game=float(np.mean(discs)),
            give_or_take=float(np.std(discs)) / math.sqrt(len(discs)),
        )


def figures(brain, asked, rng):
    """`Measured`, by the method of `benchmarks.levels`."""
    textbook = learner.train(RULES, CLASSIC_GAMES, against=fixed_player, seed=1)
    brains = replace(brain, classic=textbook.weights), Brain.blank(RULES)

    def reference(position, rng):
        return (players.minimax if rng.random() < 0.5 else blocker)(position, rng)

    for name, opponent in VARIANT.yardsticks.items():
        won = evaluate(RULES, players.minimax, opponent, asked.games, rng).won
        report(against=name, minimax_wins=won)
    for level in RATED:
        rated = (ratings(RULES, each.player(level), asked.games, rng, reference) for each in brains)
        report(level=level, strength=Strength(*rated))


RUNS = {run.__name__: run for run in (mistakes, control, mcts, ladder, habits, figures)} | {
    "perfect": partial(moving_first, players.perfect),
    "wandering": partial(moving_first, players.wandering),
}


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
        runs=["mistakes", "control", "perfect", "mcts", "ladder"],
        seeds=[1, 2, 3],
        training=2_000_000,
        games=200,
        efforts=[0.0, 1.0],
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
