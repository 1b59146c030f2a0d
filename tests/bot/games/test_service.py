"""The game service, on both databases."""

import asyncio
import random
from contextlib import suppress

import hypothesis
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.db.key_values import load_value, save_value
from bot.db.schema import open_database
from bot.errors import RefusedError, StorageUnavailableError
from bot.features.operations.recount import find_discrepancies
from bot.games import duels
from bot.games import service as playing
from bot.games.game import Place, Status
from bot.games.rematches import rematch
from bot.games.results import Results, Step, finished
from bot.games.service import NewGame, OutOfDateError, Reply
from bot.games.store import open_games_of
from bot.players.person import ANYONE, THE_BOT
from bot.players.servers import Shards, change_server, note_membership, purge_removed_servers
from bot.players.store import load_record
from bot.runtime.clock import DAY
from bot.runtime.config import Settings
from bot.training.learners import catch_up_classic
from bot.training.opponent import Opponent
from learner.game.rules import BOARDS, Outcome, Side, Termination
from tests.support.table import ANN, BEN, CAT, MOVE_TIME, SERVER, X_WINS, Table, forget, sqlite_only


async def test_with_no_board_it_is_the_servers_or_else_the_one_last_moved_on(table):
    async def default(person=ANN):
        return (await table.start(person)).rules.name

    assert await default() == "3x3"
    earlier = await table.duel([0, 1], rules=BOARDS["5x5"])
    await table.duel([0, 4, 1, 5, 2, 6, 3], rules=BOARDS["4x4"])
    untouched = await table.start(rules=BOARDS["vanishing"], side=Side.O)
    assert [await default(), await default(CAT)] == ["4x4", "3x3"]
    await table.service.resign(untouched.id, ANN)
    assert await default() == "4x4"
    await table.move(earlier, 2)
    assert await default() == "5x5"
    await change_server(table.database, SERVER, lambda s: s._replace(board="3x3"), table.now)
    assert await default() == "3x3"


@sqlite_only
async def test_sides_alternate_unless_one_is_asked_for(table):
    sides = [(await table.start(side=side)).side_of(ANN.id) for side in (None, None, Side.O, None)]
    assert "".join(sides) == "xoox"


async def test_a_game_is_stored_as_it_was_returned(table):
    game = await table.move(await table.start(side=Side.X, rules=BOARDS["5x5"]), 12)
    table.restart()
    assert await table.service.load(game.id) == game and len(game.moves) == 2


async def test_a_step_joins_the_transaction_that_stores_a_result(table):
    async def fail(transaction, games, now):
        await save_value(transaction, "written by", "a step")
        raise OSError

    game = await table.duel(X_WINS[:-1])
    results = Results(table.database, [Step(finished, fail)], lambda: table.now)
    moved = game._replace(revision=game.revision + 1)
    with pytest.raises(StorageUnavailableError):
        await results.save([moved.closed(Status.FINISHED, 1, Outcome(None, Termination.FULL))])
    assert await load_value(table.database, "written by") is None
    assert await results.save([moved, moved]) == [moved, None]


@sqlite_only
async def test_one_bad_game_does_not_fail_the_clicks_that_came_with_it(table):
    bad, good = await table.duel([0]), await table.duel([0])
    closing = (table.service.close(g, Status.CANCELLED) for g in (bad._replace(place=None), good))
    failure, closed = await asyncio.gather(*closing, return_exceptions=True)
    assert isinstance(failure, Exception) and closed.status is Status.CANCELLED


@sqlite_only
async def test_leaving_before_ones_own_first_move_costs_nothing(table):
    ends = [await table.service.resign((await table.duel([4])).id, who) for who in (ANN, BEN)]
    assert [game.status for game in ends] == [Status.FINISHED, Status.CANCELLED]


async def test_one_person_cannot_ping_another_again_and_again(table):
    async def pings(person=ANN):
        challenge = await table.start(person, opponent=BEN)
        allowed = await duels.may_ping(table.service, challenge)
        await duels.end_challenge(table.service, challenge.id, person, Status.WITHDRAWN)
        return allowed

    assert [await pings(), await pings(), await pings(CAT)] == [True, False, True]
    await table.duel(X_WINS)
    assert [await pings(), await pings()] == [True, False]
    table.now += duels.QUIET + 1
    assert await pings()
    await forget(table.service, ANN)
    table.now += DAY // 100
    assert not await pings()


async def test_a_server_without_the_bot_user_is_kept_while_people_play_there(table):
    await table.duel(X_WINS)
    await note_membership(table.database, Shards(), set(), table.now)
    for _ in range(3):
        table.now += 20 * DAY
        await table.duel(X_WINS)
        assert await purge_removed_servers(table.database, table.now) == 0
    assert await purge_removed_servers(table.database, table.now + 31 * DAY) == 1


async def test_of_racing_moves_one_is_made_even_across_processes(table):
    game, other = await table.start(side=Side.X), Table(table.database)
    moves = [t.service.move(game.id, 0, ANN, cell) for cell in range(4) for t in (table, other)]
    results = await asyncio.gather(*moves, return_exceptions=True)
    assert sum(isinstance(result, OutOfDateError) for result in results) == 7
    assert (await table.service.load(game.id)).revision == 1


