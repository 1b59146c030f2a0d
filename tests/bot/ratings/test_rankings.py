"""The figure that players see, and the tables."""

import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.db.schema import open_database
from bot.features.operations import recount
from bot.features.operations.recount import find_discrepancies
from bot.features.rankings.stats import Subject, record_of
from bot.features.rankings.text import Leaderboard, table_of
from bot.features.transfer.json_format import exported, game_from_json
from bot.games.game import Game, Place, Status
from bot.games.store import finished_games
from bot.locales.translator import Translator
from bot.players.person import EVERYWHERE, THE_BOT, Person
from bot.players.servers import Shards, change_server, note_membership, purge_removed_servers
from bot.players.store import load_record
from bot.ratings.ageing import age_standings
from bot.ratings.enrolment import join_global, refresh_name, set_removed
from bot.ratings.glicko import HIGHEST, LOWEST, Rating, rate
from bot.ratings.history import load_history
from bot.ratings.leaderboards import load_entries, load_entry, load_host_page, load_page
from bot.ratings.rules import bot_rating
from bot.ratings.standings import Ladder, Quarter, Standing
from bot.ratings.text import rating_lines, season_winners
from bot.runtime.clock import DAY
from bot.runtime.config import Settings
from learner.agents.levels import Level
from learner.game.rules import BOARDS, Side
from tests.support.results import DRAWS, GAME, LOSSES, WINS, everything_stored, record, standing
from tests.support.table import (
    ANN,
    BEN,
    CAT,
    DRAW,
    HERE,
    SERVER,
    X_WINS,
    Table,
    forget,
    sqlite_only,
)

THREE = BOARDS["3x3"]
OPPONENTS = st.builds(Rating, st.floats(0, 4000), st.floats(30, 350))
RESULTS = st.tuples(OPPONENTS, st.sampled_from((1, 0, -1)), st.booleans(), st.integers(0, 900))


async def names(table):
    return [
        entry.person.name for entry in await load_entries(table.database, Ladder(SERVER), 0, 99)
    ]


async def new_season(table):
    await change_server(table.database, SERVER, lambda s: s._replace(season=s.season + 1), 0)


def test_glickmans_worked_example():
    results = [(Rating(1400, 30), 1), (Rating(1550, 100), 0), (Rating(1700, 300), 0)]
    value, deviation, volatility = rate(Rating(1500, 200), results)
    assert (round(value, 2), round(deviation, 2)) == (1464.05, 151.52)
    assert volatility == pytest.approx(0.05999, abs=1e-5)


def assert_bounded(player):
    assert all(map(lambda low, x, high: low <= x <= high, LOWEST, player.rating, HIGHEST))
    assert 0 <= player.displayed <= 4000


@settings(max_examples=60)
@given(st.lists(RESULTS, max_size=40))
def test_no_loss_raises_the_figure_and_no_win_or_draw_without_a_chance_lowers_it(results):
    player, day = Standing(), 0
    for opponent, result, may_gain, rest in results:
        day += rest
        old = player.on_day(day)
        assert old.displayed <= player.displayed
        player = old.rated(opponent, result, may_gain, day)
        assert (result >= 0 and may_gain) or player.displayed <= old.displayed
        assert result or may_gain or player == old
        assert result <= 0 or player.displayed >= old.displayed
        assert_bounded(player)


@pytest.mark.parametrize(
    "cycle", [[(1430, 1), (760, -1)], [(4000, 1)], [(0, -1)], [(0, 1)], [(4000, 1), (0, -1)]]
)
def test_no_run_of_results_leaves_the_bounds(cycle):
    player = Standing()
    for value, result in cycle * (17_000 if cycle[0][0] == 1430 else 1000):
        old, player = player, player.rated(Rating(value, 50), result, True, 0)
        assert (player.displayed - old.displayed) * result >= 0
    assert_bounded(player)
    assert cycle[0][0] != 1430 or player.displayed < 1430


def test_the_bot_is_rated_by_its_side_and_its_training():
    def rating(side, still_learning):
        game = Game("", THREE, Level.MASTER, ANN, ANN, Status.RUNNING)
        game = game._replace(still_learning=still_learning).seated(side, THE_BOT)
        return bot_rating(game, Level.MASTER).value

    assert rating(Side.X, False) > rating(Side.O, False) > rating(Side.O, True)
    assert rating(Side.X, False) > rating(Side.X, True) > rating(Side.O, True)


@pytest.mark.parametrize("weakness", ["still_learning", "hurried"])
@sqlite_only
async def test_beating_a_weakened_bot_pays_less(table, weakness):
    early = await record(table, ANN, WINS[:1], **{weakness: True})
    assert early.displayed < (await record(table, BEN, WINS[:1])).displayed


