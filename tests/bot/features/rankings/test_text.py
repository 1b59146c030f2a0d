"""What a record and a table say."""

from bot.features.rankings.stats import Subject, record_of
from bot.features.rankings.text import table_of
from bot.locales.translator import LANGUAGES, Translator
from bot.players.person import THE_BOT, Person
from bot.players.servers import change_server
from bot.pupil.service import Guest
from bot.ratings.glicko import Rating
from bot.ratings.leaderboards import load_page
from bot.ratings.standings import Ladder
from learner.agents.levels import Level
from learner.game.rules import BOARDS
from tests.support.results import DRAWS, LOSSES, WINS, record
from tests.support.table import ANN, BEN, CAT, HERE, SERVER, sqlite_only


async def stats(table, person, asker=None, board="all"):
    subject = Subject(person, Ladder(SERVER, board), asker=asker)
    return await record_of(Translator(), table.context, table.database, subject)


async def test_a_record_has_the_best_beaten_and_says_what_the_leaderboard_leaves_out(table):
    await record(table, ANN, WINS[:1], level=Level.HARD)
    await record(table, ANN, WINS[1:3] + LOSSES[:4], level=Level.CLASSIC)
    await record(table, ANN, DRAWS[:1], level=Level.MASTER)
    await record(table, ANN, WINS[3:5], level=Level.PUPIL, rated=False)
    for strength, final in (40, WINS[5]), (90, LOSSES[5]), (30, WINS[6]):
        await record(table, ANN, [final], level=Level.EVEN, strength=strength)
    await record(table, ANN, WINS[7:8], level=Level.MASTER, place=HERE._replace(server=1))
    text = await stats(table, ANN)
    assert "Best streak: 3 won" in text and "Best level beaten: hard (3x3)" in text
    assert "even match: 40% (3x3)" in text
    assert "Games: 13 · 7 won, 1 drawn, 5 lost" in text and "leaves out 2 unrated games" in text
    text = await stats(table, THE_BOT, ANN)
    assert "5 won, 1 drawn, 7 lost" in text and "classic: 4 won, 0 drawn, 2 lost" in text
    assert "Ann 7\u20135 Tinkertoe · 1 draw" in text


@sqlite_only
async def test_the_score_between_two_is_of_their_games_here_on_the_board_asked_for(table):
    await record(table, ANN, WINS[:2] + DRAWS[:1], BEN)
    await record(table, BEN, WINS[:1], ANN)
    await record(table, BEN, WINS[1:2], ANN, place=HERE._replace(server=1))
    await table.duel([0, 4, 1, 5, 2, 6, 3], rules=BOARDS["4x4"])
    assert "Ann 3\u20131 Ben · 1 draw" in await stats(table, BEN, ANN)
    assert "not played each other" in await stats(table, BEN, CAT)
    text = await stats(table, ANN, BEN, "4x4")
    assert "Ben 0\u20131 Ann" in text and "Games: 1 " in text and "3x3" not in text


@sqlite_only
async def test_a_guest_stands_among_the_people_and_takes_nobodys_place(table):
    await record(table, ANN, WINS[:12])
    await record(table, BEN, LOSSES[:12])
    await record(table, CAT, WINS[:1])
    guest = Guest(Level.PUPIL, BOARDS["3x3"], Rating(1300, 50), 4, 1, 7)
    page = await load_page(table.database, Ladder(SERVER), 1)
    text = await table_of(Translator(), table.database, Ladder(SERVER), page, False, [guest])
    rows = [row.split(" · ")[0] for row in text.splitlines()[3:7]]
    assert rows == ["#1 Ann", "-  pupil (3x3)", "#2 Ben", "#3 Cat"] and "1200 · 4W 1D 7L" in text


@sqlite_only
async def test_the_fullest_table_fits_a_message(table):
    people = [Person(str(10**19 + number), "*" * 32, "_" * 32) for number in range(12)]
    for season in range(4):
        await change_server(table.database, SERVER, lambda s: s._replace(season=s.season + 1), 0)
        for person in people:
            await record(table, person, [WINS[season]])
    ladder = Ladder(SERVER, season=5)
    page = await load_page(table.database, ladder, 1, people[0].id)
    for language in LANGUAGES:
        text = await table_of(Translator(language, True), table.database, ladder, page, True)
        assert 3000 < len(text) <= 3800
