"""What the bot owes someone arrives once, whatever Discord or the machine does meanwhile."""

import asyncio
import math

from bot.players.store import set_do_not_disturb
from bot.runtime.clock import wall_clock
from bot.runtime.retrying import Backoff
from tests.support.channels import SEND_IN_THREADS, SEND_MESSAGES
from tests.support.faults import opened
from tests.support.gateway import until
from tests.support.people import User, answer_to, duel
from tests.support.standin import CHANNEL
from tests.support.table import X_WINS

# discord.py itself repeats a request after most other failures.
FAULTS = {"status": 503}, {"status": 429, "retry_after": 60}
SOON_AGAIN = {"bot.chat.faults.RETRYING": Backoff(0.1, 0.1), "bot.chat.limits.LONGEST_WAIT": 0.1}


def pair_in(standin, channel):
    ann, ben = User(standin, "Ann"), User(standin, "Ben")
    ann.channel = ben.channel = channel
    return ann, ben


def reminders(standin, board):
    found = [m for m in standin.messages.values() if m.channel == board.channel]
    return [message for message in found if "your turn" in message.text and message.pings]


async def test_a_slow_player_is_reminded_once_a_move_and_the_reminder_goes_again(
    bot, standin, tinkertoe
):
    standin.bot_permissions |= SEND_MESSAGES
    ann, ben = pair_in(standin, CHANNEL)
    board = await duel(ann, ben, [0, 1])
    await ann.command("play", first="me")
    await tinkertoe.run_down_clocks(left=0.2)
    (first,) = await until(lambda: reminders(standin, board))
    await ann.click(board, 2)
    await until(lambda: first.deleted)

    # One that Discord did not take is still due after a kill, and one on show is still deleted.
    failing = standin.fail("/webhooks/", 503, times=math.inf, method="POST")
    await tinkertoe.run_down_clocks(left=0.2)
    await until(lambda: failing.skip < 0)
    await restart(bot, tinkertoe)
    standin.heal()
    await tinkertoe.run_down_clocks(left=0.2)
    await until(lambda: tinkertoe.query("SELECT 1 FROM reminders WHERE revision = 4"))
    await restart(bot, tinkertoe)
    await tinkertoe.run_down_clocks(left=0.2)
    assert not reminders(standin, board)[-1].deleted
    await ben.resign(board)
    await until(lambda: not tinkertoe.query("SELECT 1 FROM reminders"))
    posted = [(each.pings, each.deleted) for each in reminders(standin, board)]
    assert posted == [({ann.id}, True), ({ben.id}, True)]


async def restart(bot, tinkertoe):
    await bot.kill()
    tinkertoe.query("DELETE FROM shared_facts WHERE name LIKE '% was up'")
    await bot.start()


async def test_a_slow_reminder_holds_up_no_other_and_peace_is_kept(launch, standin, tinkertoe):
    standin.bot_permissions |= SEND_MESSAGES
    await launch(constants={"bot.chat.faults.LONGEST_REQUEST": 600}).start()
    pairs = [pair_in(standin, channel) for channel in (1, 2, 3)]
    slow = await duel(*pairs[0], [0, 1])
    hanging = standin.fail("/webhooks/", delay=600, method="POST")
    await tinkertoe.run_down_clocks(left=0.2)
    await until(lambda: not hanging.times)
    quiet, other = [await duel(*pair, [0, 1]) for pair in pairs[1:]]
    async with opened(tinkertoe) as database:
        await set_do_not_disturb(database, str(pairs[1][0].id), True, wall_clock())
    await tinkertoe.run_down_clocks(left=0.2)
    await until(lambda: len(tinkertoe.query("SELECT 1 FROM games WHERE reminded > 0")) == 2)
    assert [len(reminders(standin, board)) for board in (slow, quiet, other)] == [0, 0, 1]


async def test_a_loss_on_time_is_shown_after_a_fault_or_in_an_archived_thread(
    launch, standin, tinkertoe
):
    standin.bot_permissions |= SEND_MESSAGES | SEND_IN_THREADS
    await launch(constants=SOON_AGAIN).start()
    open_thread, locked_thread = (standin.threads.open(CHANNEL) for _ in range(2))
    pairs = [pair_in(standin, channel) for channel in (1, 2, open_thread, locked_thread)]
    *boards, locked = await asyncio.gather(*(duel(*pair, [0, 1]) for pair in pairs))
    standin.expire_tokens()
    for channel, fault in enumerate(FAULTS, 1):
        # The first edit only asks whether the board is still there.
        standin.fail(f"/channels/{channel}/", method="PATCH", skip=1, **fault)
    standin.fail("/channels/1/", 502, method="POST", done=True)
    standin.threads.archived.add(locked_thread)
    standin.threads.locked.add(locked_thread)
    await tinkertoe.run_down_clocks(left=0.2)
    await until(lambda: len(tinkertoe.query("SELECT 1 FROM games WHERE reminded > 0")) == 4)
    standin.threads.archived.add(open_thread)
    await tinkertoe.run_down_clocks()
    await until(lambda: all("ran out of time" in board.text for board in boards))
    assert [len(reminders(standin, board)) for board in boards] == [1] * 3
    await until(lambda: tinkertoe.query("SELECT ended FROM games") == [("timeout",)] * 4)
    assert locked.free
    standin.threads.locked.clear(), standin.threads.archived.clear()
    await until(lambda: "ran out of time" in locked.text)


async def test_boards_that_fell_behind_catch_up_after_a_fault_or_a_kill(launch, standin, tinkertoe):
    bot = await launch(constants=SOON_AGAIN).start()
    ann, ben = pair_in(standin, CHANNEL)
    resigned, old = await duel(ann, ben, [0, 1]), await ann.command("play", first="me")
    question = await ann.click(resigned, "Resign")
    standin.expire_tokens()
    standin.fail("/channels/", 503, times=2)
    await ann.click(question, "Yes, resign")
    await ann.command("resume")
    await until(lambda: "Ann resigned" in resigned.text and not old.buttons)

    rematch = await ben.click(await ben.play_out(), "Rematch")
    won, running = await duel(ann, ben, X_WINS[:-1]), await duel(ann, ben, [])
    standin.fail("/callback", 500, times=math.inf)
    await ann.send_click(won, won.button(X_WINS[-1]))
    await ann.send_click(running, running.button(4))
    async with opened(tinkertoe) as database:
        stored = "SELECT 1 FROM games WHERE moves IN ('4', '0 3 1 4 2') AND level IS NULL"

        async def both_stored():
            return len(await database.fetch(stored)) == 2

        await until(both_stored)
        await bot.kill()
        async with database.transaction() as transaction:
            await transaction.execute("UPDATE games SET shown = 0 WHERE level IS NOT NULL")
        standin.heal()
        assert won.free and len(running.free) == 9
        await bot.start()
        await until(lambda: not won.free and len(running.free) == 8)
        behind = "SELECT 1 FROM games WHERE shown < revision AND level IS NULL"
        await until(lambda: database.fetch(f"SELECT 1 WHERE NOT EXISTS ({behind})"))
    assert rematch.free


async def test_a_request_that_outlasts_a_shutdown_still_gets_an_answer(bot, standin):
    ann, ben = pair_in(standin, CHANNEL)
    question = await ann.click(await duel(ann, ben, [0, 1]), "Resign")
    slow = standin.fail("/@original", delay=600)
    pending = await ann.send_click(question, question.button("Yes, resign"))
    await until(lambda: not slow.times)
    assert await bot.stop() == 0 and "restarting" in (await answer_to(pending)).text
