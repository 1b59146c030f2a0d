"""Discord and the machine misbehave; the real process carries on."""

import asyncio
import math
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
from tests.support.standin import GUILD, THINKING


def query(tinkertoe, sql):
    with closing(sqlite3.connect(tinkertoe.database)) as connection:
        return connection.execute(sql).fetchall()


def status_is(tinkertoe, status):
    return lambda: query(tinkertoe, "SELECT status FROM games") == [(status,)]


async def test_killing_it_under_load_loses_nothing(tinkertoe):
    totals = await kill_repeatedly(tinkertoe, kills=4, players=20, seed=1)
    assert totals["games finished"] > 0 and totals["boards checked"] >= 80


async def test_rate_limits_server_errors_and_slow_answers(bot, standin):
    ann = User(standin)
    board = await ann.command("play", board="5x5", first="me")
    for fault in ({"status": 429}, {"status": 502}, {"delay": 1}):
        free = len(board.free)
        standin.fail("/callback", **fault)
        await ann.click(board, board.free[-1])
        assert len(board.free) == free - 2
    # An answer that comes too late is refused, and the board is then edited by its channel.
    before = board.board
    standin.fail("/callback", delay=3.1)
    await ann.send_click(board, board.button(board.free[0]))
    await until(lambda: board.board != before)


@pytest.mark.parametrize("resumable", [True, False])
async def test_games_go_on_after_the_gateway_drops(bot, standin, resumable):
    ann, gateway = User(standin), standin.gateway
    board = await ann.command("play", first="me")
    await gateway.drop(resumable)
    await until(lambda: gateway.is_up(0))
    assert (gateway.resumes, len(gateway.logins)) == ((1, 1) if resumable else (0, 2))
    await ann.click(board, 4)
    assert len(board.free) == 7


async def test_a_timeout_reaches_the_board_after_its_token_has_expired(launch, standin, tinkertoe):
    await launch(MOVE_TIMEOUT=1.5).start()
    board = await duel(User(standin, "Ann"), User(standin), [0, 1])
    standin.expire_tokens()
    await until(lambda: "Ann ran out of time" in board.text)
    assert [(game["result"], game["ended"]) for game in await tinkertoe.exported()] == [
        ("o", "timeout")
    ]


@pytest.mark.parametrize("fault", ["deleted message", "deleted channel", "never shown"])
async def test_nobody_loses_on_time_for_a_board_that_they_could_not_use(
    launch, standin, tinkertoe, fault
):
    await launch(MOVE_TIMEOUT=1.5).start()
    ann = User(standin)
    board = await ann.command("play", first="me")
    if fault == "never shown":
        standin.fail("/api/", 403, 50013, times=math.inf)
        await ann.send_click(board, board.button(4))
    else:
        await ann.click(board, 4)
        board.deleted = fault == "deleted message"
        standin.fail("/api/", 404, 10003, times=0 if board.deleted else math.inf)
    requests = standin.requests
    await until(status_is(tinkertoe, "abandoned"))
    await asyncio.sleep(1)
    assert await tinkertoe.exported() == [] and standin.requests - requests <= 6


async def test_a_locked_database_gets_a_private_answer_and_then_service_resumes(
    bot, standin, tinkertoe
):
    ann = User(standin)
    board = await ann.command("play", first="me")
    with closing(sqlite3.connect(tinkertoe.database)) as other:
        other.execute("BEGIN IMMEDIATE")
        # These queue behind one another, so the later ones are deferred first.
        waiting = [await ann.send_click(board, board.button(4))]
        await asyncio.sleep(0.1)
        waiting += [
            await User(standin).send_command("play"),
            await ann.send_click(board, board.button(4)),
        ]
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
    bot, ann = await launch(SELF_PLAY_CPU=1).start(), User(standin)
    (first,) = await until(bot.children)
    assert await until(lambda: first.nice() > 0)
    first.kill()

    async def strong():
        await asyncio.sleep(0.3)
        board = await ann.command("play", level="master")
        await ann.click(board, board.labels[-1])
        return "still learning" not in (await ann.command("brain")).text

    await until(strong, 180)
    assert "trainer process died" in bot.log
    children = bot.children()
    assert await bot.stop() == 0 and not any(map(is_alive, children))


async def test_sigterm_finishes_the_clicks_in_hand(bot, standin):
    ann = User(standin)
    board = await ann.command("play", first="me")
    requests = standin.requests
    standin.fail("/callback", delay=1)
    await ann.send_click(board, board.button(4))
    await until(lambda: standin.requests > requests)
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
    (line,) = rejected.log.splitlines()
    assert "rejected DISCORD_TOKEN" in line and TOKEN[::-1] not in line


async def test_logins_back_off_across_restarts(launch, standin):
    standin.fail("/users/@me", 403, times=3)
    bot = launch()
    for _ in range(3):
        assert await (await bot.launch()).exit_status() == 1
    await bot.launch()
    await until(lambda: "last runs ended early" in bot.log)
    assert not standin.gateway.logins and await bot.stop() == 0


async def test_health_and_metrics(launch, standin):
    port = free_port()
    bot = await launch(METRICS_PORT=port).start()
    await User(standin).command("help")
    listening = [
        c.laddr for c in psutil.Process(bot.process.pid).net_connections() if c.status == "LISTEN"
    ]
    assert listening == [("127.0.0.1", port)]
    async with aiohttp.ClientSession(f"http://127.0.0.1:{port}") as session:
        assert await (await session.get("/health")).json() == {"ok": True, "down": []}
        assert (
            'interactions_total{outcome="answered"} 1'
            in await (await session.get("/metrics")).text()
        )


async def test_removal_from_a_server_starts_its_countdown(bot, standin, tinkertoe):
    await User(standin).command("play")
    await standin.gateway.remove_from(GUILD)
    assert await until(lambda: query(tinkertoe, "SELECT id FROM servers WHERE removed_at > 0")) == [
        (GUILD,)
    ]
