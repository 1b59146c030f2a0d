"""Where self-play goes, and when it slows to a trickle."""

import asyncio
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.runtime.workers import run_here
from bot.training import rounds
from bot.training.background import BackgroundLearner
from bot.training.checkpoints import ClassicMetadata, DraftMetadata, SafeMetadata
from bot.training.in_play import WeightsInPlay
from bot.training.queue_store import add_drills
from bot.training.scheduler import (
    FIRST_REST,
    LONGEST_REST,
    PATIENCE,
    TRICKLE_EVERY,
    BoardSchedule,
    Scheduler,
)
from bot.training.steps import CLASSIC_ENOUGH
from bot.training.store import Kind, blank, load_weights, newest_versions, save_weights
from learner.game.rules import BOARDS
from learner.variants import VARIANTS
from tests.support.table import X_WINS, sqlite_only

THREE, FOUR, FIVE, CONNECT4 = (BOARDS[name] for name in ("3x3", "4x4", "5x5", "connect4"))
# Shares won against the baseline, after each 200,000 games of a real run.
REAL_CURVE = [0.048, 0.779, 0.803, 0.823, 0.828, 0.833, 0.835, 0.833, 0.839, 0.845, 0.842]


def checkpoint(shares):
    """Connect Four's metadata, after a full round for each share but the first."""
    curve = [(200_000 * n, {"apprentice": share, "blocker": 1.0}) for n, share in enumerate(shares)]
    trained, won = curve[-1]
    return SafeMetadata(trained, strong=True, won=won), DraftMetadata(
        trained, (), {"master": curve}
    )


def finish(board):
    audited = SafeMetadata(1, holes=0), DraftMetadata()
    board.safe, board.draft = audited if board.variant.adversary else checkpoint(REAL_CURVE)


@pytest.mark.parametrize(
    ("played", "expected"),
    [
        ("", "3x3 vanishing 4x4 connect4 5x5"),
        ("5x5", "5x5 3x3 vanishing 4x4 connect4"),
        ("3x3 5x5 connect4", "connect4 3x3 5x5 vanishing 4x4"),
    ],
)
def test_boards_that_people_play_go_first_and_then_the_quick_ones(played, expected):
    scheduler, order = Scheduler(VARIANTS.values(), now=0), []
    for board in scheduler.boards:
        board.played = board.variant.name in played.split()
    while board := scheduler.first_in_line(now=0):
        assert scheduler.awaited(now=0) is (board if board.played else None)
        order.append(board.variant.name)
        finish(board)
    assert order == expected.split()


def test_connect_four_trains_until_its_curve_is_flat():
    def can_gain(shares):
        return BoardSchedule(VARIANTS[CONNECT4], *checkpoint(shares)).can_gain

    assert [can_gain(REAL_CURVE[: n + 1]) for n in range(1, 8)] == [True] * 6 + [False]


def test_rounds_that_fail_the_gate_count_as_flat():
    safe, draft = checkpoint(REAL_CURVE[:4])
    later = replace(draft, trained=draft.trained + 600_000)
    assert not BoardSchedule(VARIANTS[CONNECT4], safe, later).can_gain


@given(st.lists(st.floats(-0.004, 0.004), min_size=4, max_size=40))
def test_luck_does_not_wake_a_flat_curve(noise):
    shares = [0.84 + luck for luck in noise]
    assert not BoardSchedule(VARIANTS[CONNECT4], *checkpoint(shares)).can_gain


def test_finished_boards_share_one_round_an_hour():
    scheduler, turns = Scheduler(VARIANTS.values(), now=0), []
    for board in scheduler.boards:
        finish(board)
    for now in range(0, 5 * 3600 + 1, 60):
        if board := scheduler.take_turn(now):
            turns.append((now, board.variant.name))
    quick = ["3x3", "4x4", "vanishing", "connect4", "3x3"]
    assert turns == [(hour * TRICKLE_EVERY, name) for hour, name in enumerate(quick, 1)]


def test_a_board_that_gets_nowhere_rests_longer_each_time_until_a_loss():
    scheduler, rests = Scheduler([VARIANTS[FIVE]], now=0), []
    (board,) = scheduler.boards
    for trained, holes in enumerate([*range(20, 4, -1), *[5] * 40]):
        board.note_round(SafeMetadata(trained, holes), now=0)
        rests.append(board.rests_until)
    assert rests[14 + PATIENCE : 17 + PATIENCE] == [0, FIRST_REST, 2 * FIRST_REST]
    assert rests[-1] == LONGEST_REST and not scheduler.first_in_line(now=0)
    board.update(board.safe, drills=1)
    assert scheduler.first_in_line(now=0) is board


@pytest.fixture
async def start(database, rng):
    """Starts a learner on some boards, as a new process would."""
    lease = database.lease("trainer")

    async def start(*boards, run=run_here):
        learner = BackgroundLearner(lease, run, WeightsInPlay(boards), self_play=True, rng=rng)
        await learner.learn_from_people()
        return learner

    yield start
    await lease.release()


@sqlite_only
async def test_a_finished_board_stays_quiet_over_a_restart_until_a_loss(table, start, monkeypatch):
    async def rounds_until_quiet(learner):
        before = (await load_weights(table.database, THREE, Kind.DRAFT)).version
        while await learner.practise():
            pass
        return (await load_weights(table.database, THREE, Kind.DRAFT)).version - before

    assert await rounds_until_quiet(await start(THREE)) > 0
    learner = await start(THREE)
    assert await rounds_until_quiet(learner) == 0
    lost = await table.duel(X_WINS)
    async with table.database.transaction() as transaction:
        await add_drills(transaction, [lost])
    assert await rounds_until_quiet(learner) > 0
    before = await newest_versions(table.database)
    monkeypatch.setattr("bot.training.scheduler.TRICKLE_EVERY", 0)
    await learner.practise()
    assert (await newest_versions(table.database))["3x3", "draft"] == before["3x3", "draft"] + 1


@sqlite_only
@pytest.mark.parametrize(("shares", "jobs"), [(REAL_CURVE, 0), (REAL_CURVE[:5], 1)])
async def test_a_restart_reads_connect_fours_stored_curve(database, start, shares, jobs):
    async def run(job, draft, *_):
        asked.append(job)
        return rounds.RoundResult(draft, None)

    asked, metadata = [], (*checkpoint(shares), ClassicMetadata(CLASSIC_ENOUGH))
    async with database.transaction() as transaction:
        for kind, each in zip((Kind.SAFE, Kind.DRAFT, Kind.CLASSIC), metadata, strict=True):
            await save_weights(transaction, blank(CONNECT4, kind)._replace(metadata=each))
    await (await start(CONNECT4, run=run)).practise()
    assert asked == [rounds.train_patterns] * jobs


async def test_a_first_game_cuts_short_another_boards_round(table, start, monkeypatch):
    async def run(job, stored, *_):
        begun.append(stored.rules)
        await asyncio.sleep(60 if stored.rules == FOUR else 0.05)
        return rounds.RoundResult(stored, None)

    monkeypatch.setattr("bot.training.background.LOOK_EVERY", 0.01)
    begun = []
    learner = await start(FOUR, FIVE, run=run)
    practising = asyncio.create_task(learner.practise())
    assert not (await asyncio.wait([practising], timeout=0.2))[0]
    await table.start(rules=FIVE)
    await asyncio.wait_for(practising, 20)
    assert await learner.practise()
    assert begun == [FOUR, FIVE] and set(await newest_versions(table.database)) == {
        ("5x5", "draft")
    }
