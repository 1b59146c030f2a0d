"""Games in Discord, through the real process and the real discord.py."""

import asyncio
import re

import pytest

from tests.support.gateway import APPLICATION, until
from tests.support.people import User, answer_to, duel
from tests.support.table import DRAW, X_WINS


async def test_the_main_job_from_start_to_finish(bot, standin, tinkertoe):
    ann = User(standin, "Ann")
    await until(lambda: standin.commands)
    assert re.search(rf"client_id={APPLICATION}.*permissions=1024\b", bot.log)
    for _ in range(3):
        board = await ann.play_out(level="classic")
        assert not board.private

    async def learned():
        return "from 3 games" in (await tinkertoe.call("weights", "--board", "3x3")).stdout

    await until(learned)

    board = await ann.command("play", board="4x4", first="me")
    await ann.click(board, 5)
    before = board.board
    await bot.kill()
    await bot.start()
    await ann.click(board, cell := board.free[0])
    assert board.board[cell] == "x" and board.board.count(".") == 12
    assert all(old in (".", new) for old, new in zip(before, board.board, strict=True))
    await ann.resign(board)
    assert "Ann resigned" in board.text and not board.free

    rating = re.search(r"→ \**(\d+)", board.text)[1]
    assert re.search(f"Ann.*{rating}", (await ann.command("leaderboard")).text)
    assert (await ann.command("winrate")).pictures[0].png.startswith(b"\x89PNG")
    assert [game["x"] for game in await tinkertoe.exported()] == [str(ann.id), "bot"] + [
        str(ann.id)
    ] * 2
    assert standin.registrations == 1 and await bot.stop() == 0


async def test_every_board_has_its_cells_its_line_length_and_resign(bot, standin):
    sizes = {"3x3": 9, "4x4": 16, "5x5": 25, "vanishing": 9}
    for (name, cells), rule in zip(sizes.items(), ("3 in", "4 in", "4 in", "last 3"), strict=True):
        board = await User(standin).command("play", board=name, level="master", first="opponent")
        assert len(board.cells) == cells and len(board.free) == cells - 1 and board.button("Cancel")
        assert rule in board.text and "still learning" in board.text


async def test_refusals_are_private_and_leave_the_board_alone(bot, standin):
    ann, ben, cat = (User(standin, name) for name in ("Ann", "Ben", "Cat"))
    board = await duel(ann, ben, [0])
    for user, which, reason in (
        (cat, 4, "not your game"),
        (cat, "Resign", "not your game"),
        (ann, 4, "not your turn"),
        (ben, 0, "not free"),
    ):
        note = await user.click(board, which)
        assert note.private and reason in note.text and board.board == "x........"
    for key, reason in (("nonsense", "do not know"), ("ttt:move:404:0:0", "no record")):
        assert reason in (await ann.press(board, key)).text
    old_button = board.button(8)
    await ann.resign(board)
    for key in (old_button, board.button(8)):
        note = await ann.press(board, key)
        assert note.private and "is over" in note.text
    for opponent, reason in ((ann, "yourself"), (User(standin, bot=True), "Other bots")):
        note = await ann.command("play", opponent=opponent)
        assert note.private and reason in note.text
    assert (await ann.command("resume")).private and (await ann.command("retired")).private


async def test_five_presses_at_once_make_one_move_and_get_five_answers(bot, standin):
    ann, ben = User(standin), User(standin)
    board, other = await asyncio.gather(*(user.command("play", first="me") for user in (ann, ben)))
    presses = [await ann.send_click(board, board.button(4)) for _ in range(5)]
    assert await asyncio.gather(*map(answer_to, presses)) == [board] * 5
    assert sorted(board.board) == sorted("xo.......") and other.board == "........."


async def test_an_event_that_comes_twice_is_handled_once(bot, standin):
    ann = User(standin)
    pending = await ann.send_command("play", first="me")
    await standin.deliver(pending)
    board = await answer_to(pending)
    await standin.deliver(await ann.send_click(board, board.button(4)))
    await ann.command("help")
    await until(lambda: len(board.free) == 7)
    assert len([message for message in standin.messages.values() if message.cells]) == 1


@pytest.mark.parametrize("moves", [[0, 3, 1], X_WINS])
async def test_a_click_brings_up_to_date_a_board_that_missed_a_move(bot, standin, moves):
    ann, ben = User(standin), User(standin)
    board = await duel(ann, ben, moves[:-1])
    before = board.data
    await ann.click(board, moves[-1])
    after, board.data = board.board, before
    await bot.kill()
    await bot.start()
    assert await ann.click(board, 8) is board and board.board == after


