"""/privacy, in Discord."""

import json
import signal

import pytest

from tests.support.faults import opened
from tests.support.gateway import until
from tests.support.people import User, answer_to, duel
from tests.support.results import everything_stored
from tests.support.roles import CHAMPION, MANAGE_ROLES
from tests.support.standin import GUILD
from tests.support.table import X_WINS


async def test_privacy_opt_in_download_and_delete(bot, standin, tinkertoe):
    ann, ben = User(standin, "Annabel Quill"), User(standin, "Ben")
    stranger = User(standin, guild=None)
    await duel(ben, ann, X_WINS)
    running = await duel(ann, ben, [4, 0])
    assert "Annabel" not in (await stranger.command("leaderboard")).text
    assert (await stranger.command("stats", player=ann)).private
    menu = await ann.command("privacy")
    assert standin.application.settings["privacy_policy_url"] in menu.text
    await ann.click(menu, "Join the global ranking")
    text = (await stranger.command("leaderboard")).text
    assert "Annabel" in text and "Ben" not in text

    presses = [await ann.send_click(menu, menu.button("Download my data")) for _ in range(2)]
    file, again = [await answer_to(press) for press in presses]
    assert "already making your file" in again.text
    data = json.loads(file.files[0])
    assert file.private and len(data["games"]) == 2 and data["players"][0]["name"] == ann.name

    await ann.click(menu, "Delete my data")
    assert "Annabel" in (await ben.command("leaderboard")).text
    assert "already posted stay" in menu.text and "pings are turned back on" in menu.text
    await ann.click(menu, "Yes, delete")
    await until(lambda: "is deleted" in menu.text)
    assert "(deleted player) resigned" in running.text
    assert "2 won, 0 drawn, 0 lost" in (await ben.command("stats")).text
    assert {game[side] for game in await tinkertoe.exported() for side in "xo"} == {
        str(ben.id),
        "deleted",
    }
    for part in tinkertoe.data.glob("tinkertoe.db*"):
        assert str(ann.id).encode() not in part.read_bytes() and b"Annabel" not in part.read_bytes()
    await tinkertoe.call("doctor")


@pytest.mark.parametrize("press_is_first", [True, False])
async def test_the_opponents_press_does_not_bring_the_name_back(bot, standin, press_is_first):
    """Whichever of the two changes to the board is sent first is held up on its way."""
    ann, ben = User(standin, "Annabel"), User(standin, "Ben")
    board, menu = await duel(ann, ben, [4, 0, 8]), await ann.command("privacy")
    await ann.click(menu, "Delete my data")
    presses = [(ben, board, board.button(1)), (ann, menu, menu.button("Yes, delete"))]
    if press_is_first:
        slow = standin.fail("/callback", delay=1)
    else:
        slow = standin.fail(list(standin.interactions)[-3], delay=1)
        presses.reverse()
    first = await presses[0][0].send_click(*presses[0][1:])
    await until(lambda: not slow.times)
    second = await presses[1][0].send_click(*presses[1][1:])
    await until(lambda: "being deleted" in menu.text and not menu.labels)
    await answer_to(first if press_is_first else second)
    assert press_is_first or "Annabel" not in board.text
    await until(lambda: "is deleted" in menu.text)
    assert "(deleted player) resigned" in board.text and "Annabel" not in board.text


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
async def test_a_deletion_that_is_cut_short_ends_by_itself(launch, standin, tinkertoe, ending):
    bot = await launch(constants={"bot.features.privacy.commands.LEFT_UNFINISHED": 0}).start()
    ann, ben = User(standin, "Annabel"), User(standin, "Ben")
    board = await duel(ann, ben, [4, 0])
    last_move = list(standin.interactions)[-1]
    menu = await ann.command("privacy")
    await ann.click(menu, "Delete my data")
    slow = standin.fail(last_move, status=503, delay=3, times=9)
    await ann.send_click(menu, menu.button("Yes, delete"))
    await until(lambda: slow.times < 9 and "being deleted" in menu.text)
    note = await ann.command("play")
    assert note.private and "being deleted" in note.text
    await bot.stop(ending)
    assert "Annabel" in board.text and "closed" not in bot.log
    standin.heal()
    await bot.start()
    await until(lambda: "(deleted player)" in board.text and "Annabel" not in board.text)
    async with opened(tinkertoe) as database:

        async def is_erased():
            return str(ann.id) not in await everything_stored(database)

        await until(is_erased)


@pytest.mark.parametrize("by_the_host", [False, True])
async def test_a_prize_role_is_taken_back_even_after_a_restart(
    launch, standin, tinkertoe, by_the_host
):
    standin.bot_permissions |= MANAGE_ROLES
    bot = await launch().start()
    ann = User(standin, "Annabel")
    await duel(ann, User(standin, "Ben"), X_WINS)
    standin.roles.held[GUILD, ann.id].add(CHAMPION)
    tinkertoe.query(f"INSERT INTO role_holders VALUES ({GUILD}, {CHAMPION}, '{ann.id}')")
    if by_the_host:
        await bot.stop()
        await tinkertoe.call("forget", ann.id, "--yes")
    else:
        standin.fail("/roles/", 503, times=99)
        menu = await ann.click(await ann.command("privacy"), "Delete my data")
        await ann.click(menu, "Yes, delete")
        await until(lambda: "is deleted" in menu.text)
        await bot.stop(signal.SIGKILL)
        standin.heal()
    assert standin.roles.holders(CHAMPION) == {ann.id}
    await bot.start()
    await until(lambda: not standin.roles.holders(CHAMPION))
    async with opened(tinkertoe) as database:

        async def is_erased():
            return str(ann.id) not in await everything_stored(database)

        await until(is_erased)
