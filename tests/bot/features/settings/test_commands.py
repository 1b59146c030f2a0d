"""/settings, in Discord."""

from tests.support.people import MANAGE_SERVER, Channel, User
from tests.support.standin import CHANNEL, OTHER_GUILD


async def test_settings_are_for_managers_and_stay_on_their_server(bot, standin):
    owner, ann = User(standin, rights=MANAGE_SERVER), User(standin)
    for user in (ann, User(standin, rights=MANAGE_SERVER, guest=True)):
        assert "Manage Server" in (await user.command("settings", board="5x5")).text
    summary = await owner.command(
        "settings", channel=Channel(55), board="4x4", level="easy", cooldown=60, move_time=30
    )
    assert summary.private and "30 s" in summary.text
    pointer = await ann.command("play")
    assert pointer.private and "<#55>" in pointer.text
    ann.channel = 55
    board = await ann.command("play")
    assert len(board.cells) == 16 and "easy · unrated" in board.text
    assert "cooldown" in (await ann.command("play")).text
    ann.guild, ann.channel = OTHER_GUILD, CHANNEL
    assert len((await ann.command("play")).cells) == 9
    assert "Channels: all" in (await owner.command("settings", channel=Channel(55))).text
