"""What /winrate says, and that it is true."""

import asyncio
import io
import json
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageColor

from bot.features.charts.json_format import win_rate_json
from bot.features.charts.picture import Caption, PeoplePanel, PracticePanel, draw_win_rate
from bot.features.charts.scoreboard import FIXED_LEVELS, PracticeRecord, Scoreboard
from bot.features.charts.store import ResultCount, totals
from bot.features.charts.text import MOST_COLUMNS, in_columns, win_rate
from bot.locales.translator import LANGUAGES, Translator
from bot.pictures.canvas import GREEN, ORANGE, PANEL
from bot.runtime.clock import MINUTE
from bot.runtime.workers import WorkerError, run_here
from bot.training.in_play import WeightsInPlay
from bot.training.steps import roll_back
from learner.brain import Brain, Level
from learner.game.match import blocker, evaluate, random_player
from learner.game.rules import BOARDS
from learner.measure import score_against
from tests.support.people import User
from tests.support.results import LOSSES, WINS, record, teach
from tests.support.table import ANN, sqlite_only

THREE, CONNECT4 = BOARDS["3x3"], BOARDS["connect4"]
RISING = PracticeRecord(Level.MASTER, 200, "blocker", [(0, 0.24), (200, 0.47)], 0.47, 0)


async def report_of(table, practice=RISING, only=None, rules=THREE, language="en"):
    return await win_rate(Translator(language), table.database, rules, practice, only)


def shows(report, colour):
    picture = Image.open(io.BytesIO(report.draw()))
    return ImageColor.getrgb(colour) in {each for _, each in picture.getcolors(2**20)}


@pytest.mark.parametrize("level", [Level.CLASSIC, Level.MEDIUM, Level.MASTER])
def test_exact_scores_agree_with_real_games(level, rng):
    blank = Brain.blank(THREE)
    brain = Brain(
        *(rng.normal(0, 0.02, len(part)) for part in (blank.classic, blank.safe, blank.appeal))
    )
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
async def test_the_chart_follows_the_weights_in_play_and_agrees_with_the_json(table, training):
    jobs = []

    async def run(job, *arguments):
        jobs.append(job)
        return job(*arguments)

    async def chart(level=None):
        await table.in_play.refresh(table.database)
        return await scoreboard.record(table.database, THREE, level)

    scoreboard = Scoreboard(table.in_play, run)
    await training.train_patterns(THREE, 100)
    await training.train_classic(THREE, 100)
    early = await chart()
    await training.train_patterns(THREE, 20_000)
    trained, classic = await chart(), await chart(Level.CLASSIC)
    assert trained.won == pytest.approx(0.47, abs=0.001) and not jobs
    assert not shows(await report_of(table, trained), GREEN)

    await teach(table, 50, level=Level.MASTER)
    await training.rehearse(THREE)
    taught = await chart()
    assert await chart() == taught and len(jobs) == 1
    assert taught.won > trained.won + 0.05 and taught.curve == trained.curve
    report = await report_of(table, taught)
    assert report.text == f"3x3: I win {taught.won:.0%} of test games, up from 24%"
    assert shows(report, GREEN) and (await chart(Level.CLASSIC)).won != classic.won

    figures = await win_rate_json(table.database, table.in_play, THREE, None, 1)
    assert figures["self_play_alone"]["master"]["beginner"]["won"] == pytest.approx(trained.won)
    assert figures["games"] == {"self_play": 20_100, "people": 50}
    assert sum(figures["people"]["master"].values()) == 50
    for level in FIXED_LEVELS:
        assert figures["now"][level]["beginner"]["won"] == (await chart(level)).won
    easy = await report_of(table, await chart(Level.EASY), Level.EASY)
    assert easy.text.startswith("3x3, easy: I win") and "up from" not in easy.text

    await roll_back(table.database, THREE, None)
    back = await chart()
    assert back.curve == early.curve and back.won != taught.won


@sqlite_only
async def test_a_slow_board_is_measured_once_for_all_and_says_that_it_is_rough(table):
    failures, jobs, five = [WorkerError("it died")], [], BOARDS["5x5"]

    async def run(job, *arguments):
        if failures:
            raise failures.pop()
        jobs.append(job)
        await asyncio.sleep(0.05)
        return await run_here(job, *arguments)

    ask = partial(Scoreboard(WeightsInPlay([five]), run, 0).record, table.database, five, None)
    with pytest.raises(WorkerError):
        await ask()
    rough, same = await asyncio.gather(ask(), ask())
    assert rough == same and len(jobs) == 1 and 0.02 < rough.error < 0.25
    text = (await report_of(table, rough, rules=five)).text
    assert "not practised" in text and f"Give or take {100 * rough.error:.0f} points" in text


