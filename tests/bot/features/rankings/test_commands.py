"""Leaderboards and records, in Discord."""

import io
import re
from types import SimpleNamespace

from PIL import Image

from bot.errors import RefusedError
from bot.features.rankings.commands import _page
from bot.features.rankings.text import podium_of
from bot.locales.translator import Translator
from bot.pictures.canvas import MEDAL_COLOURS
from bot.players.person import Person
from bot.ratings.glicko import Rating
from bot.ratings.leaderboards import Entry, Page
from bot.ratings.standings import Group, Ladder, Standing
from tests.support.gateway import BOT_USER
from tests.support.people import MANAGE_SERVER, User, duel
from tests.support.results import WINS, record
from tests.support.standin import OTHER_GUILD
from tests.support.table import ANN, SERVER, X_WINS, sqlite_only


def places(table):
    return re.findall(r"(?m)^(?:-# )?\**([🥇🥈🥉]|#\d+)", table.text)


def own_row(table):
    (row,) = (line for line in table.text.splitlines() if "👈" in line)
    return row


async def test_seasons_keep_their_winners_and_a_cheater_can_be_removed(bot, standin):
    owner, ann, ben = (
        User(standin, rights=MANAGE_SERVER),
        User(standin, "Ann"),
        User(standin, "Ben"),
    )
    await duel(ann, ben, X_WINS)
    await owner.click(await owner.command("settings", new_season=True), "Yes, end the season")
    text = (await ann.command("leaderboard")).text
    assert "season 2" in text and "Nobody is ranked" in text and "Winner of season 1: Ann" in text
    assert "**#2** Ben" in (await ann.command("leaderboard", season=1)).text
    await owner.command("settings", remove_player=ann)
    text = (await ben.command("leaderboard", period="all")).text
    assert "Ann" not in text and "**#1** **Ben**" in text
    await owner.command("settings", restore_player=ann)
    assert "🥇 **Ann**" in (await ben.command("leaderboard", period="all")).text


async def test_the_board_the_table_and_its_buttons(bot, standin):
    people = [User(standin, f"P{number}") for number in range(12)]
    ann, german = people[0], User(standin, "Greta", locale="de")
    ann.nickname = "Boss"
    for winner, loser in zip(people[::2], people[1::2], strict=True):
        board = await duel(winner, loser, X_WINS)
    after = re.search(r"P10: 800 → (\d+) · #1\n", board.text)[1]

    table = await ann.command("leaderboard")
    assert f"🥇 **P10** · **{after}?**" in table.text and own_row(table).startswith("🥇 **Boss**")
    assert places(table) == ["🥇"] * 6 + ["#7"] * 4 and len(table.pictures) == 1
    last = await people[1].command("leaderboard", page=1)
    assert len(places(last)) == 11 and last.text.count("#7") == 5 and "P1**" in own_row(last)
    copy = await german.click(table, "Next")
    assert copy is not table and copy.private and "Seite 2" in copy.text and "page 1" in table.text
    assert await german.click(copy, "Zurück") is copy
    assert await ann.click(table, "Next") is table and "page 2" in table.text
    assert places(table) == ["#7", "#7", "🥇"] and not table.pictures
    assert "Nobody is ranked" in (await ann.command("leaderboard", board="4x4")).text
    stranger = User(standin, guild=OTHER_GUILD)
    assert "Nobody is ranked" in (await stranger.command("leaderboard")).text

    text = (await ann.command("leaderboard", scope="everyone")).text
    assert f"Your rating: {after}." in text and "join the global ranking in /privacy" in text
    await ann.click(await ann.command("privacy"), "Join the global ranking")
    ann.name = "Renamed"
    text = (await ann.command("leaderboard", scope="everyone")).text
    assert "🥇 **Renamed**" in text and "Boss" not in text and "join" not in text
    assert "join" not in (await ann.command("leaderboard", scope="everyone", period="week")).text

    for options, cause in ({}, "no season 99"), ({"scope": "everyone"}, "numbered seasons"):
        note = await ann.command("leaderboard", season=99, **options)
        assert note.private and cause in note.text


async def test_a_record_has_its_picture_and_the_score_between_the_two(bot, standin):
    ann, ben = User(standin, "Ann"), User(standin, "Ben")
    assert "has not finished" in (await ann.command("stats")).text
    await duel(ann, ben, X_WINS)
    shown = await ann.command("stats")
    rating = re.match(r"### Ann\nAll-time rating: \*\*(\d+)\? · #1", shown.text)[1]
    assert "Beat **Ben** · 3x3" in shown.text and "treak" not in shown.text
    assert len(shown.pictures) == 1 and "⚔️" not in shown.text
    assert (
        f"🥇 **Ann** · **+{int(rating) - 800}**"
        in (await ben.command("leaderboard", period="week")).text
    )
    await duel(ann, ben, X_WINS)
    text = (await ann.command("stats", player=ben)).text
    assert "Streak: 2 lost in a row" in text and "Ann 2\u20130 Ben" in text
    assert "on that board" in (await ann.command("stats", board="4x4")).text
    await ann.resign(await ann.command("play", first="me", level="hard"))
    itself = User(standin, "Tinkertoe")
    itself.id = int(BOT_USER["id"])
    assert "hard: 1 won" in (await ann.command("stats", player=itself)).text


def test_the_podium_has_the_tables_figures_and_shared_places():
    standings = [Standing(Rating(mean, 50)) for mean in (1500, 1500, 1400, 1300)]
    people = map(Person, "1234", ("Ann", "小明", "Cy", "Di"))
    entries = [
        Entry(place, person, Group.PROVISIONAL, standing.displayed, standing)
        for place, person, standing in zip((1, 1, 3, 4), people, standings, strict=True)
    ]
    podium = podium_of(Translator(), Page(1, 1, Group.PROVISIONAL, entries))
    assert podium.draw.args == ((1, "Ann", "1400?"), (1, "小明", "1400?"), (3, "Cy", "1300?"))
    picture = Image.open(io.BytesIO(podium.draw()))
    colours = {"#{:02x}{:02x}{:02x}".format(*colour) for _, colour in picture.getcolors(2**20)}
    assert [medal in colours for medal in MEDAL_COLOURS] == [True, False, True]


@sqlite_only
async def test_a_busy_painter_costs_only_the_picture(table):
    async def paint(report, name):
        raise RefusedError("refused.busy")

    await record(table, ANN, WINS[:1])
    exchange = SimpleNamespace(
        database=table.database,
        person=ANN,
        server=SERVER,
        tr=Translator(),
        paint=paint,
        began=table.now,
    )
    view, file = await _page(exchange, Ladder(SERVER), 1)
    assert file is None and f"#1 {ANN.name}" in str(view.to_components())
