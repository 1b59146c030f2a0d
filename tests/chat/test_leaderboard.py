import re

from tests.support.people import User, duel
from tests.support.table import X_WINS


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
