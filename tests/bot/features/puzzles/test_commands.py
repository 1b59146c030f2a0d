"""Puzzles, in Discord."""

import re

from learner.analysis.puzzles import Puzzle, solutions
from learner.game.notation import parse_position
from learner.game.rules import BOARDS
from tests.support.people import User, duel
from tests.support.standin import OTHER_GUILD

# O answers the centre with an edge, and loses. X then lets the win go, with 7.
MISSED_WIN = (4, 1, 7, 0, 2, 6, 3, 5, 8)


async def test_the_puzzle_is_a_real_miss_and_the_same_for_everyone(bot, standin):
    ann, ben = User(standin), User(standin, guild=OTHER_GUILD)
    await duel(User(standin), User(standin), MISSED_WIN)
    mine, theirs = await ann.command("puzzle"), await ben.command("puzzle")
    assert mine.private and "real game" in mine.text and "Win in 3" in mine.text
    assert mine.board == theirs.board == ".o..x...."
    await ben.click(theirs, 7)
    assert "does not win in 3 moves\nYou played bottom middle. 🅾️ answers" in theirs.text
    assert "\n5. " in theirs.text and theirs.pictures
    again = await ben.command("puzzle")
    assert again.labels == ["Another"] and again.text == theirs.text
    await ann.click(mine, 0)
    assert "Right! Now win in 2 moves\n🅾️ answers bottom right." in mine.text
    assert mine.cells[8]["style"] != mine.cells[1]["style"] and mine.board == "xo..x...o"
    await ann.click(mine, 6)
    await ann.click(mine, 2 if 2 in mine.free else 3)
    assert "Solved!" in mine.text and "Streak: 1 day." in mine.text
    shared = await ann.click(mine, "Share")
    assert not shared.private and "solved it" in shared.text and not shared.buttons
    assert await ann.click(mine, "Share") is mine and "Share" not in mine.labels
    await ben.press(theirs, "ttt:puzzle:20000:0:4")
    assert "has closed" in theirs.text and "does not win" in theirs.text
    extra = await ann.click(mine, "Another")
    assert extra is not mine and extra.private and extra.free


async def answer(user, message, right):
    """Plays an extra puzzle on 3x3 to its end, and returns how many moves it asked for."""
    asked = 1 if "one move" in message.text else int(re.search(r"Win in (.)", message.text)[1])
    for left in range(asked, 0, -1) if right else [asked]:
        winning = solutions(Puzzle(parse_position(BOARDS["3x3"], message.board), left))
        await user.click(message, next(c for c in message.free if (c in winning) is right))
    assert ("Solved!" if right else "This wins instead") in message.text
    return asked


async def test_extra_puzzles_get_harder_and_easier_and_leave_the_streak_alone(bot, standin):
    ann, asked = User(standin), []
    message = await ann.command("puzzle", board="3x3")
    for right in (True, True, False, False, False, True):
        asked.append(await answer(ann, message, right))
        assert await ann.click(message, "Another") is message
    assert asked == [2, 3, 3, 2, 1, 1] and message.private
    daily = await ann.command("puzzle")
    assert "one try" in daily.text and "Streak" not in daily.text
    for odd in ("solve:3x3/41:99:0", "solve:3x3/41:20:0", "solve:9/z:22:0", "solve:3x3/40:22:1"):
        assert "button" in (await ann.press(message, f"ttt:{odd}")).text
    vanishing = await ann.command("puzzle", board="vanishing")
    marks = [cell for cell in vanishing.cells if cell["disabled"]]
    ages = {(mark["label"], mark["emoji"]["name"]) for mark in marks}
    assert len(ages) == len(marks) and "1 vanishes first" in vanishing.text
    await ann.click(await ann.click(await ann.command("privacy"), "Delete my data"), "Yes, delete")
    instead = await ann.command("puzzle")
    assert "deleted your data today" in instead.text and "one try" not in instead.text
