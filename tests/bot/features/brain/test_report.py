"""What the pupil's report card says and draws."""

import io

import numpy as np
from PIL import Image, ImageColor

from bot.features.brain.report import report_card
from bot.locales.translator import LANGUAGES, Translator
from bot.pictures.canvas import GREEN
from bot.pictures.diagram import Grid
from bot.pupil import store
from bot.pupil.record import Skill
from bot.pupil.store import PupilKey
from bot.runtime.clock import DAY
from learner.agents.levels import Level
from learner.game.rules import BOARDS
from tests.support.results import LOSSES, WINS, record
from tests.support.table import ANN, BEN, HERE, SERVER, sqlite_only

KEY = PupilKey(SERVER, "3x3")


async def report_of(table, language="en"):
    return await report_card(Translator(language), table.context, table.database, KEY, [], True)


@sqlite_only
async def test_it_shows_the_board_of_a_public_loss_as_the_stored_weights_see_it(table):
    await record(
        table, ANN, WINS[:1], level=Level.PUPIL, rated=False, place=HERE._replace(private=True)
    )
    await table.context.catch_up(SERVER)
    assert "At move" not in (await report_of(table)).text
    await record(table, BEN, WINS[1:3], level=Level.PUPIL, rated=False)
    await record(table, ANN, LOSSES[:6])
    await table.context.catch_up(SERVER)
    report = await report_of(table)
    board, pupil = report.draw.args[0], (await store.load_pupil(table.database, KEY)).unpack()
    *_, before, after = board.position.history()
    assert after.moves == WINS[2].moves[: len(after.moves)]
    assert sorted(board.better) == pupil.candidates(before) and after.moves[-1] not in board.better
    assert f"At move {len(after.moves)}," in report.text and "Ben (2), Ann (1)" in report.text
    picture = np.array(Image.open(io.BytesIO(report.draw())))
    assert (picture[: Grid(BOARDS["3x3"]).bottom] == ImageColor.getrgb(GREEN)).all(axis=2).any()
    for language in LANGUAGES:
        told = await report_of(table, language)
        assert "{" not in told.text + told.alt_text and "pupil." not in told.text + told.alt_text
    await record(table, ANN, LOSSES[:20])
    await table.context.catch_up(SERVER)
    assert "At move" not in (await report_of(table)).text


@sqlite_only
async def test_a_skill_stands_beside_guessing_and_last_weeks_and_is_learned_only_while_it_is(table):
    for finals in WINS[:1], WINS[1:9], LOSSES[:20]:
        table.now += 4 * DAY
        await record(table, ANN, finals)
        await table.context.catch_up(SERVER)
    packed, report = await store.load_pupil(table.database, KEY), await report_of(table)
    percent, first = Translator().percent, packed.record.skill_tests[0]
    now, guessing, goal = packed.record.skills["block_row"]
    shown = f"{percent(now)} ({percent(first.right['block_row'])} after 1 game; guessing"
    assert f"Blocks rows: {shown} {percent(guessing)})" in report.alt_text
    assert "Blocks rows" in report.text.partition("Learned: ")[2].splitlines()[0]

    forgetful = packed.record._replace(skills={"block_row": Skill(goal - 0.01, guessing, goal)})
    async with table.database.transaction() as transaction:
        await store.save_pupil(transaction, KEY, packed._replace(record=forgetful), False)
    assert "Blocks rows" not in (await report_of(table)).text.partition("I have learned")[2]
