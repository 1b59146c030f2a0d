"""What /winrate says, and that it is true."""

import asyncio
import json
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from bot.features.charts.scoreboard import LONGEST_STAND, Scoreboard, Snapshot
from bot.features.charts.text import win_rate, win_rate_json
from bot.locales.translator import LANGUAGES, Translator
from bot.runtime.workers import run_here
from bot.training.in_play import WeightsInPlay
from bot.training.steps import roll_back
from bot.training.store import Kind, load_weights
from bot.training.text import learning_summary
from learner.board import BOARDS
from learner.brain import Brain, Level
from learner.match import evaluate
from learner.measure import MINIMAX_WINS, score_against
from learner.opponents import blocker, random_player
from tests.support.results import teach
from tests.support.table import sqlite_only

THREE, CONNECT4 = BOARDS["3x3"], BOARDS["connect4"]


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
        tr = Translator(language, markdown=True)
        report = await win_rate(tr, table.database, THREE, await scoreboard.scores(THREE), None)
        assert tr.percent(master(taught)) in report.alt_text and len(report.text) < 2000
        assert tr.percent(master(trained)) in report.text and "minimax" not in report.text.lower()

    await roll_back(table.database, THREE, None)
    back = await figures()
    assert back["self_play_alone"] == early["self_play_alone"]
    assert back["curves"]["master"] == early["curves"]["master"]


async def test_a_slow_board_answers_roughly_says_so_and_holds_up_no_other(monkeypatch):
    monkeypatch.setattr("bot.features.charts.scoreboard.SLICE", 0.001)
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
    curve = (await load_weights(table.database, CONNECT4, Kind.DRAFT)).metadata.curves["master"]
    wins = [won["apprentice"] for _, won in curve]
    assert len(wins) == 3 and wins == sorted(wins) and wins[-1] < 0.6 < safe.metadata.won["blocker"]
    await table.in_play.refresh(table.database)
    scores = Snapshot(table.in_play, CONNECT4, {}).scores()
    text = (await win_rate(Translator(), table.database, CONNECT4, scores, None)).text
    assert (
        f"wins {100 * wins[2]:.1f}%. After 1,000 practice games it won {100 * wins[1]:.1f}%" in text
    )
    assert "7,000 of self-play" in await learning_summary(table.database)


def test_the_figures_come_as_json_and_then_no_picture_is_drawn(tinkertoe):
    now = json.loads(tinkertoe("winrate", "--json").stdout)["now"]
    assert set(now) == set(Level) and set(now["master"]) == {"random", "beginner"}
    assert sum(now["easy"]["random"][key] for key in ("won", "drawn", "lost")) == pytest.approx(1)
    assert not list(tinkertoe.directory.glob("*.png"))
