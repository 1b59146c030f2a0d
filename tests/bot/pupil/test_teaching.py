"""The running bot teaches its pupils in the background, and shows what they have learned."""

import asyncio
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from bot.app import teaching
from bot.app.teaching import Teaching
from bot.players.servers import Shards
from bot.pupil import store
from bot.pupil.store import PupilKey
from bot.runtime.clock import HOUR
from learner.agents.levels import Level
from learner.game.rules import BOARDS
from learner.pupil.encoding import encode
from learner.pupil.learning import Pupil
from tests.support.gateway import until
from tests.support.people import User
from tests.support.results import WINS, record
from tests.support.table import ANN, HERE, SERVER, X_WINS, sqlite_only

SAMPLE = Path(__file__).parents[2] / "samples" / "format-3.db"
QUICK_SMALL_JOBS = {"bot.pupil.service.BATCH": 2, "bot.app.teaching.SHARE": 1}
OTHER = SERVER + (1 << 22)


class Client:
    """All that `Teaching` needs of one, where no card is to be edited."""

    own_shards = Shards()

    def __init__(self, table):
        self.context, self.display, self.retries = table.context, self, self

    def start(self, *_, **__):
        pass


async def games_learned(table, server):
    return (await store.load_record(table.database, PupilKey(server, "3x3"))).games


@sqlite_only
async def test_a_live_game_goes_before_any_backlog_and_does_not_wait_for_its_rest(
    table, monkeypatch
):
    monkeypatch.setattr(teaching, "BACKLOG_BURST", 1e-6)
    monkeypatch.setattr(teaching, "SHARE", 1e-3)
    await record(table, ANN, WINS[:25], place=HERE._replace(server=OTHER))
    await record(table, ANN, WINS[:25])
    table.now += HOUR
    step = Teaching(Client(table)).step
    live = await table.duel(X_WINS)
    assert await step()
    assert (await store.load_record(table.database, PupilKey(SERVER, "3x3"))).last_game == live.id
    assert not await step()
    await table.duel(X_WINS)
    assert await step()
    assert (await games_learned(table, SERVER), await games_learned(table, OTHER)) == (2, 0)


@sqlite_only
async def test_a_pupil_that_fails_holds_up_no_other(table, caplog):
    await table.duel(X_WINS)
    await table.context.catch_up(SERVER)
    async with table.database.transaction() as transaction:
        await transaction.execute("UPDATE pupils SET weights = $1", b"1234")
    await table.duel(X_WINS)
    await table.duel(X_WINS, place=HERE._replace(server=OTHER))
    step = Teaching(Client(table)).step
    while await step():
        pass
    assert await games_learned(table, OTHER) == 1 and caplog.text.count(f"server {SERVER}") == 1
    assert await store.pupils_with_work(table.database) == [PupilKey(SERVER, "3x3")]


@sqlite_only
async def test_the_next_game_waits_a_moment_for_the_lesson_of_the_last(table):
    await table.play_out(level=Level.PUPIL)
    starting = asyncio.create_task(table.start(level=Level.PUPIL))
    await asyncio.sleep(0.2)
    assert not starting.done()
    await table.context.catch_up(SERVER)
    await starting


async def test_a_bot_that_is_killed_at_work_learns_each_game_once(table, settings, launch):
    finals, expected = WINS[:30], Pupil.blank(BOARDS["3x3"])
    await record(table, ANN, finals)
    options = {"DATABASE_URL": settings.database_url, "constants": QUICK_SMALL_JOBS}
    bot = await launch(**options).start()
    await until(lambda: games_learned(table, SERVER))
    await bot.kill()
    assert await games_learned(table, SERVER) < len(finals)
    await launch(**options).start()

    async def is_done():
        return not await store.pupils_with_work(table.database)

    await until(is_done)
    for final in finals:
        expected = expected.after(final.moves)
    stored = await store.load_pupil(table.database, PupilKey(SERVER, "3x3"))
    assert stored.weights == encode(expected)


async def beat_it(user, tinkertoe, **options):
    """Connect Four, until a blank pupil has failed to block a column. It would soon learn to."""
    while True:
        tinkertoe.query("DELETE FROM pupils")
        board = await user.command("play", board="connect4", level="pupil", first="me", **options)
        while board.free:
            await user.click(board, board.free[0])
        await until(lambda board=board: re.search("would now|studied|taught", board.text))
        if "would now" in board.text:
            return board


@pytest.mark.parametrize("private", [False, True])
async def test_a_loss_gets_its_lesson_and_try_it_again_shows_the_new_move(
    bot, standin, tinkertoe, private
):
    ann = User(standin, "Ann")
    board = await beat_it(ann, tinkertoe, private=private)
    move, columns = re.search(r"At move (\d+), I would now play (.*), not", board.text).groups()
    assert (f"Your win: At move {move}," in (await ann.command("brain")).text) != private
    await ann.click(board, "Try it again")
    ((moves,),) = tinkertoe.query("SELECT moves FROM games WHERE set_up > 0")
    assert len(moves.split()) == int(move) and str(int(moves.split()[-1]) % 7 + 1) in columns


async def test_a_milestone_stays_in_the_channel_whenever_the_card_is_reused(bot, standin):
    def told():
        return [m.text for m in standin.messages.values() if "Ann taught the pupil" in m.text]

    ann = User(standin, "Ann")
    # The worker is still starting, so the rematch comes before the news.
    board = await ann.play_out(level="easy")
    assert await ann.click(board, "Rematch") is board
    await until(told)
    assert "taught" not in board.text and board.free

    while "taught" not in board.text:
        board = await ann.play_out(level="pupil", board="connect4")
        await until(lambda board=board: re.search("would now|studied|taught", board.text))
    assert await ann.click(board, "Rematch") is not board and "Ann taught" in board.text


async def test_after_an_upgrade_it_learns_each_servers_history(launch, tinkertoe):
    tinkertoe.data.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(shutil.copy(SAMPLE, tinkertoe.database))) as file:
        played = "SELECT server, board, COUNT(*) FROM games WHERE status = 'finished' GROUP BY 1, 2"
        expected = set(file.execute(played))
    await launch(constants={"bot.app.teaching.SHARE": 1}).start()
    learned = "SELECT server, board, json_extract(record, '$.games') FROM pupils"
    await until(lambda: set(tinkertoe.query(learned)) >= expected)
    assert expected and tinkertoe.query("SELECT * FROM pupil_teachers")
