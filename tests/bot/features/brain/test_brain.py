"""What /brain and the line under a game say, and that it is true of the stored weights."""

import io
import re

import numpy as np
import pytest
from PIL import Image

from bot.features.brain.lessons import game_lines
from bot.features.brain.text import brain_report
from bot.locales.translator import LANGUAGES, Translator
from bot.training.in_play import WeightsInPlay
from bot.training.memories import MemoryKey, load_memories
from bot.training.queue import learn_everything
from bot.training.store import Kind, blank, load_weights, saving_weights
from learner.agents.levels import Level
from learner.game.rules import BOARDS, Position, Rules
from learner.variants import variant_for
from tests.bot.training.test_lost_lines import beat
from tests.support.people import User
from tests.support.results import teach
from tests.support.small_game import WIDE, defined
from tests.support.table import ANN, BEN, sqlite_only

THREE, CONNECT4 = BOARDS["3x3"], BOARDS["connect4"]


async def report_on(table, rules=THREE, game=None, person=ANN, language="en"):
    in_play, tr = WeightsInPlay([rules]), Translator(language)
    return await brain_report(tr, table.database, in_play, rules, person.id, game)


async def memory_of(table, person=ANN):
    return (await load_memories(table.database, [MemoryKey(person.id, "3x3")]))[0]


async def test_what_it_says_of_its_strength_is_what_it_stored_and_plays_at(table):
    said = set()
    for _ in range(10):
        game = await table.play_out()
        after = (await memory_of(table)).skill.strength
        lines, text = game_lines(Translator(), game), (await report_on(table, game=game)).text
        assert f"even {after} of 100" in text
        assert (f"from {game.strength} to {after}." in text) == (after != game.strength)
        way = "stronger" if after > game.strength else "gentler"
        assert lines == [f"Next time, {way}: strength {after}."] * (after != game.strength)
        said.add(way if lines else "nothing")
    assert said == {"stronger", "gentler", "nothing"}
    assert (await table.start()).strength == after


@sqlite_only
async def test_what_it_knows_of_you_is_yours_alone(table):
    await table.play_out()
    count = len((await memory_of(table)).unpack().traces)
    assert f"I remember {count} of your replies." in (await report_on(table)).text
    stranger = (await report_on(table, person=BEN)).text
    assert "remember" not in stranger and "even 20 of" in stranger


@sqlite_only
async def test_a_game_at_classic_shows_its_weights_and_the_one_that_moved_most(table):
    game = await teach(table, 1, level=Level.CLASSIC)
    weights = (await load_weights(table.database, THREE, Kind.CLASSIC)).vector
    most, report = np.abs(weights - 0.5).argmax(), await report_on(table, game=game)
    step = re.search(rf"w{most} \(.*\) moved most, by ([-+][\d.]+)\.", report.text)[1]
    assert float(step) == pytest.approx(weights[most] - 0.5, abs=0.006)
    shown = re.findall(r"w\d \(.*?\): ([-+][\d.]+)", report.alt_text)
    assert list(map(float, shown)) == pytest.approx(weights, abs=0.006)


@sqlite_only
async def test_a_game_at_another_level_tells_what_that_level_learned(table):
    game = await teach(table, 1, level=Level.MEDIUM)
    text = (await report_on(table, game=game)).text
    assert f"I studied {(len(game.moves) + 1) // 2} moves" in text and "w0" not in text
    assert "Last game" not in (await report_on(table)).text
    game = await beat(table)
    assert "now leaves that line" in (await report_on(table, game=game)).text


@sqlite_only
async def test_what_it_says_of_people_is_what_they_did(table):
    for number in range(20):
        x, o = (ANN._replace(id=f"{side}{number}") for side in "xo")
        # O has one threat to block, and misses it in a quarter of the games.
        game = await table.duel((4, 0, 1, 7) if number % 4 else (4, 0, 1, 8), x, o)
        await table.service.resign(game.id, x)
    await learn_everything(table.database)
    text = (await report_on(table)).text
    assert "People missed 5 of 20 blocks." in text and "With people: 20" in text


@sqlite_only
async def test_a_map_of_values_waits_until_they_differ(table, training):
    fresh = await report_on(table)
    assert "Still learning" in fresh.text and fresh.alt_text.startswith("Classic")
    await training.train_network(THREE, 20_000)
    trained = await report_on(table)
    assert "No mistakes" in trained.text and "Practice games: 20,000" in trained.text
    # Only the centre holds against a corner.
    assert re.match(
        r"Each reply to X: the highest is row 1, column 1 \([45]\d%\)", trained.alt_text
    )
    assert trained.draw() != fresh.draw()


@sqlite_only
async def test_it_suits_a_board_of_any_shape_in_every_language(table, training, rng):
    safe, start = blank(CONNECT4, Kind.CHAMPION), Position(CONNECT4)
    safe.vector[:] = rng.normal(0, 0.05, len(safe.vector))
    async with saving_weights(table.database, safe):
        values = variant_for(CONNECT4).move_values(safe.vector, start, start.legal_moves())
    best = f"column {values.argmax()} ({(values.max() + 1) / 2:.0%})"
    assert (await report_on(table, CONNECT4)).alt_text == f"Each first move: the highest is {best}."
    with defined(WIDE):
        await training.train_network(WIDE.rules, 2000)
        for rules in (WIDE.rules, CONNECT4, Rules(9, 5), Rules(3, 3, columns=8)):
            for language in LANGUAGES:
                report = await report_on(table, rules, language=language)
                assert len(report.alt_text) <= 1024 and "{" not in report.text
            assert Image.open(io.BytesIO(report.draw())).height < 1000


async def test_it_follows_the_board_last_played_in_few_words(bot, standin):
    user = User(standin)
    board = await user.command("play", board="4x4", first="me")
    await user.click(board, board.free[0])
    await user.click(board, board.free[0])
    await user.click(await user.click(board, "Resign"), "Yes, resign")
    answer = await user.command("brain")
    assert "4x4" in answer.text and "from 20 to 8" in answer.text and len(answer.words) <= 60
