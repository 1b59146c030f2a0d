"""How the pupil improves with the games that it sees, as means over seeds, with their range.

`rivals` has the bot's matches of Connect Four, with the levels of a `--trained` data directory.
`controls` has them with learning off, with practice off, and with practice from the empty board.
`spoiling` makes half of the games random, thrown, or one line.
`boards` plays the blocker on every board, from the empty board. `real` uses real people's games.
`losses` has `hard` beat it, and tries each line again, beside a pupil with no weights for boards.
`tricks` plays it on 3x3 in fixed ways. `cost` gives its size, and the CPU that learning takes.
"""

import asyncio
import time
from collections import defaultdict
from contextlib import nullcontext
from functools import cache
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
from learner.game.match import Score, blocker, evaluate, pick, play_game, random_player
from learner.game.rules import BOARDS, Position, Side, cells_of
from learner.pupil import learning, practice
from learner.pupil.encoding import encode
from learner.pupil.learning import Pupil
from learner.pupil.lessons import lesson_of
from learner.pupil.matches import lines_that_beat, match
from tests.support import exact
from tests.support.fitted import real_games
from tests.support.pupils import corner_trick, leaves_at, mirrored, points, wins_again

THREE, CONNECT4 = BOARDS["3x3"], BOARDS["connect4"]
# A seed's figure is from so many matches, or so many games from the empty board.
MATCHES, TEST_GAMES = 4, 400
LOSSES = 40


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


def taught(pupil, lessons, count):
    for moves in islice(lessons, count):
        pupil = pupil.after(moves)
    return pupil


def follow(rules, runs, marks, measure, **labels):
    """Reports each figure of `measure` after each number of games. `runs` are each seed's games."""
    found = defaultdict(list)
    for seed, lessons in enumerate(map(iter, runs)):
        pupil = Pupil.blank(rules)
        for mark in marks:
            pupil = taught(pupil, lessons, mark - pupil.games)
            found[mark].append(measure(pupil.compiled(), seed))
    for mark, rows in found.items():
        report(board=rules.name, **labels, games=mark, **summary(rows))


def summary(rows):
    """Each figure's mean over the seeds, and its range."""
    figures = {name: [row[name] for row in rows] for name in rows[0]}
    return {
        name: f"{np.mean(each):.3f} ({min(each):.3f} to {max(each):.3f})"
        for name, each in figures.items()
    }


@cache
def level(trained, rules, name):
    async def load():
        async with open_database(Settings(Path(trained))) as database:
            await in_play.refresh(database)

    in_play = WeightsInPlay([rules])
    asyncio.run(load())
    assert not in_play.still_learning(rules, Level.HARD), f"train {rules.name} first"
    return in_play.player(rules, Level(name))


def in_matches(trained):
    """The measure that the bot shows, from more games."""

    def measure(pupil, seed):
        rivals = {name: level(trained, pupil.rules, name) for name in ("medium", "hard")}
        figures = {}
        for name, rival in ({"blocker": blocker} | rivals).items():
            scores = [match(pupil, rival, seed * MATCHES + n) for n in range(MATCHES)]
            score = Score(*np.mean(scores, axis=0))
            figures |= {f"{name}_won": score.won, f"{name}_points": points(score)}
        return figures

    return measure


def from_the_empty_board(pupil, seed):
    if is_exact(pupil.rules):
        won, _, lost = score_against(pupil.rules, pupil, blocker)
        return {"won": won, "lost": lost, "lines_that_beat_it": lines_that_beat(pupil)}
    won, _, lost = evaluate(pupil.rules, pupil, blocker, TEST_GAMES, np.random.default_rng(seed))
    return {"won": won, "lost": lost}


def rivals(asked, seeds):
    runs = (games(CONNECT4, seed) for seed in seeds)
    follow(CONNECT4, runs, [0, 5, 30, 100, 300, 1000], in_matches(asked.trained))


def controls(asked, seeds):
    changes = {
        "learning off": patch.multiple(learning, RATE=0.0, MOST_PRACTICE=0),
        "practice off": patch.object(learning, "MOST_PRACTICE", 0),
        "practice from the empty board": patch.object(practice, "starting_ply", lambda *_: 0),
    }
    for name, change in changes.items():
        runs = (games(CONNECT4, seed) for seed in seeds)
        marks = [1000] if name == "learning off" else [5, 30, 100, 300, 1000]
        with change:
            follow(CONNECT4, runs, marks, in_matches(asked.trained), control=name)


def spoiling(asked, seeds):
    for rules, measure in (CONNECT4, in_matches(asked.trained)), (THREE, from_the_empty_board):
        for spoiler in None, "random", "thrown", "one_line":
            runs = (games(rules, seed, spoiler) for seed in seeds)
            follow(rules, runs, [100, 300], measure, half=spoiler)


def boards(asked, seeds):
    for rules in map(BOARDS.get, asked.boards):
        runs = (games(rules, seed) for seed in seeds)
        follow(rules, runs, [0, 10, 20, 30, 100, 300], from_the_empty_board)


