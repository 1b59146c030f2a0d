"""What /winrate, /brain and the training commands say, and that it is true."""

import asyncio
import io
import json
import re
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from PIL import Image

from bot.domain.game import Person
from bot.learning.in_play import WeightsInPlay
from bot.learning.lessons import learn_everything
from bot.learning.scoreboard import LONGEST_STAND, Scoreboard, Snapshot
from bot.learning.steps import TrainingSteps
from bot.learning.undoing import roll_back
from bot.reports.brain import brain as brain_report
from bot.reports.training import learning_summary
from bot.reports.voice import LANGUAGES, Voice
from bot.reports.winrate import win_rate, win_rate_json
from bot.runtime.workers import run_here
from bot.storage.weights import Kind, load_weights
from learner.board import BOARDS, Position, Rules
from learner.brain import Brain, Level
from learner.match import evaluate
from learner.measure import MINIMAX_WINS, score_against
from learner.opponents import blocker, random_player
from tests.support.small_game import WIDE, defined
from tests.support.table import X_WINS, sqlite_only

THREE, CONNECT4 = BOARDS["3x3"], BOARDS["connect4"]


@pytest.fixture
def training(database, rng):
    return TrainingSteps(database, run_here, rng)


async def teach(table, games, **options):
    for number in range(games):
        game = await table.play_out(Person(f"{table.now}-{number}", "Someone"), **options)
    await learn_everything(table.database)
    return game


async def report_on(table, rules, game=None, language="en"):
    await (in_play := WeightsInPlay([rules])).refresh(table.database)
    return await brain_report(Voice(language), table.database, in_play, rules, game)


@pytest.mark.parametrize("level", [Level.CLASSIC, Level.MEDIUM, Level.MASTER])
def test_exact_scores_agree_with_real_games(level, rng):
    blank = Brain.blank(THREE)
    brain = Brain(*(rng.normal(0, 0.02, len(part)) for part in vars(blank).values()))
    played = evaluate(THREE, brain.player(level), blocker, 2000, rng)
    assert np.allclose(score_against(THREE, brain, level, blocker), played, atol=0.03)


def test_exact_and_sampled_scores_find_the_known_odds_of_random_play():
    """X wins 737 in 1,260 games, and 160 are drawn."""
    known = np.array([550, 160, 550]) / 1260
    indifferent = replace(Brain.blank(THREE), classic=np.zeros(7))
    assert np.allclose(score_against(THREE, indifferent, Level.CLASSIC, random_player), known)
    unknown = partial(random_player)
    samples = [score_against(THREE, indifferent, Level.CLASSIC, unknown, seed=s) for s in range(4)]
    assert np.allclose(samples, known, atol=0.025)


@sqlite_only
async def test_the_chart_follows_the_weights_in_play(table, training):
    now, jobs = [0.0], []

    async def run(job, *arguments):
        now[0] += 10
        jobs.append(job)
        return job(*arguments)

    async def figures(wait=LONGEST_STAND):
        now[0] += wait
        await table.in_play.refresh(table.database)
        return await win_rate_json(table.database, THREE, await scoreboard.scores(THREE), None)

    def master(figures):
        return figures["now"]["master"]["beginner"]["won"]

    scoreboard = Scoreboard(table.in_play, run, lambda: now[0])
    await training.train_patterns(THREE, 100)
    early = await figures()
    await training.train_patterns(THREE, 20_000)
    trained, measured = await figures(wait=0), len(jobs)
    assert master(trained) == pytest.approx(MINIMAX_WINS["3x3"]["blocker"], abs=0.001)

    await teach(table, 50, level=Level.MASTER)
    await training.rehearse(THREE)
    assert (await figures(wait=1))["now"] == trained["now"]
    taught = await figures()
    assert await figures() == taught and len(jobs) == measured + 1
    assert master(taught) > master(trained) + 0.05
    assert taught["self_play_alone"]["master"] == trained["now"]["master"]
    assert taught["curves"]["master"] == trained["curves"]["master"]
    assert taught["now"]["classic"] != trained["now"]["classic"]
    for language in LANGUAGES:
        voice = Voice(language, markdown=True)
        report = await win_rate(voice, table.database, THREE, await scoreboard.scores(THREE), None)
        assert voice.percent(master(taught)) in report.alt_text and len(report.text) < 2000
        assert (
            voice.percent(master(trained)) in report.text and "minimax" not in report.text.lower()
        )

    await roll_back(table.database, THREE, None)
    back = await figures()
    assert back["self_play_alone"] == early["self_play_alone"]
    assert back["curves"]["master"] == early["curves"]["master"]


async def test_a_slow_board_answers_roughly_says_so_and_holds_up_no_other(monkeypatch):
    monkeypatch.setattr("bot.learning.scoreboard.SLICE", 0.001)
    five, scoreboard = BOARDS["5x5"], Scoreboard(WeightsInPlay(), run_here)
    slow = asyncio.create_task(scoreboard.scores(five, patience=0))
    assert (await scoreboard.scores(THREE)).error == 0 and not slow.done()
    rough = await slow
    assert 0.02 < rough.error < 0.25 and sum(rough.levels[Level.EASY]["random"]) == pytest.approx(1)
    assert (await scoreboard.scores(five, patience=0.3)).error <= rough.error


