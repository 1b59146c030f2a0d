"""Reviews, in Discord."""

from tests.support.people import User, duel
from tests.support.table import X_WINS


async def test_a_review_names_the_mistake_privately_and_lets_one_try_again(bot, standin):
    ann, ben = User(standin, "Ann"), User(standin, "Ben")
    assert "no finished game" in (await ann.command("review")).text
    board = await duel(ann, ben, X_WINS)
    for review in (await ben.click(board, "Review"), await ben.command("review")):
        assert review.private and review.files[0].startswith(b"\x89PNG")
        assert review.pictures[0].alt_text and "Proved" in review.text
        assert review.text.startswith("### Move 2 decided the game")
        assert (
            "Ben played middle left. That allowed a forced win in 3. To hold the draw: the centre."
        ) in review.text
    for cell, verdict in ((8, "I would play the centre"), (4, "That is the move")):
        retry = await ben.click(review, "Try move 2")
        assert retry.private and retry is not review and retry.board == "x........"
        await ben.click(retry, cell)
        assert verdict in retry.text and retry.board == "x...o...." and not retry.free
    for odd in ("retry:3x3/0/0:0:0", "retried:3x3/0/:0:0", "retry:9/z/1:0:0", "retry::0:0"):
        assert "button" in (await ben.press(review, f"ttt:{odd}")).text
    forked = await duel(ann, ben, [4, 1, 0, 8, 6])
    await ben.click(await ben.click(forked, "Resign"), "Yes, resign")
    assert "Move 2 decided the game" in (await ben.command("review")).text
    running = await duel(ann, ben, [0, 3])
    forged = running.button(0).replace("move", "review")
    assert not (await ann.press(running, forged)).files
