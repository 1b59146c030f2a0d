"""Puzzles, in Discord."""

from tests.support.people import User, duel
from tests.support.standin import OTHER_GUILD

# O answers the centre with an edge, and loses. X then lets the win go, with 7.
MISSED_WIN = (4, 1, 7, 0, 2, 6, 3, 5, 8)


async def test_the_puzzle_is_a_real_miss_and_the_same_for_everyone(bot, standin):
    ann, ben = User(standin), User(standin, guild=OTHER_GUILD)
    await duel(User(standin), User(standin), MISSED_WIN)
    mine, theirs = await ann.command("puzzle"), await ben.command("puzzle")
    assert mine.private and "real game" in mine.text and "win in 3" in mine.text
    assert mine.board == theirs.board == ".o..x...."
    await ben.click(theirs, 7)
    assert "does not win" in theirs.text and not (await ben.command("puzzle")).free
    await ann.click(mine, 0)
    await ann.click(mine, 6)
    await ann.click(mine, 2 if 2 in mine.free else 3)
    assert "Solved!" in mine.text and "Streak: 1 day." in mine.text
    shared = await ann.click(mine, "Share")
    assert not shared.private and "solved it" in shared.text and not shared.buttons
    assert await ann.click(mine, "Share") is mine and "Share" not in mine.labels
    await ben.press(theirs, "ttt:puzzle:20000:0:4")
    assert "has closed" in theirs.text and "win in 3" in theirs.text
