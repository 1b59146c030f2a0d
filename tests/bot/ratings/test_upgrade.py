"""Standings and histories that format 4 stored."""

from bot.db.schema import connect, migrate, migrations, open_database
from bot.features.rankings.picture import load_graph
from bot.locales.translator import Translator
from bot.ratings.ageing import age_standings
from bot.ratings.leaderboards import load_entries, load_week_page
from bot.ratings.standings import Group, Ladder
from bot.ratings.text import season_winners
from bot.runtime.clock import DAY
from tests.support.table import SERVER

TODAY = 20_000
ALL_TIME, PAST, CURRENT = (Ladder(SERVER, season=season) for season in range(3))


async def add_games(old, results, counting, first):
    """Duels of Ann's with Ben."""
    stakes = f'["{counting}",true,true,[0,false,null,null,[]],[0,false,null,null,[]]]'
    await old.execute_many(
        "INSERT INTO games (id, board, starter, rated, still_learning, server, route, channel, "
        "message, locale, move_time, shown, started_at, x, x_name, o, o_name, status, result, "
        "ended, finished_at, moves, deadline, revision, stakes) VALUES ($1, '3x3', 'x', 1, 0, $2, "
        "0, 0, 0, 'en', 0, 1, 0, 'Ann', '', 'Ben', '', 'finished', $3, 'resigned', $4, '0 1', 0, "
        "1, $5)",
        [(str(n), SERVER, result, n, stakes) for n, result in enumerate(results, first)],
    )


async def add_standing(old, player, ladder, figure, won, lost):
    await old.execute(
        "INSERT INTO standings VALUES ($1, $2, $3, 1, $4, 100, 0.06, $5, 0, $6, $7, $8, 0, $9)",
        *(player, ladder.key, SERVER, figure + 200.0, won, lost),
        *(figure + 100_000 * (won + lost >= 10), TODAY, TODAY + 30),
    )


async def test_unrated_games_come_off_and_losers_go_last_and_the_week_goes_on(settings):
    async with connect(settings) as database:
        await migrate(database, migrations()[:4])
        async with database.transaction() as old:
            await old.execute("INSERT INTO servers (id, season) VALUES ($1, 2)", SERVER)
            await old.execute_many(
                "INSERT INTO players (id, server, name, listed) VALUES ($1, $2, $1, 1)",
                [(name, SERVER) for name in ("Ann", "Cat", "Dan")],
            )
            await add_games(old, "x" * 5, "rated", first=1)
            await add_games(old, "x", "same_person", first=10)
            await add_games(old, "xoo", "rated", first=20)  # the second season
            await add_games(old, "o" * 7, "same_person", first=30)
            await add_standing(old, "Ann", ALL_TIME, 1100, won=7, lost=9)
            await add_standing(old, "Ann", CURRENT, 841, won=1, lost=9)
            await add_standing(old, "Cat", CURRENT, 1374, won=5, lost=0)
            await add_standing(old, "Cat", PAST, 1400, won=9, lost=0)
            await add_standing(old, "Dan", PAST, 700, won=0, lost=10)
            await old.execute_many(
                "INSERT INTO rating_history VALUES ('Ann', $1, $2, $3, $4, $5)",
                [
                    (ALL_TIME.key, (TODAY - age) * DAY, SERVER, figure, settled)
                    for age, figure, settled in ((21, 800, 0), (20, 1060, 1), (2, 1100, 1))
                ],
            )

    async with open_database(settings) as database:

        async def rows(ladder):
            entries = await load_entries(database, ladder, 0, 9)
            return [(e.place, e.person.name, e.standing.won, e.standing.lost) for e in entries]

        assert await rows(CURRENT) == [(1, "Cat", 5, 0), (2, "Ann", 1, 2)]
        assert await rows(ALL_TIME) == [(1, "Ann", 6, 2)]
        assert await rows(PAST) == [(1, "Cat", 9, 0), (2, "Dan", 0, 10)]
        assert (await season_winners(Translator(), database, SERVER, 1))[1:] == ["🥇 Cat · 1400?"]
        await age_standings(database, TODAY * DAY)
        (week,) = (await load_week_page(database, ALL_TIME, 1)).entries
        assert (week.figure, week.group) == (40, Group.REGULAR)
        points = await load_graph(database, "Ann", ALL_TIME, TODAY * DAY)
        assert [point.rating for point in points] == [800, 1060, 1100]
