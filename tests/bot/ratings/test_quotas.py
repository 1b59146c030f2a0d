"""Allowances, and the ways round them that must not work."""

import asyncio
import threading

import pytest

from bot.features.operations.recount import find_discrepancies
from bot.games.deadlines import Delivery
from bot.games.duels import accept, end_challenge
from bot.games.eligibility import Counting, NoGain
from bot.games.game import Status
from bot.games.text import heading
from bot.locales.translator import Translator
from bot.players.person import EVERYWHERE
from bot.players.servers import change_server
from bot.players.store import load_record
from bot.ratings.enrolment import join_global, set_removed
from bot.ratings.quotas import SAME_LEVEL, SAME_PERSON, sides_that_slipped
from bot.ratings.text import rating_lines
from bot.runtime.clock import DAY
from learner.agents.levels import Level
from learner.game.match import blocker, play_game, random_player
from learner.game.rules import BOARDS, Position, Side
from learner.search.solver import Solver
from tests.support.results import DRAWS, LOSSES, WINS, everything_stored, record, standing
from tests.support.table import ANN, BEN, CAT, HERE, MOVE_TIME, SERVER, X_WINS, forget, sqlite_only

DAN = CAT._replace(id="404040404", name="Dan")


@sqlite_only
async def test_a_repeated_line_earns_nothing_even_mirrored_but_can_still_cost(table):
    first, rules = await record(table, ANN, WINS[:1]), WINS[0].rules
    mirrored = [Position(rules, [way[c] for c in WINS[0].moves]) for way in rules.symmetries]
    assert (await record(table, ANN, mirrored)).rating == first.rating
    once = await record(table, ANN, LOSSES[:1])
    assert (await record(table, ANN, LOSSES[:1])).rating.value < once.rating.value
    again = await table.duel(WINS[0].moves)
    assert "same moves" in rating_lines(Translator(), again)[1] and again.eligibility.teachers == {
        Side.O
    }


@sqlite_only
async def test_safe_draws_stop_paying(table):
    assert len(DRAWS) > 6
    capped = await record(table, ANN, DRAWS[:5], level=Level.MASTER)
    later = await record(table, ANN, DRAWS[5:], level=Level.MASTER)
    assert later.rating == capped.rating and capped.displayed > 800


@sqlite_only
async def test_a_draw_that_cannot_raise_a_rating_does_not_lower_it(table):
    strong = await record(table, ANN, WINS[:30], level=Level.MASTER)
    once = await record(table, ANN, DRAWS[:1])
    assert once.displayed < strong.displayed
    assert (await record(table, ANN, DRAWS[:1])).rating == once.rating
    capped = await record(table, ANN, DRAWS[1:5])
    assert (await record(table, ANN, DRAWS[5:])).rating == capped.rating


@sqlite_only
async def test_an_opponent_stops_counting_until_next_month_and_the_board_says_so(table):
    capped = await record(table, ANN, WINS[:10], BEN)
    await change_server(table.database, SERVER, lambda old: old._replace(season=2), table.now)
    offer = await table.start(opponent=BEN)
    for game in offer, await table.duel([0]), await table.duel(WINS[10].moves):
        assert "unrated" in heading(Translator(), game)[-1]
        assert "10 games together in 30 days" in rating_lines(Translator(), game)[0]
    assert (await standing(table, ANN)).rating == capped.rating
    assert await standing(table, ANN, season=2) is None
    table.now += 31 * DAY
    assert (await record(table, ANN, WINS[20:21], BEN)).displayed > capped.displayed


@sqlite_only
async def test_a_game_left_running_is_rated_though_the_allowance_is_spent_meanwhile(table):
    slow = await table.move(await table.start(side=Side.X, level=Level.MEDIUM), 0)
    before = await record(table, ANN, WINS[: SAME_LEVEL.limit])
    assert (await table.start(level=Level.MEDIUM)).eligibility.counting is Counting.SAME_LEVEL
    await table.service.resign(slow.id, ANN)
    assert (await standing(table, ANN)).displayed < before.displayed


@sqlite_only
async def test_a_win_kept_back_until_the_losses_are_in_earns_nothing(table):
    for person, losses, no_gain in (ANN, 3, None), (BEN, 4, NoGain.HELD_BACK):
        game = await table.start(person, side=Side.X, level=Level.MEDIUM)
        await record(table, person, LOSSES[:losses])
        won = game._replace(moves=WINS[0].moves)
        assert (
            await table.service.close(won, Status.FINISHED, WINS[0].outcome)
        ).eligibility.x.no_gain is no_gain


async def test_games_that_never_got_going_spend_nothing(table):
    await record(table, ANN, WINS[: SAME_PERSON.limit - 1], BEN)
    await end_challenge(table.service, (await table.start(opponent=BEN)).id, BEN, Status.DECLINED)
    await table.service.resign((await table.start(opponent=BEN)).id, ANN)
    await table.service.resign((await table.duel([0])).id, BEN)
    await table.duel([])
    await table.wait(MOVE_TIME)
    offers = [await table.start(opponent=BEN) for _ in range(2)]
    accepted = [await accept(table.service, offer.id, BEN) for offer in offers]
    assert [game.eligibility.counts for game in offers + accepted] == [True, True, True, False]


@sqlite_only
async def test_cancelling_cannot_save_games_up_for_the_next_period(table):
    spare = await table.duel([])
    table.now += SAME_PERSON.period
    await record(table, ANN, WINS[: SAME_PERSON.limit], BEN)
    await table.service.resign(spare.id, ANN)
    assert not (await table.duel([])).eligibility.counts


