"""When weights change, which ones players meet, and who may write them."""

import numpy as np
import pytest

from bot.domain.game import Person
from bot.errors import StorageUnavailableError
from bot.learning.background import BackgroundLearner
from bot.learning.in_play import WeightsInPlay, is_strong
from bot.learning.lessons import learn_everything
from bot.learning.steps import TrainingSteps
from bot.learning.undoing import roll_back
from bot.runtime.clock import DAY
from bot.runtime.workers import run_here
from bot.storage import lessons, weights
from bot.storage.weights import Kind, OvertakenError, load_weights, save_weights
from learner import classic, habits
from learner.board import BOARDS, Position, Side
from learner.brain import Level
from tests.support.table import ANN, BEN, DRAW, X_WINS

THREE = BOARDS["3x3"]


@pytest.fixture
def training(database, rng):
    return TrainingSteps(database, run_here, rng)


async def store(database, stored):
    async with database.transaction() as transaction:
        await save_weights(transaction, stored)


async def test_a_duel_is_learned_once_from_both_sides(table):
    game, expected = await table.duel(X_WINS), classic.initial_weights()
    for side in Side:
        classic.generalizer(expected, game.position, game.outcome, side)
    for _ in range(2):
        await learn_everything(table.database)
        assert (
            await load_weights(table.database, THREE, Kind.CLASSIC)
        ).vector.tolist() == expected.tolist()


@pytest.mark.parametrize("level", Level)
async def test_games_at_every_level_teach_even_a_resignation(table, level):
    await table.service.resign((await table.move(await table.start(level=level), 4)).id, ANN)
    await learn_everything(table.database)
    assert (await load_weights(table.database, THREE, Kind.CLASSIC)).vector[0] != 0.5
    await table.play_out(level=level)
    await learn_everything(table.database)
    assert (await load_weights(table.database, THREE, Kind.HABITS)).vector.any()


async def test_one_person_teaches_few_thrown_games_a_day_and_no_line_twice(table):
    async def examples_after(*lines):
        for number, moves in enumerate(lines):
            await table.duel(moves, Person(f"{table.now}-{number}", "Someone"), BEN)
        taught = [teachers for _, teachers in await lessons.load_lessons(table.database, 99)]
        await learn_everything(table.database)
        return sum("o" in teachers for teachers in taught)

    thrown = [(0, a, 1, b, 2) for a in (3, 4, 5) for b in (6, 7, 8)]
    assert await examples_after(*thrown[:6]) == 4
    table.now += DAY
    assert await examples_after(DRAW, DRAW, *thrown[6:]) == 4
    assert (await load_weights(table.database, THREE, Kind.HABITS)).vector[habits.BLOCKS] < 0.9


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
        stored = await load_weights(database, THREE, Kind.CLASSIC)
        await store(database, stored._replace(vector=np.full(7, value)))
    async with database.transaction() as transaction:
        await transaction.execute(f"UPDATE weights SET {damage} WHERE version = 2")
    stored = await load_weights(database, THREE, Kind.CLASSIC)
    assert stored.vector.tolist() == [1] * 7
    await store(database, stored)


async def test_a_failed_audit_keeps_the_weights_in_play_and_feeds_self_play(database, training):
    strong = await training.train_patterns(THREE, 20_000)
    draft = await load_weights(database, THREE, Kind.DRAFT)
    await store(database, draft._replace(vector=-draft.vector))
    after = await training.train_patterns(THREE, 10)
    assert is_strong(strong) and after.version == 1 and np.allclose(after.vector, strong.vector)
    assert (await load_weights(database, THREE, Kind.DRAFT)).notes.findings


async def test_a_few_versions_are_kept_and_one_can_come_back(database, training):
    for _ in range(7):
        await training.train_patterns(THREE, 20_000)
    versions = await weights.load_versions(database, THREE, Kind.SAFE)
    assert len(versions) == 5
    await roll_back(database, THREE, min(versions))
    assert np.array_equal(
        (await load_weights(database, THREE, Kind.SAFE)).vector, versions[min(versions)].vector
    )


async def test_a_trick_that_beat_master_is_drilled_and_stops_working(table, training):
    while not (drills := await lessons.load_drills(table.database, THREE)):
        await table.play_out(level=Level.MASTER, side=Side.X)
        await learn_everything(table.database)
    await training.train_patterns(THREE, 20_000)
    await table.in_play.refresh(table.database)
    history, brain = Position.after(THREE, drills[0]).history(), table.in_play.brain(THREE)
    replies = zip(history[1::2], drills[0][1::2], strict=False)
    assert not all(cell in brain.candidates(Level.MASTER, position) for position, cell in replies)
    assert await lessons.load_drills(table.database, THREE) == []
    assert not (await table.start(level=Level.MASTER)).still_learning


async def test_self_play_starts_with_the_smallest_board_and_rests_one_that_is_strong(database):
    lease = database.lease("trainer")
    trainer = BackgroundLearner(lease, run_here, WeightsInPlay(), self_play=True)
    await trainer.learn_from_people()
    while not is_strong(await load_weights(database, THREE, Kind.SAFE)):
        assert await trainer.practise()
    before = await weights.newest_versions(database)
    assert not {board for board, _ in before} & {"4x4", "5x5"}
    await trainer.practise()
    after = await weights.newest_versions(database)
    assert after != before and after["3x3", "draft"] == before["3x3", "draft"]
    await lease.release()


async def test_only_one_holds_a_lease_and_a_deposed_holder_cannot_write(database, settings):
    first, second = database.lease("trainer"), database.lease("trainer")
    assert await first.hold() and not await second.hold()
    if settings.database_url:
        await database.fetch(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_locks WHERE locktype = 'advisory'"
        )
    else:
        await first.release()
    assert await second.hold()
    with pytest.raises(StorageUnavailableError):
        await store(first, weights.blank(THREE, Kind.CLASSIC))
    assert not await first.hold()
    await store(second, weights.blank(THREE, Kind.CLASSIC))
    await first.release(), await second.release()
