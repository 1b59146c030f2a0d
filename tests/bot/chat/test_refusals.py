"""Discord refuses us: the bot keeps to its limits, waits as it is told, and says why."""

import asyncio
import math
import re
import time

import discord
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.chat.logins import FailedLogins, budget_wait
from bot.runtime.clock import SECOND
from bot.runtime.retrying import Backoff
from tests.support.gateway import until
from tests.support.people import User, duel
from tests.support.processes import TINKERTOE

DAY = 24 * 3600


def complaints(bot):
    return [line for line in bot.log.splitlines() if re.search("WARNING|ERROR", line)]


async def test_refused_logins_count_across_restarts_and_the_wait_grows(health, launch, standin):
    gateway = standin.gateway
    gateway.refuses_logins = True
    bot = await launch(constants={"bot.chat.logins.BACKOFF": Backoff(0.3, 900)}).launch()
    await bot.logs("the last 5 logins were refused")
    *_, third, fourth, fifth = gateway.identifies[:5]
    assert fourth - third >= 0.3 and fifth - fourth >= 0.6
    assert bot.log.count("refused the login (Invalid Session)") == 1
    await health(503)
    assert await bot.stop() == 0

    sent = len(gateway.identifies)
    bot = await launch(constants={"bot.chat.logins.BACKOFF": Backoff(900, 900)}).launch()
    await bot.logs("logins were refused")
    assert await bot.stop() == 0 and len(gateway.identifies) == sent

    gateway.refuses_logins = False
    await launch(constants={"bot.chat.logins.BACKOFF": Backoff(0, 0)}).start()
    await health(200)


async def test_a_login_that_does_not_last_counts_and_one_that_serves_clears_the_count(
    launch, standin
):
    gateway = standin.gateway
    bot = await launch(constants={"bot.chat.logins.BACKOFF": Backoff(900, 900)}).start()

    async def lose_session():
        await gateway.drop(resumable=False)
        await until(lambda: gateway.is_up(0))

    await lose_session()
    await User(standin).play_out()
    for _ in range(3):
        await lose_session()
    await gateway.drop(resumable=False)
    await bot.logs("the last 3 logins")
    assert len(gateway.identifies) == 5


async def test_a_clean_stop_is_no_failed_login_but_an_error_is(launch, standin, tinkertoe):
    count = tinkertoe.data / "locks" / "crashes-0.json"
    bot = await launch().start()
    await bot.logs("Shard 0 is connected")
    assert count.exists() and await bot.stop() == 0 and not count.exists()

    await bot.start()
    await standin.gateway.drop(resumable=False, code=4011)
    assert await bot.exit_status() == 1 and count.exists()


async def test_the_days_last_logins_are_not_spent_while_it_runs(health, bot, standin):
    standin.gateway.logins_left = 3
    await standin.gateway.drop(resumable=False)
    await bot.logs("Waiting 3600 s before logging in, because only 3 of today's logins are left")
    await health(503)
    assert len(standin.gateway.identifies) == 1 and await bot.stop() == 0


def test_the_wait_doubles_with_each_failed_login_until_a_good_one_or_a_new_token(tmp_path):
    def restart(token="token"):
        return FailedLogins(tmp_path / "logins.json", token)

    waits = []
    for _ in range(12):
        waits.append(restart().wait(0))
        restart().add(0)
    assert waits == [0, 0, 0, 5, 10, 20, 40, 80, 160, 320, 640, 900]
    assert restart().wait(600 * SECOND) == 300 and restart("new").wait(0) == 0
    restart().clear()
    assert restart().wait(0) == 0


@given(processes=st.integers(1, 10), remaining=st.integers(0, 1000))
def test_processes_that_log_in_as_often_as_they_may_stay_within_the_day(processes, remaining):
    seconds_left = DAY
    while True:
        limits = discord.SessionStartLimits(
            total=1000, remaining=remaining, reset_after=seconds_left * SECOND, max_concurrency=1
        )
        seconds_left -= 1 + budget_wait(limits)
        if seconds_left <= 0:
            break
        remaining -= processes
        assert remaining >= 0


async def test_a_ban_at_the_start_is_waited_out_and_told_in_one_line(health, launch, standin):
    standin.ban(3600)
    bot = await launch().launch()
    await bot.logs("banned this machine's address for 3")
    await health(503)
    await asyncio.sleep(1.5)  # it would try again after a second
    assert standin.refusals["banned"] == 1 and len(complaints(bot)) == 1
    assert "html" not in bot.log and await bot.stop() == 0


