"""Reviews, in Discord."""

import re

from tests.support.people import User, duel
from tests.support.table import X_WINS


async def test_a_review_names_the_mistake_privately_with_a_picture(bot, standin):
    ann, ben = User(standin, "Ann"), User(standin, "Ben")
    assert "no finished game" in (await ann.command("review")).text
    board = await duel(ann, ben, X_WINS)
    for review in (await ben.click(board, "Review"), await ben.command("review")):
        assert review.private and review.files[0].startswith(b"\x89PNG")
        assert review.data["attachments"][0]["description"] and "every way" in review.text
        assert re.search(
            "Move 2: Ben played row 2, column 1, which let.*Better: row 2, column 2", review.text
        )
    running = await duel(ann, ben, [0, 3])
    forged = running.button(0).replace("move", "review")
    assert not (await ann.press(running, forged)).files
