"""A deleted person stays deleted, whatever was on its way, and can still start afresh."""

import asyncio
import json

import pytest

from bot.db.database import write
from bot.db.schema import open_database
from bot.erasure import store as erasure
from bot.errors import RefusedError, StorageUnavailableError
from bot.features.operations.recount import find_discrepancies
from bot.features.privacy.service import begin_deletion, finish_deletion
from bot.games.duels import accept
from bot.games.game import Status
from bot.games.rematches import rematch
from bot.games.service import NewGame, OutOfDateError
from bot.players.deletions import is_deleted
from bot.players.person import ANYONE, Person
from bot.players.servers import change_server
from bot.players.store import load_record
from bot.ratings.enrolment import join_global
from bot.runtime.clock import DAY, HOUR, MINUTE, SECOND, wall_clock
from bot.runtime.config import Settings
from tests.support.results import WINS, everything_stored, record, standing
from tests.support.table import ANN, BEN, CAT, HERE, SERVER, X_WINS, Table, forget, sqlite_only


async def assert_gone(table):
    stored = await everything_stored(table.database)
    assert ANN.id not in stored and "Ann" not in stored
    assert await find_discrepancies(table.database) == []


async def test_a_forgotten_person_is_in_no_table_and_can_start_afresh(table):
    await table.duel(X_WINS), await table.duel([0], BEN, ANN), await table.start(CAT, opponent=ANN)
    before = await standing(table, BEN)
    await forget(table.service, ANN)
    await assert_gone(table)
    assert await standing(table, BEN) == before
    await table.play_out()
    assert sum((await load_record(table.database, ANN.id, SERVER))[2:5]) == 1


async def test_whatever_races_with_a_deletion_leaves_nothing(table):
    async def after(turns, work):
        for _ in range(turns):
            await asyncio.sleep(0.001)
        with pytest.raises((RefusedError, OutOfDateError, StopAsyncIteration)):
            await work
            raise StopAsyncIteration

    service = table.service
    for turns in range(0, 15, 3):
        table.now += SECOND
        old, running = await table.duel(X_WINS), await table.duel(X_WINS[:-1], ANN, CAT)
        offer = await table.start(BEN, opponent=ANYONE)
        await asyncio.gather(
            forget(service, ANN),
            after(turns, rematch(service, old.id, NewGame(f"r{turns}", BEN, HERE))),
            after(turns, service.start(NewGame(f"c{turns}", CAT, HERE, ANN))),
            after(turns, service.start(NewGame(f"p{turns}", ANN, HERE))),
            after(turns, service.move(running.id, running.revision, ANN, X_WINS[-1])),
            after(turns, accept(service, offer.id, ANN)),
            after(turns, join_global(table.database, ANN, True, table.now)),
        )
        await assert_gone(table)


@sqlite_only
async def test_a_challenge_that_a_deletion_overtook_is_cancelled_without_them(table):
    await forget(table.service, ANN)
    with pytest.raises(RefusedError, match="no_challenges"):
        await table.start(BEN, opponent=ANN)
    await assert_gone(table)
    table.now += SECOND
    assert (await table.start(BEN, opponent=ANN)).status is Status.OFFERED


@sqlite_only
async def test_someone_who_starts_afresh_can_accept_an_older_open_challenge(table):
    offer = await table.start(BEN, opponent=ANYONE)
    await forget(table.service, ANN)
    table.now += SECOND
    assert (await accept(table.service, offer.id, ANN)).status is Status.RUNNING


async def test_a_deletion_waits_for_a_writer_that_has_already_asked(table):
    async with table.database.transaction() as transaction:
        assert not await is_deleted(transaction, ANN.id, table.now)
        deleting = asyncio.create_task(forget(table.service, ANN))
        await asyncio.sleep(0.3)
        await transaction.execute("INSERT INTO do_not_disturb VALUES ($1)", ANN.id)
    await deleting
    await assert_gone(table)


async def test_a_long_history_goes_in_portions_and_a_crash_is_made_good(table, monkeypatch):
    async def crash(*_):
        raise StorageUnavailableError

    monkeypatch.setattr(erasure, "PORTION", 4)
    await record(table, ANN, WINS[:14], BEN)
    with monkeypatch.context() as patch, pytest.raises(StorageUnavailableError):
        patch.setattr(erasure, "lock_players", crash)
        await forget(table.service, ANN)
    assert len(await table.database.fetch("SELECT 1 FROM games WHERE x = 'deleted'")) == 14
    assert await find_discrepancies(table.database) == []
    await finish_deletion(table.service, ANN.id)
    await assert_gone(table)