async def test_during_a_ban_nothing_is_sent_no_move_is_taken_and_no_clock_runs(
    health, bot, standin, tinkertoe
):
    ann, ben = User(standin), User(standin)
    board = await duel(ann, ben, [0, 1])
    await until(lambda: len(standin.application.emojis) == standin.application.emoji_uploads > 0)
    await tinkertoe.run_down_clocks(left=1)
    ((deadline,),) = tinkertoe.query("SELECT deadline FROM games")
    await health(200)
    standin.ban(3)
    await ben.send_command("help")
    await health(503)
    refused = standin.refusals["banned"]
    await ann.send_click(board, board.button(4))
    await health(200)
    assert time.monotonic() >= standin.banned_until and standin.refusals["banned"] == refused
    assert len(complaints(bot)) == 1, bot.log
    assert tinkertoe.query("SELECT moves FROM games") == [("0 1",)]
    await until(lambda: tinkertoe.query(f"SELECT 1 FROM games WHERE deadline > {deadline + 2500}"))
    await ann.click(board, 4)
    assert len(board.free) == 6 and len(standin.gateway.identifies) == 1


async def test_doctor_names_a_ban(launch, standin):
    standin.ban(3600)
    doctor = await launch(command=(TINKERTOE, "doctor", "--discord")).launch()
    assert await doctor.exit_status() != 0
    assert "banned this machine's address" in doctor.log and "html" not in doctor.log


async def test_health_is_bad_while_every_answer_fails_and_no_page_is_logged(health, bot, standin):
    await health(200)
    standin.fail("/api/", 403, times=math.inf, as_page=True)
    for _ in range(5):
        await User(standin).send_command("help")
    await health(503)
    standin.heal()
    await User(standin).command("help")
    await health(200)
    assert "with a web page" in bot.log and "html" not in bot.log


async def test_a_route_with_a_long_rate_limit_is_left_alone(launch, standin, tinkertoe):
    bot = await launch(constants={"bot.chat.faults.RETRYING": Backoff(0.01, 0.01)}).start()
    ann = User(standin)
    question = await ann.click(await duel(ann, User(standin), [0, 1]), "Resign")
    standin.expire_tokens()
    limit = standin.fail("/channels/", 429, retry_after=600, times=100)
    await ann.click(question, "Yes, resign")
    await bot.logs("Retry in 599")
    assert limit.times == 99


@pytest.mark.parametrize(("code", "status", "mend"), [(4004, 2, "Token"), (4011, 1, "SHARD_COUNT")])
async def test_a_close_for_good_names_the_remedy(bot, standin, code, status, mend):
    await standin.gateway.drop(resumable=False, code=code)
    assert await bot.exit_status() == status and mend in bot.log


async def test_a_token_that_was_reset_is_named_at_the_next_login(bot, standin):
    standin.fail("/gateway/bot", 401)
    await standin.gateway.drop(resumable=False)
    assert await bot.exit_status() == 2 and "rejected DISCORD_TOKEN" in bot.log


async def test_a_proxy_that_blocks_the_start_is_outlasted_and_told_in_one_line(launch, standin):
    standin.fail("/users/@me", 403, times=3, as_page=True)
    bot = await launch(constants={"bot.app.server.RECONNECTING": Backoff(0.01, 1)}).start()
    (line,) = complaints(bot)
    assert "403" in line and "html" not in bot.log


async def test_a_connection_that_keeps_dropping_is_no_busy_loop(launch, standin):
    await launch(constants={"bot.chat.gateway.RECONNECTING": Backoff(0.3, 1)}).start()
    began = time.monotonic()
    for _ in range(4):
        await standin.gateway.ask_to_reconnect()
    assert time.monotonic() - began > 0.8


async def test_an_entry_point_command_is_kept_as_it_is(launch, standin):
    launcher = {
        "name": "launch",
        "name_localizations": {"de": "starten"},
        "description": "Launch an activity",
        "type": 4,
        "handler": 2,
    }
    standin.application.entry_point = dict(launcher)
    await launch().start()
    await until(lambda: "play" in standin.commands)
    assert standin.application.entry_point.items() >= launcher.items()


@pytest.mark.starts
@pytest.mark.parametrize("compresses", [True, False])
async def test_a_game_is_played_through_a_resume_on_either_gateway(launch, standin, compresses):
    standin.gateway.compresses = compresses
    await launch().start()
    await standin.gateway.ask_to_reconnect()
    assert not (await User(standin).play_out()).free
    assert (None not in standin.gateway.compressions) == compresses