async def test_the_board_shows_the_turn_the_last_move_and_the_line(bot, standin):
    ann, ben = User(standin, "Ann"), User(standin, "Ben")
    board = await duel(ann, ben, X_WINS[:-1])
    assert board.text.startswith("### Ann’s turn") and "🅾️ played B2" in board.text
    assert " ".join(board.labels[:9]) == "X X A3 O O B3 C1 C2 C3"
    await ann.click(board, 2)
    assert [cell["style"] for cell in board.cells] == [3, 3, 3, 4, 4] + [2] * 4
    assert board.labels[:3] == ["X", "X", "❌"]
    assert "draw" in (await duel(ann, ben, DRAW)).text
    board = await duel(ann, ben, [0, 1, 2, 4, 3, 5], board="vanishing")
    assert "⏳ vanishes" in board.text and "emoji" in board.cells[0]
    await ann.click(board, 7)
    assert board.board == ".oxxoo.x." and 0 in board.free


async def test_names_are_shown_as_typed_and_ping_nobody(bot, standin):
    shown = {
        "@everyone": "@everyone",
        "**x**": r"\*\*x\*\*",
        r"$\frac{$": r"$\\frac{$",
        "=1+1": "=1+1",
        "<@123>": r"\<@123\>",
        "مرحبا": "\u2068مرحبا\u2069",
        "'); DROP TABLE games;": "'); DROP TABLE games;",
    }
    for name, expected in shown.items():
        user = User(standin, name)
        board = await user.command("play")
        await user.resign(board)
        assert expected in board.text
    ranking = await User(standin).command("leaderboard")
    assert all(expected in ranking.text for expected in shown.values())
    assert not any(message.pings for message in standin.messages.values())


async def test_namesakes_are_told_apart_in_every_line_and_stored_as_they_are(
    bot, standin, tinkertoe
):
    first, second = User(standin, "Robin"), User(standin, "Robin")
    board = await duel(first, second, X_WINS)
    assert f"Robin ({str(first.id)[-4:]}) wins" in board.text
    assert board.text.count("Robin") == board.text.count("Robin (") >= 5
    assert (await tinkertoe.exported())[0]["x_name"] == "Robin"


async def test_a_challenge_pings_only_its_target_and_a_rematch_swaps_sides(bot, standin):
    ann, ben, cat = (User(standin, name) for name in ("Ann", "Ben", "Cat"))
    challenge = await ann.command("play", opponent=ben)
    assert challenge.pings == {ben.id}
    for label, other in (("Accept", ann), ("Decline", ann), ("Withdraw", ben)):
        for user in (other, cat):
            assert (await user.click(challenge, label)).private and "Accept" in challenge.labels
    await ben.click(challenge, "Decline")
    assert "Ben declined" in challenge.text and not challenge.rows

    board = await duel(ann, ben, X_WINS)
    assert (await cat.click(board, "Rematch")).private
    rematch = await ann.click(board, "Rematch")
    assert rematch.pings == {ben.id} and not rematch.cells
    await ben.click(board, "Rematch")
    assert "🇽 Ben **0–1** 🅾️ Ann" in rematch.text and len(rematch.free) == 9

    against_bot = await cat.play_out(first="me")
    assert "🇽 Tinkertoe · 🅾️ Cat" in (await cat.click(against_bot, "Rematch")).text


async def test_of_two_who_accept_at_once_one_gets_the_game(bot, standin):
    challenge = await User(standin).command("play", open=True)
    key = challenge.button("Accept")
    assert challenge.labels == ["Accept", "Withdraw"]
    answers = await asyncio.gather(*(User(standin).press(challenge, key) for _ in range(2)))
    assert sorted(answer.private for answer in answers) == [False, True]
    assert len(challenge.free) == 9 and not challenge.pings


async def test_a_user_install_plays_in_a_group_dm_and_times_out_by_token(bot, standin, tinkertoe):
    ann, ben = User(standin, "Ann", guild=None), User(standin, "Ben", guild=None)
    board = await duel(ann, ben, [0, 1])
    await tinkertoe.run_down_clocks()
    await until(lambda: "Ann ran out of time. Ben wins." in board.text)
    assert board.board == "xo......." and not board.free
    assert standin.commands["play"]["integration_types"] == [0, 1]
    assert standin.commands["play"]["contexts"] == [0, 1, 2]
