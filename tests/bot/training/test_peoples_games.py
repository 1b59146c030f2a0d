"""The shared network learns from every finished game, once, in its board's next round."""

import json

import numpy as np
import pytest

from bot.db.database import join_numbers
from bot.db.schema import connect, migrate, migrations, open_database
from bot.games.game import Game, Status
from bot.players.person import THE_BOT
from bot.players.servers import load_servers
from bot.runtime.clock import DAY, HOUR
from bot.runtime.workers import run_here
from bot.training import peoples_games, rounds
from bot.training.background import BackgroundLearner
from bot.training.checkpoints import CandidateMetadata, ChampionMetadata, ClassicMetadata
from bot.training.in_play import WeightsInPlay
from bot.training.queue import Learner, count_waiting, load_queue
from bot.training.steps import CLASSIC_ENOUGH, TrainingSteps, reset_board, roll_back
from bot.training.store import Kind, OvertakenError, blank, load_weights, save_weights
from learner.agents.levels import Level
from learner.game.rules import BOARDS, Position
from tests.support.table import ANN, DRAW, X_WINS, sqlite_only
from tests.support.trained import trained

THREE = BOARDS["3x3"]
FORK, OTHER_FORK = (4, 1, 0, 8, 6, 3, 2), (4, 0, 8, 1, 2, 5, 6)


async def beat(table, moves=FORK, level=Level.MASTER):
    table.now += 1
    outcome = Position(THREE, moves).outcome
    game = Game(f"won{table.now}", THREE, level, ANN, THE_BOT, Status.FINISHED, moves, outcome)
    await table.context.results.save([game._replace(finished_at=table.now)])


async def counts(database):
    """People's games: waiting, in the candidate, and in the weights in play."""
    kinds = Kind.CANDIDATE, Kind.CHAMPION
    learned = [(await load_weights(database, THREE, kind)).metadata.people_games for kind in kinds]
    return await count_waiting(database, Learner.NETWORK), *learned


@pytest.fixture
async def strong(database):
    """A board that self-play has finished with."""
    vector = trained().value.weights
    async with database.transaction() as transaction:
        await save_weights(
            transaction,
            blank(THREE, Kind.CHAMPION)._replace(
                vector=vector, metadata=ChampionMetadata(10**4, 0)
            ),
            blank(THREE, Kind.CANDIDATE)._replace(vector=vector, metadata=CandidateMetadata(10**4)),
            blank(THREE, Kind.CLASSIC)._replace(metadata=ClassicMetadata(CLASSIC_ENOUGH)),
        )


@pytest.fixture
async def rounds_played(table, rng):
    """Starts a bot's self-play afresh, runs it until it is quiet, and counts its rounds."""
    lease = table.database.lease("trainer")

    async def rounds_played(self_play=True):
        before = (await load_weights(table.database, THREE, Kind.CANDIDATE)).version
        in_play = WeightsInPlay([THREE])
        learner = BackgroundLearner(lease, run_here, in_play, self_play, rng, lambda: table.now)
        await learner.hold_lease()
        while await learner.practise():
            pass
        return (await load_weights(table.database, THREE, Kind.CANDIDATE)).version - before

    yield rounds_played
    await lease.release()


async def test_duels_and_every_level_are_learned_within_a_day(table, strong, rounds_played):
    await table.duel(DRAW)
    await table.service.resign((await table.move(await table.start(), 4)).id, ANN)
    await table.play_out(level=Level.PUPIL)
    await beat(table, level=Level.HARD)
    table.now += HOUR
    assert await rounds_played() == 0
    table.now += DAY - 2 * HOUR
    assert await rounds_played() > 0
    assert await counts(table.database) == (0, 4, 4)
    table.now += 30 * DAY
    assert await rounds_played() == 0


async def test_a_loss_brings_the_round_at_once_unless_self_play_is_off(
    table, strong, rounds_played
):
    await table.duel(DRAW)
    await beat(table)
    assert await rounds_played(self_play=False) == 0
    assert await counts(table.database) == (2, 0, 0)
    assert await rounds_played() > 0
    assert await counts(table.database) == (0, 2, 2)


@sqlite_only
async def test_the_games_change_the_weights(table, strong):
    async def after_a_round():
        training = TrainingSteps(table.database, keep_result, np.random.default_rng(0))
        with pytest.raises(InterruptedError) as stopped:
            await training.train_network(THREE, 1)
        return stopped.value.args[0].vector

    async def keep_result(job, *arguments):
        raise InterruptedError(job(*arguments)[0])

    alone = await after_a_round()
    assert np.array_equal(await after_a_round(), alone)
    await table.duel(DRAW)
    assert not np.array_equal(await after_a_round(), alone)
    # A round that is cut short stores nothing, so the game still waits.
    assert await counts(table.database) == (1, 0, 0)


async def test_a_game_is_learned_once_whoever_is_first_and_a_newer_one_waits(
    table, strong, training, rng
):
    async def overtaken(job, *arguments):
        await training.train_network(THREE, 100)
        return job(*arguments)

    async def with_a_game_meanwhile(job, *arguments):
        await table.duel(X_WINS)
        return job(*arguments)

    await table.duel(DRAW)
    with pytest.raises(OvertakenError):
        await TrainingSteps(table.database, overtaken, rng).train_network(THREE, 100)
    await TrainingSteps(table.database, with_a_game_meanwhile, rng).train_network(THREE, 100)
    assert (await counts(table.database))[:2] == (1, 1)