@sqlite_only
async def test_connect_four_is_charted_against_a_yardstick_that_is_hard_to_beat(table, training):
    for games in (1000, 6000):
        safe = await training.train_patterns(CONNECT4, games)
    await table.in_play.refresh(table.database)
    practice = await Scoreboard(table.in_play, None).record(table.database, CONNECT4, None)
    wins = [won for _, won in practice.curve]
    assert len(wins) == 3 and wins == sorted(wins) and wins[-1] < 0.6 < safe.metadata.won["blocker"]
    said = f"I win {wins[2]:.0%} of test games, up from {wins[0]:.0%} (wins against a trained rival"
    assert said in (await report_of(table, practice, rules=CONNECT4)).alt_text


@sqlite_only
async def test_people_get_a_panel_once_they_play_and_a_trend_once_there_is_one(table):
    def panel(report):
        return report.draw.args[1]

    assert not shows(await report_of(table), PANEL)
    await record(table, ANN, WINS[:10])
    few = await report_of(table)
    assert shows(few, ORANGE) and "0 won, 0 drawn, 10 lost" in few.alt_text
    assert not panel(few).columns
    await record(table, ANN, LOSSES[:10], level=Level.HARD)
    await record(table, ANN, LOSSES[:10], level=Level.EVEN)
    more = panel(await report_of(table))
    assert more.total == (20, 0, 10) and more.columns == [(0, 0, 5)] * 2 + [(5, 0, 0)] * 2
    even = await report_of(table, only=Level.EVEN)
    assert panel(even).total == (10, 0, 0) and even.text.startswith("3x3, master: ")
    for language in LANGUAGES:
        assert shows(await report_of(table, language=language), PANEL)


@sqlite_only
@pytest.mark.parametrize(
    "curve", [[], [(0, 0)], [(0, 1), (1, 0)], [(500, 0.3), (501, 0.3)], [(0, 0), (10**10, 1)]]
)
async def test_any_curve_can_be_drawn_and_no_rise_is_claimed_without_one(table, curve):
    for won in (0, 1):
        report = await report_of(table, RISING._replace(curve=curve, won=won))
        assert ("up from" in report.text) == bool(curve and curve[0][1] < won)
        assert report.draw().startswith(b"\x89PNG")


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 40), st.integers(1, 30), st.integers(0, 9)), min_size=1))
def test_columns_keep_every_game_in_its_order(rows):
    counts = [ResultCount("hard", at * MINUTE, won, 0, lost) for at, won, lost in sorted(rows)]
    if columns := in_columns(counts):
        assert [count for column in columns for count in column] == counts
        assert len(columns) <= MOST_COLUMNS and all(sum(totals(column)) for column in columns)


@settings(max_examples=20, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(*[st.sampled_from([0, 1, 7, 30, 200, 10**6])] * 3).filter(any), min_size=1)
)
def test_slivers_of_any_width_can_be_drawn(results):
    caption, total = Caption("", "", ""), results[0]
    practice = PracticePanel(caption, total[0] / sum(total), [], "")
    people = PeoplePanel(caption, total, "wdl", results[1:13], ("first", "last"), "")
    assert draw_win_rate(practice, people).startswith(b"\x89PNG")


async def test_the_message_is_short_and_follows_the_board_last_played(bot, standin):
    ann = User(standin)
    await ann.resign(await ann.command("play", board="vanishing", first="me"))
    chart = await ann.command("winrate")
    assert chart.text.startswith("### Vanishing 3x3: I win") and len(chart.words) <= 40
    assert "1 won, 0 drawn, 0 lost" in chart.pictures[0].alt_text


def test_the_figures_come_as_json_and_then_no_picture_is_drawn(tinkertoe):
    figures = json.loads(tinkertoe("winrate", "--json").stdout)
    released = "board error search_left_out now self_play_alone games curves people"
    now = figures["now"]
    assert list(figures) == released.split() and set(figures["people"]) == set(Level)
    assert set(now) == set(FIXED_LEVELS) and set(now["master"]) == {"random", "beginner"}
    assert sum(now["easy"]["random"][key] for key in ("won", "drawn", "lost")) == pytest.approx(1)
    assert figures["curves"]["master"][0]["won"]["beginner"] == now["master"]["beginner"]["won"]
    assert not list(tinkertoe.directory.glob("*.png"))