@sqlite_only
async def test_a_table_is_in_the_order_of_its_figures_with_few_games_next_and_only_losses_last(
    table,
):
    await record(table, ANN, LOSSES[:10])
    await record(table, BEN, WINS[:9])
    await record(table, CAT, WINS[:1])
    proven = await record(table, Person("4", "Dan"), WINS[:20] + LOSSES[:5] + WINS[20:40])
    assert await names(table) == ["Dan", "Ben", "Cat", "Ann"]
    assert (proven.won, proven.drawn, proven.lost, proven.provisional) == (40, 0, 5, False)


@sqlite_only
async def test_a_game_counts_on_its_board_and_season_here_and_everywhere(table):
    await record(table, ANN, WINS[:1])
    await new_season(table)
    await table.duel([0, 4, 1, 5, 2, 6, 3], rules=BOARDS["4x4"])
    quarter = Quarter.at(table.now).season
    wins = {("all", 0): 2, ("3x3", 0): 1, ("4x4", 0): 1}
    for server, seasonal in (
        (SERVER, {("all", 1): 1, ("all", 2): 1, ("3x3", 1): 1, ("4x4", 2): 1}),
        (EVERYWHERE, {("all", quarter): 2, ("4x4", quarter): 1}),
    ):
        for (board, season), won in (wins | seasonal).items():
            assert (await standing(table, ANN, server, board=board, season=season)).won == won


async def test_a_finished_board_shows_the_change_and_place_on_the_default_table(table):
    await table.duel(X_WINS)
    await new_season(table)
    await record(table, CAT, WINS[:9])
    for place, ladder in (Place(SERVER), Ladder(SERVER, season=2)), (Place(), Ladder(EVERYWHERE)):
        before = [await load_entry(table.database, ladder, p.id) for p in (ANN, BEN)]
        game = await table.duel(WINS[ladder.season].moves, place=place)
        after = [await load_entry(table.database, ladder, p.id) for p in (ANN, BEN)]
        assert [entry.place for entry in after] == ([2, 3] if place.server else [0, 0])
        lines = rating_lines(Translator(), await table.service.load(game.id))
        assert [line for line in lines if "→" in line] == [
            f"Rating of {name}{' in season 2' if place.server else ''}: "
            f"{old.figure if old else 800} → {new.figure}"
            + (f" · #{new.place}" if new.place else "")
            for name, old, new in zip(("Ann", "Ben"), before, after, strict=True)
        ]


@pytest.mark.parametrize("level", [Level.EASY, Level.PUPIL])
@sqlite_only
async def test_an_unrated_level_is_in_the_record_but_not_the_ranking(table, level):
    game = await table.play_out(level=level)
    assert not game.rated and rating_lines(Translator(), game) == []
    assert (await load_record(table.database, ANN.id, SERVER)).streak == 1
    assert await standing(table, ANN) is None


async def test_places_from_score_counts_equal_places_by_counting(table):
    chance, people = random.Random(0), [Person(str(n), f"P{n}") for n in range(30)]
    for person in people * 2:
        table.now += chance.choice((0, 9 * DAY))
        await record(table, person, chance.choices(WINS + LOSSES, k=chance.choice((1, 1, 9))))
    await age_standings(table.database, table.now)
    await set_removed(table.database, people[0].id, SERVER, True)
    await forget(table.service, people[1])
    entries = await load_entries(table.database, Ladder(SERVER), 0, 99)
    figures = [entry.merit for entry in entries]
    assert len(entries) == 28 and figures == sorted(figures, reverse=True)
    assert entries[10:20] == (await load_page(table.database, Ladder(SERVER), 2)).entries
    for entry in entries:
        assert entry.place == 1 + figures.index(entry.merit)
        assert await load_entry(table.database, Ladder(SERVER), entry.person.id) == entry
    assert await find_discrepancies(table.database) == []


async def test_an_idle_player_sinks_then_drops_off_but_keeps_a_past_season(table):
    fresh = await record(table, ANN, WINS[:12])
    await new_season(table)
    table.now += 100 * DAY
    assert await record(table, BEN, WINS[:12]) is not None
    assert not await age_standings(table.database, table.now)
    assert await names(table) == ["Ben", "Ann"]
    assert (await standing(table, ANN)).displayed < fresh.displayed
    table.now += 650 * DAY
    await age_standings(table.database, table.now)
    assert await names(table) == ["Ben"]
    assert len((await load_host_page(table.database, Ladder(EVERYWHERE), 1)).entries) == 1
    assert (await standing(table, ANN, season=1)).displayed == fresh.displayed
    assert "🥇 Ann" in (await season_winners(Translator(), table.database, SERVER, 1))[1]
    idle = await standing(table, ANN)
    assert (await record(table, ANN, LOSSES[:1])).displayed <= idle.displayed
    assert "Ann" in await names(table) and await find_discrepancies(table.database) == []


