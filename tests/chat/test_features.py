"""Reviews, puzzles, rankings, settings, privacy and languages, in Discord."""

import json
import re

from tests.support.gateway import until
from tests.support.people import MANAGE_SERVER, Channel, User, duel
from tests.support.standin import CHANNEL, OTHER_GUILD
from tests.support.table import X_WINS

# O answers the centre with an edge, and loses. X then lets the win go, with 7.
MISSED_WIN = (4, 1, 7, 0, 2, 6, 3, 5, 8)


async def test_a_review_names_the_mistake_privately_with_a_picture(bot, standin):
    ann, ben = User(standin, "Ann"), User(standin, "Ben")
    assert "no finished game" in (await ann.command("review")).text
    board = await duel(ann, ben, X_WINS)
    for review in (await ben.click(board, "Review"), await ben.command("review")):
        assert review.private and review.files[0].startswith(b"\x89PNG")
        assert review.data["attachments"][0]["description"] and "exact solver" in review.text
        assert re.search(
            "Move 2: Ben played row 2, column 1, which loses.*was row 2, column 2", review.text
        )
    running = await duel(ann, ben, [0, 3])
    forged = running.button(0).replace("move", "review")
    assert not (await ann.press(running, forged)).files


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
    assert "Solved!" in mine.text and "Streak in days: 1." in mine.text


async def test_the_leaderboard_has_pages_and_the_callers_own_place(bot, standin):
    users = [User(standin, "_" * 32) for _ in range(12)]
    for user in users:
        await user.click(await user.command("play", first="me"), "Resign")
    await duel(users[0], users[1], X_WINS)
    ranking = await users[1].command("leaderboard")
    assert "Page 1 of 2" in ranking.text and "You: #12" in ranking.text
    assert re.findall(r"(?m)^#(\d+)", ranking.text) == ["1"] + ["2"] * 9
    await users[0].click(ranking, "Next")
    assert re.findall(r"(?m)^#(\d+)", ranking.text) == ["2", "12"]
    assert "Nobody is ranked" in (await users[0].command("leaderboard", board="4x4")).text
    assert (
        "Nobody is ranked" in (await User(standin, guild=OTHER_GUILD).command("leaderboard")).text
    )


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


async def test_seasons_keep_their_winners_and_a_cheater_can_be_removed(bot, standin):
    owner, ann, ben = (
        User(standin, rights=MANAGE_SERVER),
        User(standin, "Ann"),
        User(standin, "Ben"),
    )
    await duel(ann, ben, X_WINS)
    await owner.command("settings", new_season=True)
    text = (await ann.command("leaderboard")).text
    assert "season 2" in text and "Nobody is ranked" in text and "Winner of season 1: Ann" in text
    assert "#2 **Ben**" in (await ann.command("leaderboard", season=1)).text
    await owner.command("settings", remove_player=ann)
    text = (await ben.command("leaderboard", period="all")).text
    assert "Ann" not in text and "You: #1 **Ben**" in text
    await owner.command("settings", restore_player=ann)
    assert "#1 **Ann**" in (await ben.command("leaderboard", period="all")).text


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
        await user.click(await user.command("play", board="vanishing"), resign)
        for command in ("help", "brain", "winrate", "stats", "leaderboard", "privacy", "review"):
            assert "{" not in (await user.command(command)).text
    assert "failed" not in bot.log
    assert standin.commands["play"]["description_localizations"]["de"].startswith("Gegen mich")
    assert not any(o.get("required") for c in standin.commands.values() for o in c["options"])
