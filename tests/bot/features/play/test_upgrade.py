"""Messages that 0.2.0 left in Discord, with the ids that it gave their buttons."""

import shutil
from pathlib import Path

from tests.support.people import User
from tests.support.table import ANN, BEN

SAMPLE = Path(__file__).parents[3] / "samples/format-3.db"


async def test_running_games_go_on_by_their_old_buttons(launch, standin, tinkertoe):
    tinkertoe.data.mkdir()
    shutil.copy(SAMPLE, tinkertoe.database)
    await launch().start()
    ann, ben = User(standin, ANN.name), User(standin, BEN.name)
    ann.id, ben.id = int(ANN.id), int(BEN.id)
    message = await ann.command("play", open=True)

    for gone in ("ttt:resign:game8:5:0", "ttt:gone:game8:5:0", "move:game8:2"):
        note = await ann.press(message, gone)
        assert note.private and "do not know this button" in note.text
    assert await ann.press(message, "ttt:move:game8:5:8") is message
    assert message.board == "xx.oo...x"
    question = await ben.press(message, "ttt:quit:game8:6:0")
    await ben.press(question, "ttt:concede:game8:6:0")
    assert "Ben resigned" in message.text

    await ben.press(message, "ttt:cancel:game10:0:0")
    assert "called off" in message.text
    await ben.press(message, "ttt:switch:game10/vanishing:1:0")
    assert "Vanishing" in message.text and message.free