@pytest.mark.parametrize("deletes_first", [False, True])
async def test_removal_outlives_deletion_until_a_manager_lifts_it(table, deletes_first):
    await record(table, ANN, WINS[:1])
    if deletes_first:
        await forget(table.service, ANN)
    await set_removed(table.database, ANN.id, SERVER, True)
    if not deletes_first:
        await forget(table.service, ANN)
    assert ANN.id not in await everything_stored(table.database)
    table.now += DAY
    game = await table.duel(X_WINS)
    assert "Rated only globally" in rating_lines(Translator(), game)[0]
    assert await standing(table, ANN) is await standing(table, BEN) is None
    assert (await standing(table, BEN, EVERYWHERE)).lost == 1
    await set_removed(table.database, ANN.id, SERVER, False)
    assert (await record(table, ANN, WINS[1:2])).on_table


@sqlite_only
async def test_a_second_account_gains_its_owner_nothing_by_deleting_its_data(table):
    for number, win in enumerate(WINS[:18], 1):
        plain, deleting = await record(table, ANN, [win], BEN), await record(table, CAT, [win], DAN)
        if number % 3 == 0:
            await forget(table.service, DAN)
    assert deleting.displayed == pytest.approx(plain.displayed, abs=10)


async def test_allowances_hold_when_both_delete(table):
    await record(table, ANN, WINS[: SAME_PERSON.limit], BEN)
    await forget(table.service, ANN), await forget(table.service, BEN)
    stored = await everything_stored(table.database)
    assert ANN.id not in stored and BEN.id not in stored
    table.now += DAY
    assert not (await table.duel([])).eligibility.counts


@sqlite_only
async def test_the_cap_on_teaching_outlives_deletion(table):
    thrown, taught = [(0, 3, 1, 4, c, 5) for c in (6, 7, 8)] * 3, 0
    for moves in thrown:
        table.now += 1000
        taught += Side.X in (await table.duel(moves)).eligibility.teachers
        await forget(table.service, ANN)
    assert taught == 4


async def abandon(table, game):
    table.delivery = Delivery.GONE
    await table.wait(MOVE_TIME)
    game = await table.service.load(game.id)
    assert game.status is Status.ABANDONED and await find_discrepancies(table.database) == []
    return game


@pytest.mark.parametrize("private", [False, True])
async def test_deleting_a_board_costs_what_losing_does_but_is_no_result(table, private):
    games, place = [], HERE._replace(private=private)
    for person in ANN, BEN:
        before = await record(table, person, WINS[:3])
        game = await table.start(person, place, side=Side.X, level=Level.MEDIUM)
        games.append(game._replace(moves=(1, 4, 7, 0), revision=1))
    (_, resigning) = saved = await table.context.results.save(games)
    await table.service.resign(resigning.id, BEN)
    table.receipts.note(saved[0])
    await abandon(table, saved[0])
    own, honest = [await standing(table, person, EVERYWHERE) for person in (ANN, BEN)]
    assert own.displayed == honest.displayed < before.displayed and own.lost == 0
    assert (await standing(table, ANN)).displayed == (honest if private else before).displayed
    assert (await load_record(table.database, ANN.id, SERVER)).lost == 0


@pytest.mark.parametrize(
    ("moves", "pays"), [((0, 1, 4, 8, 6), BEN), ((0, 1, 4, 8), BEN), ((4, 0), None)]
)
@sqlite_only
async def test_only_the_one_who_was_losing_pays_for_a_duel_that_vanished(table, moves, pays):
    await abandon(table, await table.duel(moves))
    for person in ANN, BEN:
        after = await standing(table, person, EVERYWHERE)
        assert after.displayed < 800 if person is pays else after is None


@sqlite_only
async def test_the_search_for_who_pays_holds_up_no_other_game(table, monkeypatch):
    searching, played = threading.Event(), threading.Event()

    def slow_search(*_):
        searching.set()
        return played.wait(10)

    monkeypatch.setattr(Solver, "can_win", slow_search)
    closing = asyncio.create_task(table.service.close(await table.duel([4]), Status.ABANDONED))
    await asyncio.to_thread(searching.wait, 10)
    assert (await table.play_out(DAN)).outcome and not closing.done()
    played.set()
    assert (await closing).eligibility.x.no_gain is NoGain.ABANDONED


@sqlite_only
async def test_beating_new_accounts_pays_a_regular_little(table):
    regular = await record(
        table, ANN, [g for pair in zip(WINS, LOSSES[:15], strict=False) for g in pair]
    )
    for number, win in enumerate(WINS[20:25]):
        after = await record(table, ANN, [win], DAN._replace(id=str(number)))
    assert 0 < after.displayed - regular.displayed < 25


@sqlite_only
async def test_removal_and_joining_each_touch_only_their_own_tables(table):
    await record(table, ANN, WINS[:1])
    await join_global(table.database, ANN, True, table.now)
    await set_removed(table.database, ANN.id, SERVER, True)
    assert (await standing(table, ANN, EVERYWHERE)).on_table
    await join_global(table.database, ANN, True, table.now)
    assert not (await standing(table, ANN)).on_table


@pytest.mark.parametrize("rules", BOARDS.values(), ids=BOARDS)
def test_a_slip_is_a_move_that_overlooks_a_win_or_a_block(rules, rng):
    def careful(position, rng):
        return (random_player if rng.random() < 0.3 else blocker)(position, rng)

    found = set()
    for _ in range(60):
        final, _ = play_game(Position(rules), dict.fromkeys(Side, careful), rng)
        turns = zip(final.history(), final.moves, strict=False)
        slipped = {position.turn for position, cell in turns if position.overlooks(cell)}
        assert sides_that_slipped(final) == slipped
        found.add(len(slipped))
    assert {0, 1} <= found
