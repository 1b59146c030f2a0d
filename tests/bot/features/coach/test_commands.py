"""/coach and its practice, in Discord."""

from tests.support.people import User, duel

# O's first reply is sound. Then it leaves X's diagonal open.
MISSED_DIAGONAL = (4, 0, 2, 1, 6)


async def test_a_mistake_is_remarked_on_and_practised_privately_across_a_restart(launch, standin):
    bot = await launch().start()
    ann, ben = User(standin, "Ann"), User(standin, "Ben")
    empty = await ben.command("coach")
    assert empty.private and "no finished games" in empty.text and not empty.buttons
    board = await duel(ann, ben, MISSED_DIAGONAL)
    assert "Ben, at move 4 you could have blocked that diagonal." in board.text
    assert not (await ann.command("coach")).buttons
    advice = await ben.command("coach")
    assert advice.private and "Diagonals you didn't block: 1 of 1" in advice.text
    practice = await ben.click(advice, "Practise my mistakes")
    assert practice.private and practice is not advice and "Where do you play" in practice.text

    def block():
        return 8 - next(cell for cell in (0, 2, 6, 8) if practice.board[cell] == "x")

    await bot.stop()
    await launch().start()
    right = block()
    await ben.click(practice, wrong := next(cell for cell in practice.free if cell != right))
    assert "Better: " in practice.text and "opponent win at once. 🇽 answers" in practice.text
    assert (practice.board[wrong], practice.board[right], practice.free) == ("o", "x", [])
    assert await ben.click(practice, "Next position") is practice and "the last" in practice.text
    await ben.click(practice, block())
    assert "Right!\nIt blocks the diagonal" in practice.text
    await ben.click(practice, "Next position")
    assert "every mistake right" in practice.text and practice.free
    for odd in ("attempt:3x3/402:0:4", "attempt:3x3/:0:0", "attempt:9/z:0:0", "practise:x:0:0"):
        assert "button" in (await ben.press(practice, f"ttt:{odd}")).text
