"""What a record and a table say."""

from bot.features.rankings import text as tables
from bot.features.rankings.stats import Subject, record_of
from bot.features.rankings.text import Leaderboard, podium_of, table_of
from bot.features.settings.recap import recap_of
from bot.locales.translator import LANGUAGES, Translator
from bot.players.person import EVERYWHERE, THE_BOT, Person
from bot.players.servers import change_server
from bot.pupil.standing import PupilStanding
from bot.ratings.ageing import age_standings
from bot.ratings.enrolment import join_global, set_removed
from bot.ratings.glicko import Rating
from bot.ratings.leaderboards import load_page, load_week_page
from bot.ratings.standings import Ladder
from bot.ratings.text import rating_lines, season_winners
from bot.runtime.clock import DAY
from learner.agents.levels import Level
from learner.game.rules import BOARDS
from tests.support.results import DRAWS, LOSSES, WINS, record
from tests.support.table import ANN, BEN, CAT, DRAW, HERE, SERVER, X_WINS, sqlite_only


async def stats(table, person, asker=None, board="all"):
    subject = Subject(person, Ladder(SERVER, board), asker=asker)
    return await record_of(Translator(), table.context, table.database, subject)


async def leaderboard(table, caller="", ladder=None, week=False):
    ladder = ladder or Ladder(SERVER)
    page = await (load_week_page if week else load_page)(table.database, ladder, 1, caller)
    shown = Leaderboard(ladder, page, caller, week)
    text = await table_of(Translator(markdown=True), table.database, shown, table.now)
    podium = podium_of(Translator(), page)
    return text, [finisher.name for finisher in podium.draw.args] if podium else []


async def new_season(table):
    await change_server(table.database, SERVER, lambda s: s._replace(season=s.season + 1), 0)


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
async def test_the_pupil_stands_among_the_people_and_takes_nobodys_place(table, monkeypatch):
    async def load_standing(*_):
        return PupilStanding(BOARDS["3x3"], Rating(1300, 50), 4, 1, 7)

    monkeypatch.setattr(tables, "load_standing", load_standing)
    await record(table, ANN, WINS[:12])
    await record(table, BEN, LOSSES[:12] + DRAWS[:1])
    text, _ = await leaderboard(table)
    rows = [row.split(" · ")[0] for row in text.splitlines()[3:]]
    assert rows == ["🥇 **Ann**", "🤖 **pupil (3x3)**", "🥈 **Ben**"]
    assert "**1200** `4W 1D 7L`" in text


@sqlite_only
async def test_a_win_over_a_bot_that_was_not_at_full_strength_is_no_credit(table):
    await record(table, ANN, WINS[:1], level=Level.MASTER, still_learning=True)
    await record(table, ANN, WINS[1:2], level=Level.HARD, hurried=True)
    await record(table, ANN, WINS[2:3], level=Level.EVEN, strength=92, still_learning=True)
    text = await stats(table, ANN)
    assert "beaten" not in text and "(master) · 3x3 · not at full strength" in text
    await record(table, ANN, WINS[3:4], level=Level.MEDIUM)
    assert "Best level beaten: medium" in await stats(table, ANN)


@sqlite_only
async def test_a_game_from_a_set_position_is_in_no_record(table):
    await record(table, ANN, WINS[:1])
    before = await stats(table, ANN), await stats(table, THE_BOT)
    await record(table, ANN, WINS[:3], level=Level.PUPIL, rated=False, set_up=2)
    assert (await stats(table, ANN), await stats(table, THE_BOT)) == before
    assert "Ann, 1 game" in str(await recap_of(Translator(), table.context, SERVER, table.now + 1))


@sqlite_only
async def test_unrated_duels_lift_no_question_mark(table):
    for number in range(10):
        await record(table, ANN, [LOSSES[number] if number else WINS[0]], BEN)
    await new_season(table)
    await record(table, ANN, WINS[1:2] + LOSSES[10:12])
    await record(table, CAT, WINS[:5])
    before = await leaderboard(table, ladder=Ladder(SERVER, season=2))
    await record(table, ANN, LOSSES[12:19], BEN)
    assert await leaderboard(table, ladder=Ladder(SERVER, season=2)) == before
    assert before[1] == ["Cat", "Ann"] and "leaves out 7 unrated games" in await stats(table, ANN)