@sqlite_only
async def test_a_candidate_that_fails_the_gate_keeps_its_games_and_tries_again(
    table, strong, training, rounds_played
):
    candidate = await load_weights(table.database, THREE, Kind.CANDIDATE)
    async with table.database.transaction() as transaction:
        await save_weights(transaction, candidate._replace(vector=-candidate.vector))
    await beat(table)
    await training.train_network(THREE, 10)
    assert await counts(table.database) == (0, 1, 0)
    assert await rounds_played() > 0
    assert await counts(table.database) == (0, 1, 1)


@sqlite_only
async def test_a_large_import_goes_in_rounds_and_the_newest_first(
    table, strong, training, monkeypatch
):
    monkeypatch.setattr(peoples_games, "MOST_PER_ROUND", 2)
    for _ in range(4):
        await beat(table, level=Level.HARD)
    assert await peoples_games.is_round_due(table.database, THREE, table.now)
    await beat(table)
    await training.train_network(THREE, 100)
    assert (await counts(table.database))[:2] == (3, 2)
    assert (await load_weights(table.database, THREE, Kind.CANDIDATE)).metadata.lost_games


@sqlite_only
async def test_later_rounds_go_over_the_latest_losses_again(table, strong, training, monkeypatch):
    async def kept_after(*lines):
        for line in lines:
            await beat(table, line)
        await training.train_network(THREE, 100)
        candidate = await load_weights(table.database, THREE, Kind.CANDIDATE)
        return list(map(tuple, candidate.metadata.lost_games))

    monkeypatch.setattr(rounds, "LOST_GAMES_KEPT", 2)
    fork, other, row = map(THREE.canonical, (FORK, OTHER_FORK, X_WINS))
    assert await kept_after(FORK, fork) == [fork]
    assert await kept_after(OTHER_FORK) == [fork, other]
    assert await kept_after(X_WINS) == [other, row]


@sqlite_only
async def test_the_counts_follow_a_rollback_and_a_reset(table, strong, rounds_played):
    await beat(table)
    await rounds_played()
    await roll_back(table.database, THREE, None)
    assert await counts(table.database) == (0, 0, 0) and await rounds_played() == 0
    await beat(table)
    await rounds_played()
    await beat(table)
    assert await counts(table.database) == (1, 1, 1)
    await reset_board(table.database, THREE)
    assert await counts(table.database) == (0, 0, 0)


async def test_an_upgrade_queues_the_undrilled_losses_and_finds_the_servers_with_no_level(settings):
    # The columns of format 2 that have no default.
    columns = (
        "id, board, level, starter, rated, still_learning, server, route, channel, message, "
        "locale, move_time, shown, started_at, x, x_name, o, o_name, status, result, ended, "
        "finished_at, moves, deadline, revision"
    )
    games = [
        ("lost", "3x3", "master", "ann", "bot", FORK),
        ("drilled", "vanishing", "master", "ann", "bot", X_WINS),
        ("won", "3x3", "master", "bot", "ann", OTHER_FORK),
        ("hard", "3x3", "hard", "ann", "bot", OTHER_FORK),
        ("waiting", "3x3", "hard", "ann", "bot", OTHER_FORK),
    ]
    async with connect(settings) as older:
        await migrate(older, migrations()[:2])
        async with older.transaction() as transaction:
            await transaction.execute_many(
                f"INSERT INTO games ({columns}) VALUES ($1, $2, $3, 'x', 1, 0, 0, 0, 0, 0, "
                "'en', 0, 0, 0, $4, '', $5, '', 'finished', 'x', 'line', 1, $6, 0, 0)",
                [(*game, join_numbers(moves)) for *game, moves in games],
            )
            await transaction.execute_many(
                "INSERT INTO servers (id, board, level) VALUES ($1, $2, $3)",
                [(1, "3x3", "medium"), (2, "4x4", "medium"), (3, "3x3", "hard")],
            )
            await transaction.execute("INSERT INTO drills VALUES ('3x3', $1)", join_numbers(FORK))
        await migrate(older, migrations()[:4])
        async with older.transaction() as transaction:
            await transaction.execute(
                "INSERT INTO lessons (game, queued_at, teachers) VALUES ('waiting', 0, '')"
            )
    async with open_database(settings) as database:
        waiting = await load_queue(database, Learner.NETWORK, 9)
        assert [queued.game.id for queued in waiting] == ["lost", "waiting"]
        servers = await load_servers(database, [1, 2, 3])
        assert [server.level for server in servers] == ["even", "medium", "hard"]


def test_train_learns_an_imported_game_and_says_so(tinkertoe):
    game = {"id": "1", "board": "3x3", "level": "master", "x": "ben", "o": "bot", "moves": FORK}
    game |= {"result": "x", "ended": "line", "finished_at": "2026-01-01T10:00:00Z"}
    tinkertoe("import", "-", stdin=json.dumps(game))
    trained = tinkertoe("train", "--level", "master", "--games", "200")
    assert "after 200 games of its own and 1 of people's" in trained.stdout
