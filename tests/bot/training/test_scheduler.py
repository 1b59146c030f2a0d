"""Where self-play goes, and when it stops."""

import asyncio
from contextlib import nullcontext
from dataclasses import replace

import pytest

from bot.runtime.workers import run_here
from bot.training.background import BackgroundLearner
from bot.training.checkpoints import CandidateMetadata, ChampionMetadata, ClassicMetadata
from bot.training.in_play import WeightsInPlay
from bot.training.scheduler import (
    FIRST_REST,
    LEAST_RISE,
    LONGEST_REST,
    ROUNDS_BEFORE_REST,
    BoardSchedule,
    first_in_line,
)
from bot.training.steps import CLASSIC_ENOUGH
from bot.training.store import Kind, blank, load_weights, newest_versions, save_weights
from learner.game.rules import BOARDS
from learner.variants import VARIANTS
from tests.support.gateway import until
from tests.support.table import sqlite_only

THREE, FOUR, FIVE, CONNECT4 = (BOARDS[name] for name in ("3x3", "4x4", "5x5", "connect4"))
# Shares won against the baseline, after each 200,000 games of a real run.
REAL_CURVE = [0.048, 0.779, 0.803, 0.823, 0.828, 0.833, 0.835, 0.833, 0.839, 0.845, 0.842]


def checkpoint(shares):
    """Connect Four's metadata, after a full round for each share but the first."""
    curve = [
        (200_000 * n, {"apprentice": share, "blocker": 1.0}, {"blocker": 0})
        for n, share in enumerate(shares)
    ]
    trained, won, _ = curve[-1]
    return ChampionMetadata(trained, strong=True, won=won), CandidateMetadata(
        trained, {"master": curve}
    )


def finish(board):
    verified = ChampionMetadata(1, counterexamples=0), CandidateMetadata()
    board.champion, board.candidate = verified if board.variant.verifier else checkpoint(REAL_CURVE)


@pytest.mark.parametrize(
    ("played", "expected"),
    [
        ("", "3x3 vanishing 4x4 connect4 5x5"),
        ("5x5", "5x5 3x3 vanishing 4x4 connect4"),
        ("3x3 5x5 connect4", "connect4 3x3 5x5 vanishing 4x4"),
    ],
)
def test_boards_that_people_play_go_first_and_then_the_quick_ones(played, expected):
    boards, order = list(map(BoardSchedule, VARIANTS.values())), []
    for board in boards:
        board.played = board.variant.name in played.split()
    while board := first_in_line(boards, now=0):
        assert board.awaited is board.played
        order.append(board.variant.name)
        finish(board)
    assert order == expected.split()


def test_connect_four_trains_until_its_curve_is_flat():
    def can_gain(shares):
        return BoardSchedule(VARIANTS[CONNECT4], *checkpoint(shares)).can_gain

    assert [can_gain(REAL_CURVE[: n + 1]) for n in range(1, 8)] == [True] * 6 + [False]


def test_rounds_that_fail_the_gate_count_as_flat():
    champion, draft = checkpoint(REAL_CURVE[:4])
    later = replace(draft, trained=draft.trained + 600_000)
    assert not BoardSchedule(VARIANTS[CONNECT4], champion, later).can_gain


def test_luck_seldom_wakes_a_flat_curve(rng):
    """Each point is a match of 5,000 games. By luck, one in twelve is a rise."""
    curves = rng.binomial(5000, 0.84, (500, 20)) / 5000
    woken = [BoardSchedule(VARIANTS[CONNECT4], *checkpoint(shares)).can_gain for shares in curves]
    assert (curves[:, -1] - curves[:, -4] >= LEAST_RISE).mean() > 0.06
    assert sum(woken) <= 5


def test_a_board_that_gets_nowhere_rests_longer_each_time_until_games_fall_due():
    board, rests = BoardSchedule(VARIANTS[FIVE]), []
    for trained, counterexamples in enumerate([*range(20, 4, -1), *[5] * 40]):
        board.note_round(ChampionMetadata(trained, counterexamples), now=0)
        rests.append(board.rests_until)
    assert rests[14 + ROUNDS_BEFORE_REST : 17 + ROUNDS_BEFORE_REST] == [
        0,
        FIRST_REST,
        2 * FIRST_REST,
    ]
    assert rests[-1] == LONGEST_REST and not first_in_line([board], now=0)
    board.update(board.champion, games_due=True)
    assert first_in_line([board], now=0) is board


@pytest.fixture
async def start(database, rng):
    """Starts a learner on some boards, as a new process would."""
    lease = database.lease("trainer")

    async def start(*boards, run=run_here):
        learner = BackgroundLearner(lease, run, WeightsInPlay(boards), self_play=True, rng=rng)
        await learner.hold_lease()
        return learner

    yield start
    await lease.release()


@sqlite_only
async def test_a_finished_board_stays_quiet_over_a_restart(start):
    learner = await start(THREE)
    assert await learner.practise()
    while await learner.practise():
        pass
    assert not await (await start(THREE)).practise()


@sqlite_only
async def test_the_ends_of_a_curve_that_has_only_wins_are_given_their_losses(
    table, training, start
):
    await training.train_network(THREE, 20_000)
    stored = await load_weights(table.database, THREE, Kind.CANDIDATE)
    curve = stored.metadata.curve
    older = replace(stored.metadata, curves={"master": [point[:2] for point in curve]})
    async with table.database.transaction() as transaction:
        await save_weights(transaction, stored._replace(metadata=older))
    await (await start(THREE)).practise()
    await table.in_play.refresh(table.database)
    assert await table.in_play.curve(table.database, THREE, "master") == curve
    assert curve[0].lost["blocker"] > 0.1 and curve[-1].lost["blocker"] == 0


@sqlite_only
@pytest.mark.parametrize(("shares", "trains"), [(REAL_CURVE, False), (REAL_CURVE[:5], True)])
async def test_after_a_restart_connect_four_trains_only_if_its_curve_was_rising(
    database, start, shares, trains
):
    async def refuse(*_):
        raise InterruptedError

    metadata = *checkpoint(shares), ClassicMetadata(CLASSIC_ENOUGH)
    async with database.transaction() as transaction:
        for kind, each in zip((Kind.CHAMPION, Kind.CANDIDATE, Kind.CLASSIC), metadata, strict=True):
            await save_weights(transaction, blank(CONNECT4, kind)._replace(metadata=each))
    with pytest.raises(InterruptedError) if trains else nullcontext():
        await (await start(CONNECT4, run=refuse)).practise()


async def test_a_first_game_cuts_short_another_boards_round(table, start, monkeypatch):
    async def run(job, stored, *_):
        begun.append(stored.rules)
        await asyncio.sleep(60 if stored.rules == FOUR else 0.05)
        return (stored, None)

    monkeypatch.setattr("bot.training.background.LOOK_EVERY", 0.01)
    begun = []
    learner = await start(FOUR, FIVE, run=run)
    practising = asyncio.create_task(learner.practise())
    assert not (await asyncio.wait([practising], timeout=0.05))[0]
    await until(lambda: begun)
    await table.start(rules=FIVE)
    await asyncio.wait_for(practising, 20)
    assert await learner.practise()
    assert begun == [FOUR, FIVE] and set(await newest_versions(table.database)) == {
        ("5x5", "draft")
    }
