"""Storing weights and their notes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.training.checkpoints import ChampionMetadata, ClassicMetadata, ResponseMetadata
from bot.training.curves import MOST_POINTS, Point, with_point
from bot.training.store import (
    Kind,
    OvertakenError,
    load_versions,
    load_weights,
    peek_metadata,
    save_weights,
)
from learner.game.rules import BOARDS

THREE, CONNECT4 = BOARDS["3x3"], BOARDS["connect4"]


async def store(database, stored):
    async with database.transaction() as transaction:
        await save_weights(transaction, stored)


async def store_filled(database, rules, kind, value):
    stored = await load_weights(database, rules, kind)
    await store(database, stored._replace(vector=np.full_like(stored.vector, value)))


async def execute(database, sql):
    async with database.transaction() as transaction:
        await transaction.execute(sql)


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


async def test_megabytes_come_back_whole(database, rng):
    stored = await load_weights(database, CONNECT4, Kind.CHAMPION)
    await store(
        database, stored := stored._replace(vector=rng.random(len(stored.vector), np.float32))
    )
    loaded = (await load_weights(database, CONNECT4, Kind.CHAMPION)).vector
    assert loaded.dtype == np.float32 and np.array_equal(loaded, stored.vector)


async def test_weights_that_were_stored_in_parts_open_and_go_with_their_version(database):
    await store_filled(database, THREE, Kind.CLASSIC, 1)
    for part, piece in ((1, "substr(data, 21)"), (0, "substr(data, 1, 20)")):
        columns = f"board, kind, version, checksum, {part}, {piece}"
        await execute(database, f"INSERT INTO weight_parts SELECT {columns} FROM weights")
    await execute(database, "UPDATE weights SET data = substr(data, 1, 0)")
    assert (await load_weights(database, THREE, Kind.CLASSIC)).vector.tolist() == [1] * 7
    await execute(database, "DELETE FROM weight_parts WHERE part = 1")
    assert await load_versions(database, THREE, Kind.CLASSIC) == {1: None}
    for value in (2, 3):
        await store_filled(database, THREE, Kind.CLASSIC, value)
    assert await database.fetch("SELECT 1 FROM weight_parts") == []


def test_a_curve_stays_bounded_and_keeps_its_ends():
    curve = []
    for games in range(0, 10**6, 1000):
        curve = with_point(curve, Point(games, {}))
    assert len(curve) == MOST_POINTS and [curve[i].games for i in (0, 1, -1)] == [0, 1000, 999_000]


def test_notes_keep_the_keys_of_the_first_format():
    assert ResponseMetadata(3, people_games=7).to_json() == '{"lessons": 7, "safe": 3}'
    assert ChampionMetadata.from_json('{"holes": 0, "trained": 5}').is_strong
    assert not ChampionMetadata.from_json('{"holes": 2, "trained": 5}').is_strong
    assert ClassicMetadata.from_json('{"lessons": 2, "latest": 1}') == ClassicMetadata(
        people_games=2
    )


@given(st.builds(ChampionMetadata, st.integers(0), st.none() | st.integers(0), st.floats(0, 1)))
def test_notes_survive_storage(metadata):
    assert ChampionMetadata.from_json(metadata.to_json()) == metadata
