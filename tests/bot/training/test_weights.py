"""Storing weights, their notes, and the queues beside them."""

import asyncio

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.training import queue_store as lessons
from bot.training.checkpoints import ClassicMetadata, ResponseMetadata, SafeMetadata
from bot.training.queue import learn_everything
from bot.training.store import (
    Kind,
    OvertakenError,
    Owner,
    load_versions,
    load_weights,
    peek_metadata,
    saving_weights,
    write_parts,
)
from learner.game.rules import BOARDS
from tests.support.table import DRAW, X_WINS

THREE, CONNECT4 = BOARDS["3x3"], BOARDS["connect4"]


async def store(database, stored):
    async with saving_weights(database, stored):
        pass


async def store_filled(database, rules, kind, value):
    stored = await load_weights(database, rules, kind)
    await store(database, stored._replace(vector=np.full_like(stored.vector, value)))


async def execute(database, sql):
    async with database.transaction() as transaction:
        await transaction.execute(sql)


@pytest.fixture
def few_parts(monkeypatch):
    """Small weights in small parts, which is quicker."""
    monkeypatch.setattr("bot.training.store.LARGEST_WHOLE", 20)
    monkeypatch.setattr("bot.training.store.PART", 20)


async def test_weights_from_a_stale_version_or_not_finite_are_refused(database):
    stored = await load_weights(database, THREE, Kind.CLASSIC)
    await store(database, stored)
    with pytest.raises(OvertakenError):
        await store(database, stored)
    with pytest.raises(ValueError, match="not finite"):
        await store(database, stored._replace(version=1, vector=stored.vector * np.inf))


@pytest.mark.parametrize(
    "damage", ["data = substr(data, 9)", "checksum = 1", "scheme = 'other'", "notes = '{'"]
)
async def test_damaged_weights_give_way_to_earlier_ones(database, damage):
    for value in (1, 2):
        await store_filled(database, THREE, Kind.CLASSIC, value)
    await execute(database, f"UPDATE weights SET {damage} WHERE version = 2")
    assert await peek_metadata(database, THREE, Kind.CLASSIC, ClassicMetadata) == ClassicMetadata()
    stored = await load_weights(database, THREE, Kind.CLASSIC)
    assert stored.vector.tolist() == [1] * 7
    await store(database, stored)


async def test_megabytes_come_back_whole_and_let_other_writers_in_between(database, rng):
    stored = await load_weights(database, CONNECT4, Kind.SAFE)
    stored = stored._replace(vector=rng.random(len(stored.vector), np.float32))
    saving, parts_seen = asyncio.create_task(store(database, stored)), set()
    while not saving.done():
        async with database.transaction() as transaction:
            parts_seen.add((await transaction.fetch("SELECT COUNT(*) FROM weight_parts"))[0][0])
    await saving
    loaded = (await load_weights(database, CONNECT4, Kind.SAFE)).vector
    assert loaded.dtype == np.float32 and np.array_equal(loaded, stored.vector)
    assert len(parts_seen) > 10


async def test_only_the_parts_of_kept_versions_and_of_the_next_one_stay(database, few_parts):
    stale = await load_weights(database, THREE, Kind.CLASSIC)
    await store_filled(database, THREE, Kind.CLASSIC, 1)
    with pytest.raises(OvertakenError):
        await store(database, stale)
    on_its_way = Owner("3x3", Kind.CLASSIC, 4, 0)
    await write_parts(database, on_its_way, b"1")
    for value, parts in ((2, {1: 3, 2: 3, 4: 1}), (3, {2: 3, 3: 3, 4: 1})):
        await store_filled(database, THREE, Kind.CLASSIC, value)
        rows = await database.fetch("SELECT version, COUNT(*) FROM weight_parts GROUP BY version")
        assert dict(map(tuple, rows)) == parts


async def test_a_missing_part_is_damage(database, few_parts):
    for value in (1, 2):
        await store_filled(database, THREE, Kind.CLASSIC, value)
    await execute(database, "DELETE FROM weight_parts WHERE version = 2 AND part = 1")
    assert (await load_versions(database, THREE, Kind.CLASSIC))[2] is None
    assert (await load_weights(database, THREE, Kind.CLASSIC)).vector.tolist() == [1] * 7


def test_notes_keep_the_keys_of_the_first_format():
    assert ResponseMetadata(7, 3).to_json() == '{"lessons": 7, "safe": 3}'
    assert SafeMetadata.from_json('{"holes": 0, "trained": 5}').is_strong
    assert not SafeMetadata.from_json('{"holes": 2, "trained": 5}').is_strong
    assert ClassicMetadata.from_json('{"lessons": 2, "latest": 1}') == ClassicMetadata(lessons=2)


@given(st.builds(SafeMetadata, st.integers(0), st.none() | st.integers(0), st.floats(0, 1)))
def test_notes_survive_storage(metadata):
    assert SafeMetadata.from_json(metadata.to_json()) == metadata


async def test_drills_and_effects_are_bounded(table, monkeypatch):
    monkeypatch.setattr(lessons, "MOST_DRILLS", 1)
    monkeypatch.setattr(lessons, "EFFECTS_KEPT", 2)
    games = [await table.duel(moves) for moves in (X_WINS, DRAW, X_WINS)]
    await learn_everything(table.database)
    kept = [await lessons.load_effect(table.database, game) is not None for game in games]
    async with table.database.transaction() as transaction:
        await lessons.add_drills(transaction, games)
    assert kept == [False, True, True] and await lessons.count_drills(table.database) == {"3x3": 1}