async def test_ageing_by_a_wrong_clock_is_undone(table):
    before = await record(table, ANN, WINS[:12])
    for error in 365 * DAY, 3 * 365 * DAY:
        await age_standings(table.database, table.now + error)
        assert (await standing(table, ANN)).displayed < before.displayed - 50
        await age_standings(table.database, table.now)
        assert await standing(table, ANN) == before and await names(table) == ["Ann"]
    assert await find_discrepancies(table.database) == []


async def shown(table, ladder):
    page = await load_page(table.database, ladder, 1)
    return await table_of(Translator(), table.database, Leaderboard(ladder, page), table.now)


@sqlite_only
async def test_a_season_has_all_its_winners_and_nobody_who_only_lost(table):
    await record(table, Person("9", "Loser"), LOSSES[:10])
    assert await season_winners(Translator(), table.database, SERVER, 1) == []
    for number, name in enumerate(["Di", "Cy", "Robin", "Robin"]):
        figure = (await record(table, Person(f"100{number}", name), WINS[:1])).displayed
    await new_season(table)
    everyone = "Robin (1003), Robin (1002), Cy, Di"
    _, *rows = await season_winners(Translator(), table.database, SERVER, 1)
    assert rows == [f"🥇 {everyone} · {figure}?"]
    assert f"Winner of season 1: {everyone}" in await shown(table, Ladder(SERVER, season=2))


async def test_a_past_season_stands_whoever_leaves_or_joins_afterwards(table, monkeypatch):
    for wins, person in enumerate((BEN, ANN, CAT), 1):
        await join_global(table.database, person, person is not CAT, table.now)
        await record(table, person, WINS[:wins], place=HERE if person is not CAT else Place())
    await new_season(table)
    table.now += 92 * DAY
    monkeypatch.setattr(recount, "wall_clock", lambda: table.now)
    here, quarter = (
        Ladder(SERVER, season=2),
        Ladder(EVERYWHERE, season=Quarter.at(table.now).season),
    )
    await set_removed(table.database, ANN.id, SERVER, True)
    await join_global(table.database, CAT, True, table.now)
    await join_global(table.database, ANN, False, table.now)
    assert ": Ann" in await shown(table, here) and ": A player" in await shown(table, quarter)
    assert await find_discrepancies(table.database) == []
    await forget(table.service, ANN)
    for ladder in here, quarter:
        assert ": (deleted player)" in await shown(table, ladder)
    assert "#2 Ben" in await shown(table, here.previous_season)
    assert ANN.id not in await everything_stored(table.database)
    assert await find_discrepancies(table.database) == []


def test_quarters_run_back_over_the_new_year():
    assert Ladder(EVERYWHERE, season=20271).previous_season.season == 20264
    assert Ladder(SERVER, season=11).previous_season.season == 10
    assert Ladder(SERVER, season=1).previous_season is Ladder(EVERYWHERE).previous_season is None


@sqlite_only
async def test_a_nickname_stays_on_its_server_and_names_stay_current(table):
    async def seen(server):
        ladder, tr, database = Ladder(server), Translator(), table.database
        text = await shown(table, ladder)
        return text + await record_of(tr, table.context, database, Subject(BEN, ladder))

    nicknamed = ANN._replace(name="Boss")
    await join_global(table.database, nicknamed, True, table.now)
    await table.duel(X_WINS, nicknamed)
    assert (await seen(SERVER)).count("Boss") == (await seen(EVERYWHERE)).count("Ann") == 2
    slow = await table.duel([0, 1], nicknamed)
    await refresh_name(table.database, Person(ANN.id, "Chief", "Anna"), SERVER)
    await table.service.resign(slow.id, BEN)
    assert (await seen(SERVER)).count("Chief") == (await seen(EVERYWHERE)).count("Anna") == 3
    await table.duel(DRAW, Person(CAT.id, "Kitty"))
    assert "Kitty" not in await seen(EVERYWHERE)