async def test_a_deletion_that_is_taken_up_again_takes_the_name_off_the_boards_it_ended(table):
    async def crash(_):
        raise StorageUnavailableError

    await table.duel(X_WINS)
    running = await table.duel(X_WINS[:2])
    for attempt in range(2):
        table.now += MINUTE * (1 + attempt)
        await begin_deletion(table.service, ANN.id)
        with pytest.raises(StorageUnavailableError):
            await finish_deletion(table.service, ANN.id, crash)
    await finish_deletion(table.service, ANN.id, table.show)
    (shown,) = table.shown
    assert (shown.id, shown.place, shown.outcome.winner) == (running.id, HERE, "o")
    assert "Ann" not in str(shown)


@sqlite_only
async def test_a_deletion_that_is_over_is_not_taken_up_again(table):
    await forget(table.service, ANN)
    table.now += SECOND
    game = await table.start()
    await finish_deletion(table.service, ANN.id)
    assert (await table.service.load(game.id)).status is Status.RUNNING


async def test_what_is_kept_under_an_alias_expires(table):
    await table.duel(X_WINS)
    await forget(table.service, ANN)
    for days, aliases in (29, 4), (2, 1), (60, 0):
        table.now += days * DAY
        await table.context.tidy()
        assert (await everything_stored(table.database)).count("~") == aliases


@sqlite_only
async def test_while_a_deletion_goes_on_they_start_and_accept_nothing(table):
    offer = await table.start(BEN, opponent=ANYONE)
    await begin_deletion(table.service, ANN.id)
    for attempt in table.start(), accept(table.service, offer.id, ANN):
        with pytest.raises(RefusedError, match="being_deleted"):
            await attempt
    assert (await table.service.load(offer.id)).status is Status.OFFERED


async def test_deleting_does_not_shorten_a_cooldown_and_keeps_it_no_longer(table):
    await change_server(table.database, SERVER, lambda old: old._replace(cooldown=HOUR), table.now)
    await table.start()
    for _ in range(2):
        table.now += 29 * MINUTE
        await forget(table.service, ANN)
        await table.context.tidy()
        table.now += SECOND
        with pytest.raises(RefusedError, match="cooldown"):
            await table.start()
    await assert_gone(table)
    table.now += 2 * MINUTE
    await table.start()
    await table.context.tidy()
    assert not await table.database.fetch("SELECT * FROM cooldowns")


async def test_someone_who_came_back_stays_when_the_note_of_their_deletion_expires(table):
    await forget(table.service, ANN)
    table.now += DAY
    await table.duel(X_WINS)
    for _ in range(2):
        table.now += 100 * DAY
        await table.context.tidy()
    assert table.database.ledger.deletions() and await standing(table, ANN)
    assert not await table.database.fetch("SELECT 1 FROM deletions")


@sqlite_only
async def test_a_deletion_from_another_database_applies_only_if_it_is_news(table, tmp_path):
    table.now = wall_clock() - 9 * DAY
    await table.duel(X_WINS, BEN, CAT)
    async with open_database(Settings(tmp_path / "other")) as other:
        elsewhere = Table(other)
        elsewhere.now = table.now + DAY
        for person in ANN, BEN:
            await forget(elsewhere.service, person)
    table.now += 2 * DAY
    await table.duel(X_WINS)
    table.database.ledger.add_deletions(other.ledger.deletions())
    await table.context.tidy()
    stored = await everything_stored(table.database)
    assert ANN.id in stored and BEN.id not in stored


async def test_a_deletion_takes_their_damaged_rows_and_nobody_elses(table):
    for number, player in enumerate([ANN.id, "Zoë", "Zoë Two", "e"]):
        await write(
            table.database,
            "INSERT INTO damaged_rows VALUES ('players', '', $1, 0, '', $2, 0)",
            number,
            json.dumps({"player": player}),
        )
    for player in ANN.id, "Zoë", "e":
        await forget(table.service, Person(player, ""))
    assert [row[0] for row in await table.database.fetch("SELECT found_at FROM damaged_rows")] == [
        2
    ]
