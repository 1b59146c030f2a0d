"""Leaderboards and records, in Discord."""

import re

from tests.support.people import MANAGE_SERVER, User, duel
from tests.support.standin import OTHER_GUILD
from tests.support.table import X_WINS


async def test_the_leaderboard_has_pages_and_the_callers_own_place(bot, standin):
    users = [User(standin, "_" * 32) for _ in range(12)]
    for user in users:
        await user.resign(await user.command("play", first="me"))
    await duel(users[0], users[1], X_WINS)
    ranking = await users[1].command("leaderboard")
    assert "Page 1 of 2" in ranking.text and "You: #12" in ranking.text
    assert re.findall(r"(?m)^#(\d+)", ranking.text) == ["1"] + ["2"] * 9
    await users[1].click(ranking, "Next")
    assert re.findall(r"(?m)^#(\d+)", ranking.text) == ["2", "12"]
    assert "Nobody is ranked" in (await users[0].command("leaderboard", board="4x4")).text
    assert (
        "Nobody is ranked" in (await User(standin, guild=OTHER_GUILD).command("leaderboard")).text
    )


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


async def test_the_board_the_table_and_its_buttons(bot, standin):
    people = [User(standin, f"P{number}") for number in range(12)]
    ann, german = people[0], User(standin, "Greta", locale="de")
    ann.nickname = "Boss"
    for winner, loser in zip(people[::2], people[1::2], strict=True):
        board = await duel(winner, loser, X_WINS)
    after = re.search(r"P10: 800 → (\d+) · #1\n", board.text)[1]

    table = await ann.command("leaderboard")
    assert f"#1 **P10** · {after}?" in table.text and "You: #1 **Boss**" in table.text
    copy = await german.click(table, "Next")
    assert copy is not table and copy.private and "Seite 2" in copy.text and "Page 1" in table.text
    assert await german.click(copy, "Zurück") is copy
    assert await ann.click(table, "Next") is table and "Page 2" in table.text

    await ann.click(await ann.command("privacy"), "Join the global ranking")
    ann.name = "Renamed"
    text = (await ann.command("leaderboard", scope="everyone")).text
    assert "#1 **Renamed**" in text and "Boss" not in text

    for options, cause in ({}, "no season 99"), ({"scope": "everyone"}, "numbered seasons"):
        note = await ann.command("leaderboard", season=99, **options)
        assert note.private and cause in note.text
