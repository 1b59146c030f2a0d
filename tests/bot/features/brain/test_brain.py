"""What /brain says, and that it is true."""

import io
import re

import numpy as np
from PIL import Image

from bot.features.brain.text import brain as brain_report
from bot.locales.translator import LANGUAGES, Translator
from bot.players.person import Person
from bot.training.in_play import WeightsInPlay
from bot.training.queue import learn_everything
from bot.training.store import Kind, load_weights
from learner.board import BOARDS, Position, Rules
from learner.brain import Level
from tests.support.results import teach
from tests.support.small_game import WIDE, defined
from tests.support.table import X_WINS, sqlite_only

THREE, CONNECT4 = BOARDS["3x3"], BOARDS["connect4"]


async def report_on(table, rules, game=None, language="en"):
    await (in_play := WeightsInPlay([rules])).refresh(table.database)
    return await brain_report(Translator(language), table.database, in_play, rules, game)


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
    best = Translator().cells(THREE, np.flatnonzero(appeal == appeal.max()).tolist())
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


@sqlite_only
async def test_connect_fours_best_opening_is_named_by_its_column(table, training):
    await training.train_patterns(CONNECT4, 1000)
    report = await report_on(table, CONNECT4)
    assert re.search(r"perfect player: the best is column \d", report.alt_text)
