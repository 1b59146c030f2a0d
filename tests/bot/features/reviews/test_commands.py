"""Reviews, in Discord."""

from bot.chat.layouts import Accent
from learner.game.notation import pack, parse_game
from learner.game.rules import BOARDS
from tests.support.people import User, duel
from tests.support.table import X_WINS


async def test_a_review_speaks_to_whoever_asks_with_tries_and_a_replay(bot, standin):
    ann, ben = User(standin, "Ann"), User(standin, "Ben")
    assert "no finished game" in (await ann.command("review")).text
    board = await duel(ann, ben, X_WINS)
    winners = await ann.click(board, "Review")
    assert "No mistake in your moves" in winners.text and winners.labels == ["Replay"]
    for review in (await ben.click(board, "Review"), await ben.command("review")):
        assert review.private and review.files[0].startswith(b"\x89PNG")
        assert review.pictures[0].alt_text and "estimate" not in review.text
        assert review.text.startswith("### Move 2 decided the game\nYou played middle left.")
    replay = await ben.click(review, "Replay")
    assert replay.private and replay.pictures[0].name == "replay.gif"
    assert replay.files[0].startswith(b"GIF89a")

    retry = await ben.click(review, "Retry move 2")
    assert retry.private and retry is not review and retry.board == "x........"
    assert len(set(retry.labels)) == 9
    for cell, verdict in ((8, "Not that one\nYou played bottom right."), (3, "move in the game")):
        await ben.click(retry, cell)
        assert verdict in retry.text and "force a win in 3 moves. 🇽 answers" in retry.text
        assert retry.accent == Accent.BAD
        assert retry.board[cell] == "o" and retry.board.count("x") == 2 and not retry.free
        assert await ben.click(retry, "Try again") is retry and retry.board == "x........"
    await ben.click(retry, 4)
    assert "Right!" in retry.text and retry.board == "x...o...." and not retry.free
    assert retry.accent == Accent.GOOD
    assert "no mistake" in (await ann.press(retry, "ttt:tried:3x3/0/4:0:4")).text
    # So early in Connect Four, the block of an open three cannot be worked out to the end.
    open_three = pack(parse_game(BOARDS["connect4"], "443"))
    unsure = await ann.press(retry, f"ttt:tried:{open_three}/6:0:36")
    assert "better than the move in the game" in unsure.text
    assert "cannot be sure" in unsure.text and unsure.accent == Accent.QUIET
    # These buttons are from a release that listed the better moves too.
    assert "Right!" in (await ann.press(retry, "ttt:tried:3x3/41/70:1:2")).text
    assert "wins too" in (await ann.press(retry, "ttt:tried:3x3/4102/78:1:6")).text
    for odd in ("try:3x3/0/01:0:0", "tried:3x3/0/:0:1", "try:9/z/12:0:0", "tryagain::0:0"):
        assert "button" in (await ben.press(review, f"ttt:{odd}")).text

    forked = await duel(ann, ben, [4, 1, 0, 8, 6])
    await ben.click(await ben.click(forked, "Resign"), "Yes, resign")
    review = await ben.command("review")
    assert "You resigned." in review.text
    assert "Ben resigned. Ann wins." in (await ben.click(review, "Replay")).text
    running = await duel(ann, ben, [0, 3])
    for action in ("review", "replay"):
        assert not (await ann.press(running, running.button(0).replace("move", action))).files
