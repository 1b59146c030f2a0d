"""Clocks, outages and reminders, on both databases."""

import shutil
from pathlib import Path

import pytest

from bot.db.schema import open_database
from bot.games.deadlines import Delivery
from bot.games.game import Place, Status
from bot.games.receipts import unshown_games
from bot.players.servers import Shards, change_server
from bot.players.store import load_record
from bot.runtime.clock import DAY, HOUR, MINUTE, SECOND
from learner.game.rules import Outcome, Side, Termination
from tests.support.table import ANN, BEN, MOVE_TIME, SERVER, sqlite_only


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
        (False, Delivery.GONE, "abandoned"),
        (True, Delivery.GONE, "abandoned"),
        (True, Delivery.FAILED, "running"),
        (True, Delivery.ARCHIVED, "finished"),
        (False, Delivery.ARCHIVED, "abandoned"),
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
    table.outages.shard_down(0), table.outages.shard_up(1)
    assert (await expired(table, game)).status is Status.FINISHED


async def deadline_of(table, game):
    await table.timekeeper.sweep()
    return (await table.service.load(game.id)).deadline


async def test_a_reconnect_adds_only_the_time_that_its_own_shard_was_away(table):
    table.outages.shards = Shards(2, [0, 1])
    table.outages.shard_up(1)
    away, here = [await table.duel([0, 1], place=Place(SERVER, route)) for route in (7, 8)]
    await table.wait(MINUTE)
    before = [await deadline_of(table, game) for game in (away, here)]
    table.outages.shard_down(1)
    table.now, table.uptime = table.now + 2 * SECOND, table.uptime + 2
    table.outages.shard_up(1)
    after = [await deadline_of(table, game) for game in (away, here)]
    assert after == [before[0] + 2 * SECOND, before[1]]

    table.outages.shard_down(1)
    assert (await expired(table, here)).status is Status.FINISHED
    assert (await expired(table, away)).status is Status.RUNNING
    table.outages.shard_up(1)
    assert (await expired(table, away)).status is Status.FINISHED


@pytest.mark.parametrize("outage", ["restart", "storage"])
async def test_a_short_outage_does_not_restart_a_long_clock(table, outage):
    await change_server(table.database, SERVER, lambda s: s._replace(move_time=DAY), table.now)
    game = await table.duel([0, 1])
    await table.wait(HOUR)
    before = await deadline_of(table, game)
    table.now, table.uptime = table.now + 3 * SECOND, table.uptime + 3
    if outage == "restart":
        table.restart()
    else:
        table.service.storage_failures += 1
    assert await deadline_of(table, game) == before + 3 * SECOND


@pytest.mark.parametrize("damage", ["board = 'chess'", "moves = '0 0'"])
async def test_a_game_that_cannot_be_ended_is_set_aside_and_the_others_end(table, caplog, damage):
    broken, sound = await table.duel([0, 1]), await table.duel([0, 1])
    async with table.database.transaction() as transaction:
        await transaction.execute(f"UPDATE games SET {damage} WHERE id = $1", broken.id)
    assert (await expired(table, sound)).status is Status.FINISHED
    await table.wait(MOVE_TIME)
    assert caplog.text.count(f"Game {broken.id} could not be ended") == 1


@sqlite_only
async def test_an_upgrade_owes_no_board_of_a_game_that_ended_before_it(settings):
    settings.data_dir.mkdir()
    shutil.copy(Path(__file__).parents[2] / "samples" / "format-2.db", settings.database_file)
    async with open_database(settings) as database:
        ((latest,),) = await database.fetch("SELECT MAX(finished_at) FROM games WHERE message > 0")
        owed = await unshown_games(database, Shards(), latest - DAY)
    assert not any(game.finished_at for game in owed)
