"""Discord and the machine misbehave; the real process carries on."""

import asyncio
import math
import re
import signal
import sqlite3
import sys
from contextlib import closing

import aiohttp
import psutil
import pytest

from tests.support.faults import kill_repeatedly
from tests.support.gateway import TOKEN, until
from tests.support.people import User, answer_to, duel
from tests.support.postgres import free_port
from tests.support.processes import is_alive
from tests.support.standin import THINKING


def status_is(tinkertoe, status):
    return lambda: tinkertoe.query("SELECT status FROM games") == [(status,)]


async def test_killing_it_under_load_loses_nothing(tinkertoe):
    totals = await kill_repeatedly(tinkertoe, kills=3, players=10, seed=1)
    assert totals["games finished"] > 0 and totals["boards checked"] >= 30


async def test_rate_limits_server_errors_and_slow_answers(bot, standin):
    ann = User(standin)
    board = await ann.command("play", board="5x5", first="me")
    for fault in ({"status": 429}, {"status": 502}, {"delay": 0.3}):
        free = len(board.free)
        standin.fail("/callback", **fault)
        await ann.click(board, board.free[-1])
        assert len(board.free) == free - 2
    # An answer that comes too late is refused, and the board is then edited by its channel.
    before = board.board
    standin.fail("/callback", 404, 10062)
    await ann.send_click(board, board.button(board.free[0]))
    await until(lambda: board.board != before)


async def test_a_timeout_reaches_the_board_after_its_token_has_expired(bot, standin, tinkertoe):
    board = await duel(User(standin, "Ann"), User(standin), [0, 1])
    standin.expire_tokens()
    await tinkertoe.run_down_clocks()
    await until(lambda: "Ann ran out of time" in board.text)
    assert tinkertoe.query("SELECT result, ended FROM games") == [("o", "timeout")]


@pytest.mark.parametrize("fault", ["deleted message", "deleted channel", "never shown"])
async def test_nobody_loses_on_time_for_a_board_that_they_could_not_use(
    bot, standin, tinkertoe, fault
):
    ann = User(standin)
    board = await ann.command("play", first="me")
    await ann.click(board, 4)
    await tinkertoe.run_down_clocks(left=1)
    if fault == "never shown":
        standin.fail("/api/", 403, 50013, times=math.inf)
        await ann.send_click(board, board.button(board.free[0]))
        await bot.logs("Discord did not take a refusal")
    else:
        board.deleted = fault == "deleted message"
        standin.fail("/api/", 404, 10003, times=0 if board.deleted else math.inf)
    requests = standin.requests
    tinkertoe.query("UPDATE games SET deadline = 1")
    await until(status_is(tinkertoe, "abandoned"))
    assert await bot.stop() == 0 and standin.requests - requests <= 2


async def test_a_locked_database_gets_a_private_answer_and_then_service_resumes(
    launch, standin, tinkertoe
):
    await launch(constants={"bot.chat.exchange.DEFER_AFTER": 0}).start()
    ann = User(standin)
    board = await ann.command("play", first="me")
    with closing(sqlite3.connect(tinkertoe.database)) as other:
        other.execute("BEGIN IMMEDIATE")
        waiting = [await ann.send_click(board, board.button(4)), await ann.send_command("play")]
        for note in await asyncio.gather(*map(answer_to, waiting)):
            assert note.private and "try again" in note.text
        assert waiting[1].first_answer == THINKING
        await until(lambda: waiting[1].original.deleted)
    await ann.click(board, 4)
    assert len(board.free) == 7


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's files")
async def test_a_disk_that_takes_no_more(launch, standin, tinkertoe):
    bot, ann = await launch().start(), User(standin)
    board = await ann.command("play", first="me")
    process, unlimited = psutil.Process(bot.process.pid), psutil.RLIM_INFINITY
    process.rlimit(psutil.RLIMIT_FSIZE, (8192, unlimited))
    note = await ann.click(board, 4)
    assert note.private and "try again" in note.text and len(board.free) == 9
    process.rlimit(psutil.RLIMIT_FSIZE, (unlimited, unlimited))
    await ann.click(board, 4)
    assert len(board.free) == 7
    await tinkertoe.call("doctor")