async def test_stored_ratings_carry_over(tmp_path):
    settings = Settings(tmp_path)
    shutil.copy(Path(__file__).parents[2] / "samples/format-1.db", settings.database_file)
    with closing(sqlite3.connect(settings.database_file)) as old, old:
        old.execute("UPDATE games SET result = 'x' WHERE id = 'game2'")
        old.execute(
            "UPDATE standings SET won = 10, score = score + 100000 WHERE player = ?", [BEN.id]
        )
        rows = old.execute("SELECT player, ladder, rating, deviation FROM standings").fetchall()
        old.execute(
            "UPDATE standings SET rating = 53767, volatility = 40 WHERE ladder LIKE '%4x4%'"
        )
    async with open_database(settings) as database:
        for player, ladder, value, deviation in rows:
            entry = await load_entry(database, Ladder.from_key(ladder), player)
            assert entry.standing.displayed == round(value - 2 * deviation) or "4x4" in ladder
            assert entry.standing.played_on == 1_800_000_000_000 // DAY
            assert_bounded(entry.standing)
        assert (await load_record(database, ANN.id, SERVER)).most_wins_in_a_row == 1
        table = Table(database)
        ((running,),) = await database.fetch("SELECT id FROM games WHERE status = 'running'")
        game = await table.move(await table.service.load(running), X_WINS[-1])
        assert game.eligibility.o.change.after <= game.eligibility.o.change.before
        await record(table, BEN, WINS[:3])
        assert [p for p in await find_discrepancies(database) if "recount" not in p] == []


async def test_an_upgrade_rebuilds_histories_and_reorders_only_seasons_that_go_on(tmp_path):
    settings = Settings(tmp_path)
    shutil.copy(Path(__file__).parents[2] / "samples/format-3.db", settings.database_file)
    with closing(sqlite3.connect(settings.database_file)) as old, old:
        old.execute("UPDATE servers SET season = 2")
        old.execute("UPDATE standings SET drawn = 10 WHERE player = ?", [BEN.id])
        first = "SELECT player FROM standings WHERE ladder = ? ORDER BY score DESC"
        (winner,) = old.execute(first, [Ladder(SERVER, season=1).key]).fetchone()
    async with open_database(settings) as database:
        await Table(database).context.tidy()
        past, current = [
            await load_entries(database, Ladder(SERVER, season=n), 0, 9) for n in (1, 0)
        ]
        assert past[0].person.id == winner != BEN.id == current[0].person.id
        for entry in current:
            changes = await load_history(database, entry.person.id, Ladder(SERVER))
            assert (changes[0].before, changes[-1].after) == (800, entry.figure)


@sqlite_only
async def test_exported_verdicts_give_the_same_global_tables(table, tmp_path):
    chance, people = random.Random(1), [ANN, BEN, CAT]
    for _ in range(45):
        x, o = chance.sample(people, 2)
        table.now += chance.choice((1, 1, 2 * DAY))
        final, game = chance.choice(WINS[:9] + DRAWS[:3]), await table.duel([], x, o)
        await table.service.close(game._replace(moves=final.moves), Status.FINISHED, final.outcome)
    await forget(table.service, CAT)
    games = [
        game._replace(
            place=Place(),
            revision=0,
            eligibility=game_from_json(exported(game)).eligibility,
        )
        async for game in finished_games(table.database)
    ]
    assert 0 < sum(game.eligibility.counts for game in games) < 45
    async with open_database(Settings(tmp_path / "copy")) as database:
        copy = Table(database)
        copy.now = table.now
        await copy.context.results.save(games)
        await age_standings(table.database, table.now)
        for ladder in Ladder(EVERYWHERE), Ladder(EVERYWHERE, "3x3", Quarter.at(table.now).season):
            pages = [await load_host_page(t.database, ladder, 1) for t in (table, copy)]
            assert pages[0] == pages[1] and len(pages[0].entries) == 2


@pytest.mark.parametrize(
    "keys", [{"counting": 3}, {"x_no_gain": "x"}, {"o_faced": [1]}, {"x_faced": [[1e999, 1]]}]
)
def test_bad_exported_verdicts_name_their_key(keys):
    with pytest.raises(ValueError, match=next(iter(keys))):
        game_from_json(GAME | {"counting": "rated"} | keys)


async def test_a_removed_servers_data_goes_after_30_days_unless_it_comes_back(table):
    database, other = table.database, 9 << 22
    await table.duel(DRAW), await table.duel(DRAW, place=Place(other, 9))
    await table.context.catch_up()
    await set_removed(database, CAT.id, SERVER, True)
    await note_membership(database, Shards(), set(), table.now)
    await note_membership(database, Shards(), {other}, table.now + DAY)
    assert await purge_removed_servers(database, table.now + 29 * DAY) == 0
    assert await purge_removed_servers(database, table.now + 30 * DAY) == 1
    stored = await everything_stored(database)
    assert str(SERVER) not in stored and str(other) in stored
    assert await find_discrepancies(database) == []