def real(asked, seeds):
    """Each seed has them in another order."""
    for rules in THREE, BOARDS["5x5"]:
        played = [final.moves for final in real_games(asked.data, rules)]
        orders = (np.random.default_rng(seed).permutation(len(played)) for seed in seeds)
        runs = ([played[i] for i in order] for order in orders)
        marks = sorted({0, 10, min(20, len(played)), len(played)})
        follow(rules, runs, marks, from_the_empty_board, people="real")


def losses(asked, seeds):
    """Its figures are shares of all the seeds' losses."""
    no_board_weights = patch.object(Pupil, "_after_losses", lambda pupil, loss: pupil)
    for rules in map(BOARDS.get, asked.boards):
        hard = level(asked.trained, rules, "hard")
        for age in (0, 100) if rules is CONNECT4 else (0,):
            for control, change in ("none", nullcontext()), ("no board weights", no_board_weights):
                with change:
                    rows = [row for seed in seeds for row in each_loss(rules, hard, age, seed)]
                shares = {name: float(np.mean([row[name] for row in rows])) for name in rows[0]}
                report(board=rules.name, age=age, control=control, losses=len(rows), **shares)


def each_loss(rules, rival, age, seed):
    """It plays 60 games against the rival, and then sees 30 more of people's."""
    rng, lessons = np.random.default_rng(seed), games(rules, seed)
    pupil, lost = taught(Pupil.blank(rules), lessons, age), []
    for side in [Side.X, Side.O] * 30:
        final, outcome = play_game(
            Position(rules), {side: pupil.compiled(), side.other: rival}, rng
        )
        pupil = pupil.after(final.moves, side)
        if outcome.winner is side.other:
            lost.append((final, pupil.compiled()))
    later = taught(pupil, lessons, 30).compiled()
    for final, then in lost:
        yield {
            "has_a_lesson": lesson_of(then, final, final.turn) is not None,
            "leaves_before_its_last_two_moves": leaves_at(then, final) < len(final.moves) - 4,
            "wins_again": wins_again(then, final) or wins_again(then, mirrored(final)),
            "wins_at_the_end": wins_again(later, final),
        }


def tricks(asked, seeds):
    """It sees only its games with one player, who starts every second game, or every one."""
    ways = {
        "corners": corner_trick,
        "blocker": blocker,
        "simulated person": PEOPLE[-1],
        "perfect": exact.sampler(exact.minimax(THREE)),
    }
    for name, way in ways.items():
        for sides in "ox", "oo":
            rows = [against_one_way(way, sides, seed) for seed in seeds]
            report(way=name, its_sides=sides, **summary(rows))


def against_one_way(way, sides, seed):
    pupil, rng, lost = Pupil.blank(THREE), np.random.default_rng(seed), []
    for number in range(100):
        side = Side(sides[number % 2])
        final, outcome = play_game(Position(THREE), {side: pupil, side.other: way}, rng)
        pupil = pupil.after(final.moves, side)
        lost.append(outcome.winner is side.other)
    return {
        "lost_of_games_1_to_20": sum(lost[:20]),
        "lost_of_games_21_to_40": sum(lost[20:40]),
        "lines_that_beat_it_after_100": lines_that_beat(pupil),
    }


def cost(asked, seeds):
    """Every game is against `hard`, so that it has as many lost lines to keep closed as it can."""
    Pupil.blank(THREE).after((0, 3, 1, 4, 2), Side.O)  # loads the kernels
    for rules in map(BOARDS.get, asked.boards):
        hard, rng = level(asked.trained, rules, "hard"), np.random.default_rng(0)
        pupil, seconds = Pupil.blank(rules), []
        for number in range(300):
            side = Side.O if number % 2 else Side.X
            final, _ = play_game(Position(rules), {side: pupil, side.other: hard}, rng)
            began = time.process_time()
            pupil = pupil.after(final.moves, side)
            seconds.append(time.process_time() - began)
        report(
            board=rules.name,
            weights=len(pupil.weights),
            board_weights=len(pupil.board_weights),
            kilobytes=len(encode(pupil)) / 1000,
            ms_a_game_for_the_first_100=1000 * float(np.mean(seconds[:100])),
            ms_a_game_for_all_300=1000 * float(np.mean(seconds)),
            ms_for_the_slowest=1000 * max(seconds),
        )


def main():
    every_run = rivals, controls, spoiling, boards, real, losses, tricks, cost
    runs = {run.__name__: run for run in every_run}
    asked = options(
        __doc__,
        runs=list(runs),
        boards=list(BOARDS),
        seeds=5,
        data="../shared/data",
        trained="data",
    )
    for name in asked.runs:
        began = time.process_time()
        runs[name](asked, range(asked.seeds))
        report(run=name, cpu_seconds=round(time.process_time() - began))


if __name__ == "__main__":
    main()
