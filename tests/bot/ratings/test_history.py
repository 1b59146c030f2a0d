"""Ratings over time, and the gains of a week."""

import random

from hypothesis import given, settings
from hypothesis import strategies as st

from bot.db.database import write
from bot.players.person import EVERYWHERE, Person
from bot.ratings import history
from bot.ratings.enrolment import set_removed
from bot.ratings.history import MOST_WON_BACK, load_gains, load_history, thinned
from bot.ratings.replay import rebuild_histories
from bot.ratings.service import THINNED_EVERY
from bot.ratings.standings import Ladder, RatingPoint
from bot.runtime.clock import DAY, WEEK
from learner.agents.levels import Level
from tests.support.results import DRAWS, LOSSES, WINS, everything_stored, record, standing
from tests.support.table import ANN, BEN, CAT, SERVER, forget, sqlite_only

MIXED = [game for pair in zip(WINS[:10], LOSSES, strict=False) for game in pair]


async def gains(table):
    found = await load_gains(table.database, Ladder(SERVER), table.now - WEEK, table.now + 1)
    return [(entry.person.name, entry.figure, entry.provisional) for entry in found]


@settings(max_examples=20)
@given(st.integers(0, 1500), st.integers(1, 3 * DAY))
def test_a_thinned_history_is_bounded_and_keeps_how_each_day_ended(count, gap):
    points = [RatingPoint(number * gap, number) for number in range(count)]
    kept = thinned(points)
    assert len(kept) <= 400 and kept[-100:] == points[-100:] and thinned(kept) == kept
    closing = list({point.moment // DAY: point for point in points}.values())
    assert set(closing[-300:]) <= set(kept)


async def test_a_history_has_the_figures_that_were_shown_and_stays_bounded(table, monkeypatch):
    figures = [(await record(table, ANN, [final])).displayed for final in MIXED[:4]]
    for ladder in Ladder(SERVER), Ladder(EVERYWHERE, "3x3"):
        points = await load_history(table.database, ANN.id, ladder)
        assert [point.rating for point in points] == [800, *figures]
    monkeypatch.setattr(history, "LATEST_CHANGES", 5)
    latest = await record(table, ANN, WINS[10 : 10 + THINNED_EVERY])
    points = await load_history(table.database, ANN.id, Ladder(SERVER))
    assert len(points) == 6 and points[-1].rating == latest.displayed


async def test_the_week_counts_its_own_gains_and_puts_newcomers_last(table):
    dan = Person("4", "Dan")
    before = [(await record(table, person, MIXED)).displayed for person in (ANN, BEN, dan)]
    table.now += WEEK + DAY
    assert await gains(table) == []
    ann, ben = await record(table, ANN, WINS[10:12]), await record(table, BEN, WINS[10:14])
    cat, _ = await record(table, CAT, WINS[:12]), await record(table, dan, LOSSES[10:12])
    assert await gains(table) == [
        ("Ben", ben.displayed - before[1], False),
        ("Ann", ann.displayed - before[0], False),
        ("Cat", cat.displayed - 800, True),
    ]
    await set_removed(table.database, BEN.id, SERVER, True)
    assert [name for name, *_ in await gains(table)] == ["Ann", "Cat"]


@sqlite_only
async def test_neither_losing_on_purpose_nor_starting_afresh_wins_the_next_week(table):
    await record(table, BEN, WINS[:1])
    await forget(table.service, BEN)
    table.now += DAY
    await record(table, BEN, MIXED)
    await record(table, ANN, MIXED)
    best = max(p.rating for p in await load_history(table.database, ANN.id, Ladder(SERVER)))
    lowest = await record(table, ANN, LOSSES[:20])
    table.now += WEEK + DAY
    ann, _ = await record(table, ANN, WINS[10:40]), await record(table, BEN, WINS[10:40])
    (first, gain, _), (second, more, is_new) = await gains(table)
    assert gain == ann.displayed - best + MOST_WON_BACK < ann.displayed - lowest.displayed - 100
    assert (first, second, is_new) == ("Ann", "Ben", True) and more > gain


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
    first, *_, last = await load_history(table.database, ANN.id, Ladder(SERVER))
    assert (first.rating, last.rating) == (800, (await standing(table, ANN)).displayed)
