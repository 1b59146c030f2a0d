"""The game service and its deadlines, on both databases."""

import asyncio
import random
from contextlib import suppress

import hypothesis
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.domain.game import ANYONE, THE_BOT, Place, Status
from bot.errors import RefusedError, StorageUnavailableError
from bot.learning.lessons import learn_everything
from bot.runtime.clock import DAY, SECOND
from bot.runtime.config import Settings
from bot.services import duels, playing
from bot.services.deadlines import Delivery
from bot.services.playing import NewGame, OutOfDateError
from bot.services.rematches import rematch
from bot.storage.clocks import Shards
from bot.storage.games import open_games_of
from bot.storage.players import load_record
from bot.storage.recount import find_discrepancies
from bot.storage.schema import open_database
from learner.board import BOARDS, Outcome, Side, Termination
from tests.support.table import ANN, BEN, CAT, MOVE_TIME, SERVER, X_WINS, Table


async def test_sides_alternate_unless_one_is_asked_for(table):
    sides = [(await table.start(side=side)).side_of(ANN.id) for side in (None, None, Side.O, None)]
    assert "".join(sides) == "xoox"


async def test_a_game_is_stored_as_it_was_returned(table):
    game = await table.move(await table.start(side=Side.X, rules=BOARDS["5x5"]), 12)
    table.restart()
    assert await table.service.load(game.id) == game and len(game.moves) == 2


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
        await asyncio.gather(*(learn_everything(t.database) for t in tables))
    records = [await load_record(table.database, person.id, SERVER) for person in (ANN, BEN, CAT)]
    assert sum(r.won for r in records) == sum(r.lost for r in records) == 20
    assert await find_discrepancies(table.database) == []


async def test_open_games_are_limited_but_challenges_block_only_their_maker(table, monkeypatch):
    monkeypatch.setattr(playing, "MOST_OPEN_GAMES", 3)
    results = await asyncio.gather(
        *(table.start(opponent=BEN) for _ in range(5)), return_exceptions=True
    )
    assert [result.key for result in results[3:]] == ["refused.too_many_games"] * 2
    assert (await table.start(BEN)).status is Status.RUNNING


async def expired(table, game):
    await table.wait(MOVE_TIME)
    return await table.service.load(game.id)


async def test_walking_away_loses_but_not_before_a_first_move(table):
    started = [await table.duel(moves) for moves in ([], [0], [0, 1])] + [
        await table.start(opponent=BEN)
    ]
    await table.wait(MOVE_TIME - 10 * SECOND)
    assert not table.shown
    ends = [await expired(table, game) for game in started]
    assert [game.status for game in ends] == ["unplayed", "unplayed", "finished", "lapsed"]
    assert ends[2].outcome == Outcome(Side.O, Termination.TIMEOUT) and all(
        game in table.shown for game in ends
    )
    assert (await load_record(table.database, ANN.id, SERVER))[2:5] == (0, 0, 1)


@pytest.mark.parametrize("outage", ["restart", "clock forward", "clock back", "frozen", "storage"])
async def test_an_outage_gives_everyone_their_time_again(table, outage):
    game = await table.duel([0, 1])
    await table.wait(MOVE_TIME - 20 * SECOND)
    if outage == "restart":
        table.now += DAY
        table.restart()
    elif outage.startswith("clock"):
        table.now += DAY if outage == "clock forward" else -DAY
    elif outage == "frozen":
        table.now, table.uptime = table.now + MOVE_TIME, table.uptime + MOVE_TIME / SECOND
    else:
        table.service.storage_failures += 1
    await table.wait(MOVE_TIME - 20 * SECOND)
    assert (await table.service.load(game.id)).status is Status.RUNNING
    assert (await expired(table, game)).outcome == Outcome(Side.O, Termination.TIMEOUT)


async def test_a_move_that_was_never_shown_is_shown_before_any_clock_runs_out(table):
    game = await table.move(await table.duel([0, 1]), 2, seen=False)
    assert (await expired(table, game)).status is Status.RUNNING and table.shown[0].moves == (
        0,
        1,
        2,
    )
    assert (await expired(table, game)).outcome == Outcome(Side.X, Termination.TIMEOUT)


@pytest.mark.parametrize(
    ("seen", "delivery", "status"),
    [
        (False, Delivery.GONE, "cancelled"),
        (True, Delivery.GONE, "abandoned"),
        (True, Delivery.FAILED, "running"),
    ],
)
async def test_a_board_out_of_reach(table, seen, delivery, status):
    game, table.delivery = await table.move(await table.duel([0, 1]), 2, seen), delivery
    assert (await expired(table, game)).status == status


async def test_only_its_own_shard_times_a_game_out(table):
    game = await table.duel([0, 1], place=Place(SERVER, route=7))
    table.outages.shards = Shards(2, [0])
    assert (await expired(table, game)).status is Status.RUNNING
    table.outages.shards = Shards(2, [1])
    table.outages.shard_up(1)
    assert (await expired(table, game)).status is Status.FINISHED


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
        table.sightings.note(await service.move(key, revision, person, number))
    elif action == "rematch":
        ids.append(
            (await rematch(service, key, NewGame("spare", person, Place(SERVER, 7)))).game.id
        )
    elif action == "resign":
        await service.resign(key, person)
    elif action in ("accept", "decline"):
        await getattr(duels, action)(service, key, person)
    elif action == "wait":
        await table.wait(MOVE_TIME)
    elif action == "learn":
        await learn_everything(table.database)
    else:
        table.restart()


@hypothesis.settings(max_examples=40)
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
                    assert old.finished_at is None or game == old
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
