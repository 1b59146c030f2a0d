"""Settings, privacy and languages, in Discord."""

import json

from tests.support.gateway import until
from tests.support.people import MANAGE_SERVER, Channel, User, duel
from tests.support.standin import CHANNEL, OTHER_GUILD
from tests.support.table import X_WINS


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


async def test_privacy_opt_in_download_and_delete(bot, standin, tinkertoe):
    ann, ben = User(standin, "Annabel Quill"), User(standin, "Ben")
    stranger = User(standin, guild=None)
    await duel(ben, ann, X_WINS)
    running = await duel(ann, ben, [4, 0])
    assert "Annabel" not in (await stranger.command("leaderboard")).text
    assert (await stranger.command("stats", player=ann)).private
    menu = await ann.command("privacy")
    await ann.click(menu, "Join the global ranking")
    text = (await stranger.command("leaderboard")).text
    assert "Annabel" in text and "Ben" not in text

    file = await ann.click(menu, "Download my data")
    data = json.loads(file.files[0])
    assert file.private and len(data["games"]) == 2 and data["players"][0]["name"] == ann.name

    await ann.click(menu, "Delete my data")
    assert "Annabel" in (await ben.command("leaderboard")).text
    await ann.click(menu, "Yes, delete")
    await until(lambda: "(deleted player) resigned" in running.text)
    assert "2 won, 0 drawn, 0 lost" in (await ben.command("stats")).text
    assert {game[side] for game in await tinkertoe.exported() for side in "xo"} == {
        str(ben.id),
        "deleted",
    }
    for part in tinkertoe.data.glob("tinkertoe.db*"):
        assert str(ann.id).encode() not in part.read_bytes() and b"Annabel" not in part.read_bytes()
    await tinkertoe.call("doctor")


async def test_text_follows_the_locale(bot, standin):
    for locale, resign in (
        ("es-419", "Rendirse"),
        ("pt-BR", "Desistir"),
        ("fr", "Abandonner"),
        ("de", "Aufgeben"),
        ("ja", "Resign"),
    ):
        user = User(standin, locale=locale)
        board = await user.command("play", board="vanishing", first="me")
        await user.click(board, 0)
        question = await user.click(board, resign)
        await user.press(question, question.buttons[0]["custom_id"])
        for command in ("help", "brain", "winrate", "stats", "leaderboard", "privacy", "review"):
            assert "{" not in (await user.command(command)).text
    assert "failed" not in bot.log
    assert standin.commands["play"]["description_localizations"]["de"].startswith("Gegen mich")
    assert not any(o.get("required") for c in standin.commands.values() for o in c["options"])