@sqlite_only
async def test_those_who_rank_apart_stand_under_a_line_and_have_no_medal(table):
    await record(table, CAT, LOSSES[:10])
    assert (await leaderboard(table))[1] == []
    await record(table, BEN, WINS[:9])
    text, podium = await leaderboard(table)
    assert podium == ["Ben"] and "under 10 rated games.\n🥇" in text
    await record(table, ANN, LOSSES[:9] + WINS[:1])
    text, podium = await leaderboard(table)
    _, established, provisional, only_lost = text.split("\n\n")
    assert established.startswith("🥇 **Ann**") and podium == ["Ann"]
    assert "under 10 rated games" in provisional and "\n-# **#2** Ben" in provisional
    assert "No win or draw" in only_lost and "\n-# **#3** Cat" in only_lost
    _, winner = await season_winners(Translator(), table.database, SERVER, 1)
    assert winner.startswith("🥇 Ann")


@sqlite_only
async def test_a_newcomers_large_gain_is_not_third_on_the_weeks_podium(table):
    for person in ANN, BEN:
        await record(table, person, LOSSES[:10] + WINS[:10])
    table.now += 8 * DAY
    await age_standings(table.database, table.now)
    for person, wins in (ANN, 2), (BEN, 1), (CAT, 5):
        await record(table, person, WINS[10 : 10 + wins])
    text, podium = await leaderboard(table, week=True)
    assert podium == ["Ann", "Ben"] and "newcomers rank among themselves:\n-# **#3** Cat" in text
    recap = await recap_of(Translator(), table.context, SERVER, table.now + 1)
    assert "Most improved: Ann" in recap[2] and "newcomers" in recap[3] and "Cat" in recap[3]


@sqlite_only
async def test_a_caller_who_is_not_on_a_table_is_told_why(table):
    async def reason(person, **options):
        return (await leaderboard(table, person.id, **options))[0].splitlines()[-1]

    await record(table, ANN, WINS[:1])
    await record(table, BEN, LOSSES[:1])
    assert "no rated game in it" in await reason(CAT)
    assert "has not risen" in await reason(BEN, week=True)
    await set_removed(table.database, ANN.id, SERVER, True)
    assert "manager removed you" in await reason(ANN) == await reason(ANN, week=True)
    assert "manager has removed" in await stats(table, ANN)
    await new_season(table)
    assert "when its season ended" in await reason(ANN, ladder=Ladder(SERVER, season=1))
    assert "join the global" in await reason(CAT, ladder=Ladder(EVERYWHERE))
    await join_global(table.database, CAT, True, table.now)
    assert "no rated game in it" in await reason(CAT, ladder=Ladder(EVERYWHERE))
    table.now += 750 * DAY
    await age_standings(table.database, table.now)
    assert "two years" in await reason(BEN)


@sqlite_only
async def test_a_card_names_its_ladder_and_says_why_a_draw_moved_it(table):
    await record(table, ANN, WINS[:20], level=Level.MASTER)
    await record(table, BEN, LOSSES[:20])
    ann, why_down, ben, why_up = rating_lines(Translator(), await table.duel(DRAW))
    assert ann.startswith("Rating of Ann: ") and "expected to win" in why_down
    assert ben.startswith("Rating of Ben: ") and "A draw raises" in why_up
    lost = await table.service.resign((await table.duel([0, 1], CAT)).id, CAT)
    assert "No change" not in str(rating_lines(Translator(), lost))
    dan = Person("4", "Dan")
    lost = await table.service.resign((await table.duel([4, 1], dan, ANN)).id, dan)
    unmoved, why, *_ = rating_lines(Translator(), lost)
    assert "800 → 800" in unmoved and "allowed for a loss" in why
    outside = await table.duel(X_WINS, place=HERE._replace(server=EVERYWHERE))
    ann, why_not, ben = rating_lines(Translator(), outside)
    assert ann.startswith("Global rating of Ann") and "what the rating expected" in why_not


@sqlite_only
async def test_the_fullest_table_fits_a_message(table):
    people = [Person(str(10**19 + number), "*" * 32, "_" * 32) for number in range(12)]
    for season in range(4):
        await change_server(table.database, SERVER, lambda s: s._replace(season=s.season + 1), 0)
        for person in people:
            await record(table, person, [WINS[season]])
    ladder = Ladder(SERVER, season=5)
    shown = Leaderboard(ladder, await load_page(table.database, ladder, 1, people[0].id))
    for language in LANGUAGES:
        text = await table_of(Translator(language, True), table.database, shown, table.now)
        assert 3000 < len(text) <= 3800
