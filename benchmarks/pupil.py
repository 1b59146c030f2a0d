"""How the pupil improves with the games that it sees, as means over seeds.

`curve` teaches every board with simulated people's games, beside the same with learning off.
`spoiling` makes half of the games random, thrown, or one line. `real` uses real people's games.
`levels` plays it against the levels in a `--trained` data directory, after 1,000 games.
"""

import asyncio
import time
from collections import defaultdict
from itertools import islice
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.common import options, report
from bot.db.schema import open_database
from bot.runtime.config import Settings
from bot.training.in_play import WeightsInPlay
from learner.agents.evaluation import is_exact, score_against
from learner.agents.levels import Level
from learner.game.match import blocker, evaluate, pick, play_game, random_player
from learner.game.rules import BOARDS, Position, Side, cells_of
from learner.pupil import learning
from learner.pupil.learning import Pupil
from tests.support.fitted import real_games

MARKS = 0, 10, 20, 30, 100, 300
TEST_GAMES = 400


def person(slips, thought):
    """Overlooks a win or a block at the rate `slips`.

    Otherwise it adds to open lines or spoils the opponent's, or without `thought` plays anywhere.
    """

    def move(position, rng):
        urgent = position.winning_cells() or position.threats()
        if urgent and rng.random() > slips:
            return pick(cells_of(urgent), rng)
        cells = cells_of(position.free & ~urgent) or position.legal_moves()

        def pull(cell):
            lines = position.rules.lines_through[cell]
            mine = (line & position.mine for line in lines if not line & position.theirs)
            theirs = (line & position.theirs for line in lines if not line & position.mine)
            building, spoiling = (sum(3 ** m.bit_count() for m in each) for each in (mine, theirs))
            return (building + 0.7 * spoiling) * (1 + rng.random())

        return max(cells, key=pull) if rng.random() < thought else pick(cells, rng)

    return move


PEOPLE = person(0.3, 0.4), person(0.2, 0.7), person(0.1, 0.9)


def thrower(position, rng):
    """Never wins or blocks, and hands over a win where it can."""
    afters = [position.play(cell) for cell in position.legal_moves()]
    quiet = [after for after in afters if not after.outcome]
    gifts = [after for after in quiet if after.winning_cells()]
    return pick([after.moves[-1] for after in gifts or quiet or afters], rng)


def game(rules, rng, x=None, o=None):
    players = {Side.X: x or PEOPLE[rng.integers(3)], Side.O: o or PEOPLE[rng.integers(3)]}
    return play_game(Position(rules), players, rng)[0].moves


def games(rules, seed, spoiler=None):
    """Without end. Every second one is the spoiler's."""
    rng = np.random.default_rng(seed)
    line = game(rules, rng)
    spoilt = {
        None: lambda: game(rules, rng),
        "random": lambda: game(rules, rng, random_player, random_player),
        "thrown": lambda: game(rules, rng, **{rng.choice(["x", "o"]): thrower}),
        "one_line": lambda: line,
    }[spoiler]
    while True:
        yield spoilt()
        yield game(rules, rng)


def stages(rules, lessons, marks):
    pupil, lessons = Pupil.blank(rules), iter(lessons)
    for mark in marks:
        for moves in islice(lessons, mark - pupil.games):
            pupil = pupil.after(moves)
        yield pupil


def score(pupil, opponent, seed):
    if is_exact(pupil.rules) and opponent is blocker:
        return score_against(pupil.rules, pupil, blocker)
    return evaluate(pupil.rules, pupil, opponent, TEST_GAMES, np.random.default_rng(seed))


def follow(rules, runs, marks, rivals=None, **labels):
    """`runs` are the games of each seed."""
    found, began = defaultdict(list), time.process_time()
    for seed, lessons in enumerate(runs):
        for pupil in stages(rules, lessons, marks):
            won, _, lost = score(pupil, blocker, seed)
            figures = {"won": won, "lost": lost, **pupil.skills()}
            for name, rival in (rivals or {}).items():
                won, drawn, _ = score(pupil, rival, seed)
                figures[f"score_against_{name}"] = won + drawn / 2
            found[pupil.games].append(figures)
    for seen, rows in found.items():
        means = {name: float(np.mean([row[name] for row in rows])) for name in rows[0]}
        worst = max(row["lost"] for row in rows)
        report(board=rules.name, **labels, games=seen, **means, most_lost_by_a_seed=worst)
    report(cpu_seconds=round(time.process_time() - began))


def curve(asked, seeds):
    for rules in map(BOARDS.get, asked.boards):
        follow(rules, (games(rules, seed) for seed in seeds), MARKS)
        with patch.object(learning, "RATE", 0):
            follow(rules, (games(rules, seed) for seed in seeds), [100], learning="off")


def spoiling(asked, seeds):
    for rules in map(BOARDS.get, asked.boards):
        for spoiler in None, "random", "thrown", "one_line":
            follow(rules, (games(rules, seed, spoiler) for seed in seeds), [300], half=spoiler)


def real(asked, seeds):
    """Each seed has them in another order."""
    for rules in BOARDS["3x3"], BOARDS["5x5"]:
        played = [final.moves for final in real_games(asked.data, rules)]
        orders = (np.random.default_rng(seed).permutation(len(played)) for seed in seeds)
        marks = sorted({0, 10, min(20, len(played)), len(played)})
        follow(rules, ([played[i] for i in order] for order in orders), marks, people="real")


def levels(asked, seeds):
    async def load():
        async with open_database(Settings(Path(asked.trained))) as database:
            await in_play.refresh(database)

    in_play = WeightsInPlay(map(BOARDS.get, asked.boards))
    asyncio.run(load())
    for rules in in_play.boards:
        assert not in_play.still_learning(rules, Level.HARD), f"train {rules.name} first"
        rivals = {
            level: in_play.player(rules, Level(level)) for level in ("easy", "medium", "hard")
        }
        follow(rules, (games(rules, seed) for seed in seeds), [0, 100, 300, 1000], rivals)


def main():
    runs = {run.__name__: run for run in (curve, spoiling, real, levels)}
    asked = options(
        __doc__,
        runs=list(runs),
        boards=list(BOARDS),
        seeds=5,
        data="../shared/data",
        trained="data",
    )
    for name in asked.runs:
        report(run=name)
        runs[name](asked, range(asked.seeds))


if __name__ == "__main__":
    main()