async def test_games_that_end_at_once_in_two_processes_are_all_counted(settings, table):
    async with open_database(settings) as second:
        tables = table, Table(second)
        running = [
            await table.duel(X_WINS[:-1], *random.Random(n).sample((ANN, BEN, CAT), 2))
            for n in range(20)
        ]
        await asyncio.gather(*(tables[n % 2].move(game, 2) for n, game in enumerate(running)))
        await asyncio.gather(*(catch_up_classic(t.database) for t in tables))
    records = [await load_record(table.database, person.id, SERVER) for person in (ANN, BEN, CAT)]
    assert sum(r.won for r in records) == sum(r.lost for r in records) == 20
    assert await find_discrepancies(table.database) == []


async def test_open_games_are_limited_but_challenges_block_only_their_maker(table, monkeypatch):
    monkeypatch.setattr(playing, "MOST_OPEN_GAMES", 3)
    results = await asyncio.gather(
        *(table.start(opponent=BEN) for _ in range(5)), return_exceptions=True
    )
    assert [result.key for result in results if isinstance(result, Exception)] == [
        "refused.too_many_games"
    ] * 2
    assert (await table.start(BEN)).status is Status.RUNNING


@pytest.mark.parametrize("fault", ["PRAGMA query_only = ON", "PRAGMA max_page_count = 1"])
async def test_a_read_only_or_full_database_refuses_cleanly_and_recovers(tmp_path, fault):
    async with open_database(Settings(tmp_path)) as database:
        table = Table(database)
        async with database.transaction() as transaction:
            await transaction.execute(fault)
        with pytest.raises(StorageUnavailableError):
            for _ in range(90):
                await table.play_out()
        assert (await table.play_out()).outcome and await find_discrepancies(database) == []


ACTIONS = [
    "start",
    "challenge",
    "move",
    "move",
    "move",
    "move",
    "stale",
    "resign",
    "accept",
    "accept",
    "decline",
    "rematch",
    "wait",
    "restart",
    "learn",
]
steps = st.tuples(st.sampled_from(ACTIONS), st.sampled_from([ANN, BEN, CAT]), st.integers(0, 8))


async def act(table, ids, action, person, number):
    service, key = table.service, ids[-1 - number % 2 % len(ids)]
    if action in ("start", "challenge"):
        opponent = THE_BOT if action == "start" else (ANYONE, BEN)[number % 2]
        ids.append((await table.start(person, opponent=opponent)).id)
    elif action in ("move", "stale"):
        revision = (await service.load(key)).revision - (action == "stale")
        table.receipts.note(await service.move(key, revision, person, number))
    elif action == "rematch":
        ids.append(
            (await rematch(service, key, NewGame("spare", person, Place(SERVER, 7)))).game.id
        )
    elif action == "resign":
        await service.resign(key, person)
    elif action == "accept":
        await duels.accept(service, key, person)
    elif action == "decline":
        ending = (Status.DECLINED, Status.WITHDRAWN)[number % 2]
        await duels.end_challenge(service, key, person, ending)
    elif action == "wait":
        await table.wait(MOVE_TIME)
    elif action == "learn":
        await catch_up_classic(table.database)
    else:
        table.restart()


@hypothesis.settings(max_examples=12)
@given(script=st.lists(st.lists(steps, min_size=1, max_size=3), min_size=10, max_size=25))
def test_any_order_of_events_keeps_every_move_and_every_count(tmp_path_factory, script):
    async def attempt(table, ids, step):
        with suppress(RefusedError, OutOfDateError):
            await act(table, ids, *step)

    async def run():
        async with open_database(Settings(tmp_path_factory.mktemp("data"))) as database:
            table, known = Table(database), {}
            ids = [(await table.duel([4, 0, 8])).id]
            for together in script:
                await asyncio.gather(*(attempt(table, ids, step) for step in together))
                for game in await asyncio.gather(*map(table.service.load, set(ids))):
                    old = known.get(game.id, game)
                    assert game.moves[: len(old.moves)] == old.moves
                    # A result may be shown later, and be given time for that.
                    as_before = game._replace(shown=old.shown, deadline=old.deadline)
                    assert old.finished_at is None or as_before == old
                    assert game.position.outcome in (None, game.outcome)
                    known[game.id] = game
            table.restart()
            for _ in range(3):
                await table.wait(MOVE_TIME)
            assert not [
                game for p in (ANN, BEN, CAT) for game in await open_games_of(database, p.id)
            ]
            assert await find_discrepancies(database) == []

    asyncio.run(run())


@sqlite_only
async def test_one_reply_without_its_search_marks_the_game_as_hurried(table, monkeypatch):
    in_time = iter([True, False, True])

    async def reply(self, game):
        return Reply(game.position.legal_moves()[-1], next(in_time))

    monkeypatch.setattr(Opponent, "reply", reply)
    game, hurried = await table.start(rules=BOARDS["5x5"], side=Side.X), []
    for cell in (0, 1, 5):
        game = await table.move(game, cell)
        hurried.append((await table.service.load(game.id)).hurried)
    assert hurried == [False, True, True]