@sqlite_only
async def test_connect_four_is_charted_against_a_yardstick_that_is_hard_to_beat(table, training):
    for games in (1000, 6000):
        safe = await training.train_patterns(CONNECT4, games)
    curve = (await load_weights(table.database, CONNECT4, Kind.DRAFT)).notes.curves["master"]
    wins = [won["apprentice"] for _, won in curve]
    assert len(wins) == 3 and wins == sorted(wins) and wins[-1] < 0.6 < safe.notes.won["blocker"]
    await table.in_play.refresh(table.database)
    scores = Snapshot(table.in_play, CONNECT4, {}).scores()
    text = (await win_rate(Voice(), table.database, CONNECT4, scores, None)).text
    assert (
        f"wins {100 * wins[2]:.1f}%. After 1,000 practice games it won {100 * wins[1]:.1f}%" in text
    )
    report = await report_on(table, CONNECT4)
    assert re.search(r"perfect player: the best is column \d", report.alt_text)
    assert "7,000 of self-play" in await learning_summary(table.database)


async def test_brain_shows_what_that_one_game_changed(table):
    five = BOARDS["5x5"]
    mine = await teach(table, 1, rules=five, level=Level.MEDIUM)
    after = (await load_weights(table.database, five, Kind.CLASSIC)).vector
    await teach(table, 1, rules=five)
    text = (await report_on(table, five, mine)).text
    changes = [float(change) for change in re.findall(r"\(([-+][\d.]+)\)", text)]
    assert np.allclose(changes, after - 0.5, atol=0.006)
    assert f"I studied {(len(mine.moves) + 1) // 2} moves" in text and "Nothing yet" not in text
    assert "last game" not in (await report_on(table, five)).text


@sqlite_only
async def test_brain_counts_how_each_kind_of_opening_went(table):
    for rules, x_wins, place in (
        (THREE, X_WINS, "in a corner"),
        (CONNECT4, (35, 36, 28, 29, 21, 22, 14), "on an edge"),
    ):
        for number in range(5):
            await table.duel(x_wins, o=Person(f"{rules.name}-{number}", "Someone"), rules=rules)
        await learn_everything(table.database)
        assert f"{place}, people lost 100% of 5 games" in (await report_on(table, rules)).text


@sqlite_only
async def test_heat_maps_wait_for_enough_games_and_their_words_name_the_best(table, training):
    assert "no practice yet" in (await report_on(table, THREE)).alt_text
    await training.train_patterns(THREE, 20_000)
    await teach(table, 6, level=Level.MASTER)
    await training.rehearse(THREE)
    few = await report_on(table, THREE)
    assert "too few games" in few.alt_text and "%" not in few.alt_text
    await teach(table, 30, level=Level.MASTER)
    await training.rehearse(THREE)
    await table.in_play.refresh(table.database)
    appeal = np.round(table.in_play.brain(THREE).appeal_of(Position(THREE), list(range(9))), 2)
    best = Voice().cells(THREE, np.flatnonzero(appeal == appeal.max()).tolist())
    enough = await report_on(table, THREE)
    assert f"people: the best is {best} ({appeal.max():.0%})" in enough.alt_text
    assert enough.draw() != few.draw()


@sqlite_only
async def test_brain_suits_a_board_of_any_shape_in_every_language(table):
    with defined(WIDE):
        for rules in (WIDE.rules, CONNECT4, Rules(9, 5), Rules(3, 3, columns=8)):
            for language in LANGUAGES:
                report = await report_on(table, rules, language=language)
                assert len(report.alt_text) <= 1024 and len(report.text) <= 2000
            assert Image.open(io.BytesIO(report.draw())).height < 1000


def test_a_board_of_ones_own_is_trained_listed_and_reset(tinkertoe):
    board = "--board", "4x4-3"
    assert (
        "only classic"
        in tinkertoe("train", *board, "--games", 9, "--level", "easy", status=2).stderr
    )
    tinkertoe("train", *board, "--games", 30)
    assert "nothing was reset" in tinkertoe("reset", *board, stdin="no\n", status=2).stderr
    assert "4x4-3 classic: trained for 30 games" in tinkertoe("weights").stdout
    tinkertoe("reset", *board, stdin="yes\n")
    assert tinkertoe("brain", *board).stdout.count("+0.50") == 7


def test_the_figures_come_as_json_and_then_no_picture_is_drawn(tinkertoe):
    now = json.loads(tinkertoe("winrate", "--json").stdout)["now"]
    assert set(now) == set(Level) and set(now["master"]) == {"random", "beginner"}
    assert sum(now["easy"]["random"][key] for key in ("won", "drawn", "lost")) == pytest.approx(1)
    assert not list(tinkertoe.directory.glob("*.png"))
