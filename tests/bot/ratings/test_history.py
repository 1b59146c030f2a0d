"""Ratings over time, and the gains of a week."""

import random
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from bot.db.database import write
from bot.features.rankings.picture import load_graph
from bot.players.person import EVERYWHERE, Person
from bot.ratings import history
from bot.ratings.ageing import age_standings
from bot.ratings.enrolment import set_removed
from bot.ratings.history import thinned
from bot.ratings.leaderboards import load_week_page
from bot.ratings.replay import rebuild_histories, rebuild_standing
from bot.ratings.service import THINNED_EVERY
from bot.ratings.standings import Change, Group, Ladder
from bot.runtime.clock import DAY, WEEK
from learner.agents.levels import Level
from tests.support.results import DRAWS, LOSSES, WINS, everything_stored, record, standing
from tests.support.table import ANN, BEN, CAT, SERVER, forget, sqlite_only

MIXED = [game for pair in zip(WINS[:10], LOSSES, strict=False) for game in pair]


async def gains(table):
    while await age_standings(table.database, table.now):
        pass
    page = await load_week_page(table.database, Ladder(SERVER), 1)
    return [(entry.person.name, entry.figure, entry.group) for entry in page.entries]


@settings(max_examples=20)
@given(st.integers(0, 1500), st.integers(1, 3 * DAY))
def test_a_thinned_history_is_bounded_and_keeps_how_each_day_ended(count, gap):
    changes = [Change(number * gap, number, number + 1) for number in range(count)]
    kept = thinned(changes)
    assert len(kept) <= 400 and kept[-100:] == changes[-100:] and thinned(kept) == kept
    assert all(first.after == second.before for first, second in pairwise(kept))
    closing = list({change.day: change.after for change in changes}.values())
    assert set(closing[-300:]) <= {change.after for change in kept}


async def graph(table, ladder=None):
    points = await load_graph(table.database, ANN.id, ladder or Ladder(SERVER), table.now)
    return [point.rating for point in points]


async def test_a_history_has_the_figures_that_were_shown_and_stays_bounded(table, monkeypatch):
    figures = [(await record(table, ANN, [final])).displayed for final in MIXED[:4]]
    for ladder in Ladder(SERVER), Ladder(EVERYWHERE, "3x3"):
        assert await graph(table, ladder) == [800, *figures]
    monkeypatch.setattr(history, "LATEST_CHANGES", 5)
    latest = await record(table, ANN, WINS[10 : 10 + THINNED_EVERY])
    first, *rest = await graph(table)
    assert (first, len(rest), rest[-1]) == (800, 6, latest.displayed)


async def test_the_graph_and_the_week_go_on_from_what_idle_months_left(table):
    played = (await record(table, ANN, MIXED)).displayed
    table.now += 200 * DAY
    assert await gains(table) == []
    idle = (await standing(table, ANN)).displayed
    assert idle < played - 50 and (await graph(table))[-2:] == [played, idle]
    back = (await record(table, ANN, WINS[10:11])).displayed
    assert (await graph(table))[-3:] == [played, idle, back]
    assert await gains(table) == [("Ann", back - idle, Group.COMEBACK)]


async def test_each_day_leaves_the_week_in_its_turn_whatever_a_wrong_clock_did(table):
    first = (await record(table, ANN, WINS[:1])).displayed
    table.now += 3 * DAY
    second = (await record(table, ANN, WINS[1:2])).displayed
    await age_standings(table.database, table.now + 365 * DAY)
    for days, start in (3, 800), (1, first), (2, first):
        table.now += days * DAY
        assert await gains(table) == [("Ann", second - start, Group.NEWCOMER)]
    table.now += DAY
    assert await gains(table) == []


async def test_the_week_counts_its_own_gains_and_puts_newcomers_last(table):
    dan = Person("4", "Dan")
    before = [(await record(table, person, MIXED[::-1])).displayed for person in (ANN, BEN, dan)]
    table.now += WEEK + DAY
    assert await gains(table) == []
    ann, ben = await record(table, ANN, WINS[10:12]), await record(table, BEN, WINS[10:14])
    cat, _ = await record(table, CAT, WINS[:12]), await record(table, dan, LOSSES[10:12])
    assert await gains(table) == [
        ("Ben", ben.displayed - before[1], Group.REGULAR),
        ("Ann", ann.displayed - before[0], Group.REGULAR),
        ("Cat", cat.displayed - 800, Group.NEWCOMER),
    ]
    await set_removed(table.database, BEN.id, SERVER, True)
    assert [name for name, *_ in await gains(table)] == ["Ann", "Cat"]


@sqlite_only
async def test_neither_losing_on_purpose_nor_starting_afresh_wins_the_next_week(table):
    await record(table, BEN, WINS[:1])
    await forget(table.service, BEN)
    table.now += DAY
    start = {person: await record(table, person, MIXED[::-1]) for person in (ANN, BEN, CAT)}
    start[ANN] = await record(table, ANN, LOSSES[:20])
    table.now += WEEK + DAY
    await gains(table)
    gained = {
        person: (await record(table, person, WINS[10 : 10 + wins])).displayed - old.displayed
        for (person, old), wins in zip(start.items(), (30, 30, 1), strict=True)
    }
    assert gained[CAT] < min(gained[ANN], gained[BEN])
    assert await gains(table) == [
        ("Cat", gained[CAT], Group.REGULAR),
        ("Ann", gained[ANN], Group.COMEBACK),
        ("Ben", gained[BEN], Group.NEWCOMER),
    ]


async def test_a_history_is_rebuilt_from_the_games_except_for_someone_deleted(table):
    async def histories():
        return sorted(map(tuple, await table.database.fetch("SELECT * FROM rating_history")))

    chance = random.Random(1)
    for _ in range(25):
        table.now += chance.choice((0, DAY, 40 * DAY))
        x, o = chance.sample([ANN, BEN, CAT], 2)
        opponent = chance.choice([{"opponent": o}, {"level": Level.HARD}])
        await record(table, x, [chance.choice(WINS[:4] + LOSSES[:4] + DRAWS[:4])], **opponent)
    kept = [row for row in await histories() if row[0] != CAT.id]
    await write(table.database, "DELETE FROM rating_history")
    await write(table.database, "INSERT INTO missing_histories SELECT DISTINCT id FROM players")
    await forget(table.service, CAT)
    await rebuild_histories(table.database, ANN.id)
    assert {player for player, *_ in await histories()} == {ANN.id}
    await table.context.tidy()
    assert await histories() == kept and CAT.id not in await everything_stored(table.database)


@sqlite_only
async def test_a_history_ends_at_the_stored_rating_though_games_are_missing(table):
    await record(table, ANN, WINS[:6])
    await write(table.database, "DELETE FROM rating_history")
    await write(table.database, "DELETE FROM games WHERE finished_at = $1", table.now)
    await write(table.database, "INSERT INTO missing_histories VALUES ($1)", ANN.id)
    await rebuild_histories(table.database)
    first, *_, last = await graph(table)
    assert (first, last) == (800, (await standing(table, ANN)).displayed)


async def test_a_lost_standing_is_rebuilt_from_the_games(table):
    await record(table, ANN, MIXED[:8])
    whole = await record(table, ANN, WINS[10:13], BEN)
    ladder = Ladder(SERVER)
    await write(table.database, "DELETE FROM standings WHERE ladder = $1", ladder.key)
    async with table.database.transaction() as transaction:
        await rebuild_standing(transaction, ANN.id, ladder)
    await age_standings(table.database, table.now)
    assert await standing(table, ANN) == whole