async def test_self_play_makes_master_strong_and_survives_its_process_dying(launch, standin):
    bot = await launch(SELF_PLAY_CPU=1).start()
    await User(standin).command("play", level="master")
    (first,) = await until(bot.children)
    assert await until(lambda: first.nice() > 0)
    first.kill()
    await until(lambda: re.search("3x3 (passed|is strong)", bot.log), 240)
    assert "trainer process died" in bot.log
    children = bot.children()
    assert await bot.stop() == 0 and not any(map(is_alive, children))


async def test_sigterm_finishes_the_clicks_in_hand(bot, standin):
    ann = User(standin)
    board = await ann.command("play", first="me")
    slow = standin.fail("/callback", delay=0.3)
    await ann.send_click(board, board.button(4))
    await until(lambda: not slow.times)
    assert await bot.stop(signal.SIGTERM) == 0 and len(board.free) == 7


async def test_a_second_run_is_refused_but_the_terminal_plays_beside_it(bot, launch, tinkertoe):
    second = await launch().launch()
    assert await second.exit_status() == 1 and "already serving" in second.log
    await tinkertoe.call("play", "--first", "me", stdin="1 1\nresign\n")
    await tinkertoe.call("backup", "copy.db")
    assert "stop it first" in (await tinkertoe.call("restore", "copy.db", status=1)).stderr


async def test_a_missing_or_rejected_token_is_explained(launch):
    missing = await launch(DISCORD_TOKEN="").launch()
    assert await missing.exit_status() == 2 and "tinkertoe play" in missing.log
    rejected = await launch(DISCORD_TOKEN=TOKEN[::-1]).launch()
    assert await rejected.exit_status() == 2
    assert "rejected DISCORD_TOKEN" in rejected.log and TOKEN[::-1] not in rejected.log
    secret = await launch(DISCORD_TOKEN="s" * 32).launch()
    assert await secret.exit_status() == 2 and "is the client secret" in secret.log


async def test_health_and_metrics(launch, standin):
    port = free_port()
    bot = await launch(METRICS_PORT=port).start()
    await User(standin).command("help")
    await User(standin).command("help")  # by now, the first has been counted
    listening = [
        c.laddr for c in psutil.Process(bot.process.pid).net_connections() if c.status == "LISTEN"
    ]
    assert listening == [("127.0.0.1", port)]
    async with aiohttp.ClientSession(f"http://127.0.0.1:{port}") as session:
        assert await (await session.get("/health")).json() == {"ok": True, "down": []}
        metrics = await (await session.get("/metrics")).text()
        assert re.search('interactions_total{outcome="answered"} [12]\n', metrics)
        assert "tinkertoe_backup_age_seconds +Inf\n" in metrics


async def test_each_start_says_where_the_data_is_and_what_is_wrong_at_discord(
    launch, standin, tinkertoe
):
    bot = await launch().start()
    await User(standin).play_out()
    assert await bot.stop() == 0 and "WARNING" not in bot.log
    standin.application.settings |= {"bot_require_code_grant": True, "privacy_policy_url": None}
    await bot.start()
    assert f"{tinkertoe.database}, with 1 finished game" in bot.log
    assert "turn off Requires OAuth2 Code Grant" in bot.log and "no privacy policy" in bot.log


async def test_any_old_or_unknown_button_gets_a_private_note(bot, standin):
    ann = User(standin)
    board = await ann.command("play", first="me")
    for custom_id in ("ttt:gone:1:0:0", "ttt:move", "from another program"):
        note = await ann.press(board, custom_id)
        assert note.private and "do not know this button" in note.text
