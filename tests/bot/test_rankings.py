import random

import pytest

from bot.domain.game import EVERYWHERE, THE_BOT, Game, Person, Place, Status
from bot.domain.glicko import Rating, rate
from bot.runtime.clock import DAY, MINUTE
from bot.services.privacy import forget
from bot.storage.clocks import Shards
from bot.storage.players import load_record
from bot.storage.recount import find_discrepancies
from bot.storage.servers import note_membership, purge_removed_servers
from bot.storage.standings import Ladder, load_entries, load_entry, previous_season, set_listed
from bot.storage.tallies import MOST_TALLIES, compact_tallies, load_tallies
from learner.board import BOARDS, Side
from learner.brain import Level
from tests.support.positions import every_position
from tests.support.table import ANN, BEN, CAT, DRAW, HERE, SERVER, X_WINS

FINALS = {}
for final in every_position(BOARDS["3x3"]).values():
    if final.outcome:
        FINALS.setdefault(final.outcome.winner, {})[final.rules.canonical(final.moves)] = final
WINS, LOSSES, DRAWS = (list(FINALS[winner].values()) for winner in (Side.X, Side.O, None))


async def record(table, person, finals, opponent=THE_BOT, level=Level.MEDIUM):
    """Stores finished games with `person` as X, and returns their standing."""
    games = []
    for final in finals:
        table.now += MINUTE
        game = Game(
            f"{table.now}",
            final.rules,
            level if opponent is THE_BOT else None,
            person,
            opponent,
            Status.FINISHED,
            final.moves,
            place=HERE,
        )
        games.append(game.closed(Status.FINISHED, table.now, final.outcome))
    await table.services.results.save(games)
    return (await load_entry(table.database, Ladder(SERVER), person.id)).standing


def test_glickmans_worked_example():
    results = [(Rating(1400, 30), 1), (Rating(1550, 100), 0), (Rating(1700, 300), 0)]
    value, deviation, volatility = rate(Rating(1500, 200), results)
    assert (round(value, 2), round(deviation, 2)) == (1464.05, 151.52)
    assert volatility == pytest.approx(0.05999, abs=1e-5)


@pytest.mark.parametrize("wins", [WINS[:40], WINS[:1] * 40], ids=["varied", "repeated"])
async def test_40_and_5_ranks_above_1_and_0(table, wins):
    lucky, proven = await record(table, ANN, WINS[:1]), await record(table, BEN, wins + LOSSES[:5])
    assert lucky.provisional and not proven.provisional and proven[3:] == (40, 0, 5)
    assert [entry.name for entry in await load_entries(table.database, Ladder(SERVER), 0, 9)] == [
        "Ben",
        "Ann",
    ]


async def test_a_repeated_line_earns_nothing_even_mirrored_but_can_still_cost(table):
    first = await record(table, ANN, WINS[:1])
    rules = WINS[0].rules
    mirrored = [
        WINS[0].after(rules, [image[c] for c in WINS[0].moves]) for image in rules.symmetries
    ]
    assert (await record(table, ANN, mirrored)).rating == first.rating
    once = await record(table, ANN, LOSSES[:1])
    assert (await record(table, ANN, LOSSES[:1])).rating.value < once.rating.value


async def test_an_opponent_stops_paying_until_next_month(table):
    capped = await record(table, ANN, WINS[:10], BEN)
    assert (await record(table, ANN, WINS[10:20], BEN)).rating == capped.rating
    table.now += 31 * DAY
    assert (await record(table, ANN, WINS[20:21], BEN)).score > capped.score


async def test_safe_draws_stop_paying(table):
    assert len(DRAWS) > 6
    capped = await record(table, ANN, DRAWS[:5], level=Level.MASTER)
    assert (
        (await record(table, ANN, DRAWS[5:], level=Level.MASTER)).rating
        == capped.rating
        != Rating()
    )


async def test_easy_is_in_the_record_but_not_the_ranking(table):
    await table.play_out(level=Level.EASY)
    assert (await load_record(table.database, ANN.id, SERVER)).streak == 1
    assert await load_entry(table.database, Ladder(SERVER), ANN.id) is None


async def test_places_from_score_counts_equal_places_by_counting(table):
    chance, people = random.Random(0), [Person(str(n), f"P{n}") for n in range(30)]
    for person in people * 2:
        await record(table, person, chance.choices(WINS + LOSSES, k=chance.choice((1, 1, 9))))
    await set_listed(table.database, people[0], SERVER, False)
    await forget(table.service, people[1])
    entries = await load_entries(table.database, Ladder(SERVER), 0, 99)
    assert len(entries) == 28 and entries[10:20] == await load_entries(
        table.database, Ladder(SERVER), 10, 10
    )
    for entry in entries:
        assert entry.place == 1 + sum(
            other.standing.score > entry.standing.score for other in entries
        )
        assert await load_entry(table.database, Ladder(SERVER), entry.name[1:]) == entry
    assert await find_discrepancies(table.database) == []


def test_quarters_run_back_over_the_new_year():
    assert previous_season(Ladder(EVERYWHERE, season=20271)).season == 20264
    assert previous_season(Ladder(SERVER, season=11)).season == 10


async def everything_stored(database):
    async with database.transaction(read_only=True) as snapshot:
        return str(
            [
                [tuple(row) for row in await snapshot.fetch(f"SELECT * FROM {name}")]
                for name in await snapshot.table_names()
            ]
        )


async def test_a_forgotten_person_is_in_no_table(table):
    await table.duel(X_WINS), await table.duel([0], BEN, ANN), await table.start(CAT, opponent=ANN)
    before = await load_entry(table.database, Ladder(SERVER), BEN.id)
    await forget(table.service, ANN)
    stored = await everything_stored(table.database)
    assert ANN.id not in stored and "Ann" not in stored and BEN.id in stored
    assert (await load_entry(table.database, Ladder(SERVER), BEN.id)).standing == before.standing


async def test_a_removed_servers_data_goes_after_30_days_unless_it_comes_back(table):
    database, other = table.database, 9 << 22
    await table.duel(DRAW), await table.duel(DRAW, place=Place(other, 9))
    await note_membership(database, Shards(), set(), table.now)
    await note_membership(database, Shards(), {other}, table.now + DAY)
    assert await purge_removed_servers(database, table.now + 29 * DAY) == 0
    assert await purge_removed_servers(database, table.now + 30 * DAY) == 1
    stored = await everything_stored(database)
    assert str(SERVER) not in stored and str(other) in stored
    assert await find_discrepancies(database) == []


async def test_the_charts_history_stays_bounded_and_drops_no_game(table):
    await record(table, ANN, WINS[:1] * 400 + DRAWS[:1] * 100)
    await compact_tallies(table.database)
    tallies = await load_tallies(table.database, "3x3")
    assert len(tallies) <= MOST_TALLIES
    assert [sum(column) for column in list(zip(*tallies, strict=True))[2:]] == [0, 100, 400]
