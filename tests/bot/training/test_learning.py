"""When weights change, which ones players meet, and who may write them."""

from dataclasses import replace

import numpy as np
import pytest

from bot.app.wiring import learning_meanwhile
from bot.errors import StorageUnavailableError
from bot.features.operations.recount import find_discrepancies
from bot.players.person import Person
from bot.runtime.clock import DAY
from bot.runtime.workers import run_here
from bot.training import rounds
from bot.training import store as weights
from bot.training.background import BackgroundLearner
from bot.training.checkpoints import ChampionMetadata, ClassicMetadata
from bot.training.in_play import WeightsInPlay
from bot.training.learners import catch_up_classic, teach_classic
from bot.training.queue import Learner, load_queue
from bot.training.steps import TrainingSteps, reset_board, roll_back
from bot.training.store import Kind, OvertakenError, load_weights, save_weights
from learner import LinearPlayer, play, random_player
from learner.agents.evaluation import score_against
from learner.agents.levels import Level
from learner.game.match import blocker
from learner.game.rules import BOARDS, Rules, Side
from learner.people import opponent_model
from learner.textbook import classic
from learner.textbook.opponents import teacher_for
from learner.variants import variant_of
from tests.support.gateway import until
from tests.support.small_game import WIDE, defined
from tests.support.table import ANN, BEN, DRAW, X_WINS, sqlite_only
from tests.support.trained import trained

THREE = BOARDS["3x3"]


async def store(database, stored):
    async with database.transaction() as transaction:
        await save_weights(transaction, stored)


async def test_a_duel_is_learned_once_from_both_sides(table):
    game, expected = await table.duel(X_WINS), classic.initial_weights()
    for side in Side:
        classic.generalizer(expected, game.position, game.outcome, side)
    for _ in range(2):
        await catch_up_classic(table.database)
        assert (
            await load_weights(table.database, THREE, Kind.CLASSIC)
        ).vector.tolist() == expected.tolist()


@pytest.mark.parametrize("level", [Level.EVEN, Level.EASY, Level.CLASSIC])
@sqlite_only
async def test_games_at_every_level_teach_even_a_resignation(table, level):
    await table.service.resign((await table.move(await table.start(level=level), 4)).id, ANN)
    await catch_up_classic(table.database)
    assert (await load_weights(table.database, THREE, Kind.CLASSIC)).vector[0] != 0.5
    await table.play_out(level=level)
    await catch_up_classic(table.database)
    assert (await load_weights(table.database, THREE, Kind.OPPONENT_MODEL)).vector.any()


async def test_one_person_teaches_few_thrown_games_a_day_and_no_line_twice(table):
    async def examples_after(*lines):
        for number, moves in enumerate(lines):
            await table.duel(moves, Person(f"{table.now}-{number}", "Someone"), BEN)
        taught = [each.teachers for each in await load_queue(table.database, Learner.CLASSIC, 99)]
        await catch_up_classic(table.database)
        return sum("o" in teachers for teachers in taught)

    thrown = [(0, a, 1, b, 2) for a in (3, 4, 5) for b in (6, 7, 8)]
    assert await examples_after(*thrown[:6]) == 4
    table.now += DAY
    assert await examples_after(DRAW, DRAW, *thrown[6:]) == 4
    assert (await load_weights(table.database, THREE, Kind.OPPONENT_MODEL)).vector[
        opponent_model.BLOCKS
    ] < 0.9


@sqlite_only
async def test_a_failed_gate_keeps_the_weights_in_play_and_feeds_self_play(database, training):
    strong = await training.train_network(THREE, 20_000)
    candidate = await load_weights(database, THREE, Kind.CANDIDATE)
    await store(database, candidate._replace(vector=-candidate.vector))
    after = await training.train_network(THREE, 10)
    assert (
        strong.metadata.is_strong
        and after.version == 1
        and np.allclose(after.vector, strong.vector)
    )
    assert (await load_weights(database, THREE, Kind.CANDIDATE)).metadata.weak_lines


@sqlite_only
async def test_a_few_versions_are_kept_and_one_can_come_back(database, training):
    await training.train_network(THREE, 20_000)
    while (await training.train_network(THREE, 500)).version < 7:
        pass
    versions = await weights.load_versions(database, THREE, Kind.CHAMPION)
    assert len(versions) == 5
    await roll_back(database, THREE, min(versions))
    for kind in (Kind.CHAMPION, Kind.CANDIDATE):
        stored = await load_weights(database, THREE, kind)
        assert np.array_equal(stored.vector, versions[min(versions)].vector)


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


async def brain_in_play(table, rules=THREE):
    await table.in_play.refresh(table.database)
    return table.in_play.brain(rules)


async def against_beginner(table, level):
    return score_against(THREE, (await brain_in_play(table)).player(level), blocker)


async def teach(table, games, **options):
    for number in range(games):
        await table.play_out(Person(f"{table.now}-{number}", "Someone"), **options)
    await catch_up_classic(table.database)


@sqlite_only
@pytest.mark.parametrize("side", Side)
async def test_the_opponent_model_learns_the_persons_moves_and_not_the_bots(table, side):
    game, expected = await table.play_out(side=side), variant_of(THREE).opponent_model()
    for position, cell in zip(game.position.history(), game.moves, strict=False):
        if position.turn is side:
            expected.observe(position, cell)
    await catch_up_classic(table.database)
    assert np.array_equal(
        (await load_weights(table.database, THREE, Kind.OPPONENT_MODEL)).vector, expected.vector
    )


@sqlite_only
async def test_the_best_response_wins_more_and_is_owed_once_for_each_game_and_champion(
    table, training
):
    async def response_version():
        await training.train_response(THREE)
        return (await load_weights(table.database, THREE, Kind.RESPONSE)).version

    await training.train_network(THREE, 20_000)
    before = await against_beginner(table, Level.MASTER)
    await teach(table, 50, level=Level.MASTER)
    assert await against_beginner(table, Level.MASTER) == before
    assert [await response_version(), await response_version()] == [1, 1]
    after = await against_beginner(table, Level.MASTER)
    assert after.won > before.won + 0.05 and after.lost == 0
    await training.train_network(THREE, 20_000)
    assert await response_version() == 2


@sqlite_only
async def test_a_game_known_only_to_a_test_is_trained_played_and_stored(table, training):
    with defined(WIDE):
        table.restart()
        for _ in range(2):
            await training.train_network(WIDE.rules, 10_000)
        await table.in_play.refresh(table.database)
        for _ in range(5):
            game = await table.play_out(rules=WIDE.rules, level=Level.MASTER, side=Side.O)
            assert game.outcome.winner is Side.X and not game.still_learning
        await catch_up_classic(table.database)
        await training.train_response(WIDE.rules)
        assert (await brain_in_play(table, WIDE.rules)).response.weights.any()
        assert await find_discrepancies(table.database) == []


@sqlite_only
async def test_only_training_makes_classic_count_as_trained(table, training):
    taught = weights.blank(THREE, Kind.CLASSIC)._replace(
        metadata=ClassicMetadata(people_games=1000)
    )
    await store(table.database, taught)
    await table.in_play.refresh(table.database)
    assert table.in_play.still_learning(THREE, Level.CLASSIC)
    await training.train_classic(THREE, 200)
    await table.in_play.refresh(table.database)
    assert not table.in_play.still_learning(THREE, Level.CLASSIC)


@sqlite_only
async def test_self_play_undoes_harm_to_classic_and_keeps_what_does_none(table, training, rng):
    await training.train_network(THREE, 20_000)
    await training.train_classic(THREE, 2000)
    await training.train_classic(THREE, 500, mend=True)
    usual = await against_beginner(table, Level.CLASSIC)
    await teach(table, 1, level=Level.CLASSIC)
    taught = (await brain_in_play(table)).classic
    await training.train_classic(THREE, 500, mend=True)
    assert np.array_equal((await brain_in_play(table)).classic, taught)
    for _ in range(60):
        game = await table.start(level=Level.EASY)
        while not game.outcome:
            position = game.position
            thrown = set(position.legal_moves()) - set(position.options()) or position.options()
            game = await table.move(game, int(rng.choice(sorted(thrown))))
    await catch_up_classic(table.database)
    assert (await against_beginner(table, Level.CLASSIC)).lost > usual.lost + 0.1
    lease = table.database.lease("trainer")
    learner = BackgroundLearner(lease, run_here, WeightsInPlay([THREE]), self_play=True, rng=rng)
    await learner.hold_lease()
    await learner.practise()
    await lease.release()
    assert (await against_beginner(table, Level.CLASSIC)).lost < usual.lost + 0.04


@pytest.mark.parametrize("seed", range(3))
def test_classic_ends_up_sound_however_its_rounds_go(seed):
    def lost(stored):
        return score_against(THREE, LinearPlayer(stored.vector), blocker).lost

    blank, work = (
        weights.blank(THREE, Kind.CLASSIC),
        rounds.Assignment(500, teacher_for(THREE), seed),
    )
    # Format 3 could take a bad round's figure as the one to go by.
    sound = rounds.mend_classic(blank._replace(metadata=ClassicMetadata(lost=0.99)), work)
    assert lost(sound) == sound.metadata.lost < 0.1
    mended = rounds.mend_classic(sound._replace(vector=blank.vector), work._replace(games=0))
    assert (
        lost(mended)
        == mended.metadata.lost
        == mended.metadata.curve[-1].lost["blocker"]
        == lost(sound)
    )


@sqlite_only
@pytest.mark.parametrize("seed", range(4))
async def test_one_game_with_a_person_does_not_make_master_worse(table, seed):
    await store(
        table.database,
        weights.blank(THREE, Kind.CHAMPION)._replace(
            vector=trained().value.weights, metadata=ChampionMetadata(20_000, 0)
        ),
    )
    before = await against_beginner(table, Level.MASTER)
    await table.duel(play(THREE, random_player, blocker, seed).moves)
    await catch_up_classic(table.database)
    await TrainingSteps(table.database, run_here, np.random.default_rng(seed)).train_response(THREE)
    assert (await against_beginner(table, Level.MASTER)).won > before.won


async def test_training_classic_keeps_a_game_learned_meanwhile_but_not_across_a_reset(table, rng):
    async def train_during(event):
        async def run(job, *arguments):
            await event()
            results.append(job(*arguments))
            return results[-1]

        await TrainingSteps(table.database, run, rng).train_classic(THREE, 20)

    async def a_game():
        await table.duel(X_WINS)
        await catch_up_classic(table.database)
        results.append(await load_weights(table.database, THREE, Kind.CLASSIC))

    results = []
    await train_during(a_game)
    stored = await load_weights(table.database, THREE, Kind.CLASSIC)
    assert np.allclose(stored.vector, results[0].vector + results[1].vector - 0.5)
    assert (stored.metadata.trained, stored.metadata.people_games) == (20, 1)
    with pytest.raises(OvertakenError):
        await train_during(lambda: reset_board(table.database, THREE))


async def test_a_reset_board_forgets_keeps_its_records_and_learns_again(table, training, rng):
    await teach(table, 8, level=Level.MASTER, side=Side.X)
    lease = table.database.lease("trainer")
    learner = BackgroundLearner(lease, run_here, WeightsInPlay([THREE]), self_play=True, rng=rng)
    await learner.hold_lease()

    async def practise_until_it_rests():
        while await learner.practise():
            pass
        await table.in_play.refresh(table.database)
        assert not any(table.in_play.still_learning(THREE, level) for level in Level)

    await practise_until_it_rests()
    await reset_board(table.database, THREE)
    for kind in Kind:
        stored = await load_weights(table.database, THREE, kind)
        assert np.array_equal(stored.vector, weights.blank(THREE, kind).vector)
    await table.in_play.refresh(table.database)
    assert all(table.in_play.still_learning(THREE, level) for level in Level)
    assert await find_discrepancies(table.database) == []
    await practise_until_it_rests()
    await lease.release()


@sqlite_only
async def test_a_terminal_game_has_self_play_on_its_own_board(database, settings):
    rules = Rules(3, 2)
    async with learning_meanwhile(replace(settings, self_play_cpu=1), database, rules) as learning:
        await until(lambda: not learning.in_play.still_learning(rules, Level.CLASSIC), 30)
    assert set(await weights.newest_versions(database)) == {(rules.name, Kind.CLASSIC)}
    lease = database.lease("trainer")
    assert await lease.hold()
    await lease.release()


async def test_a_game_that_another_process_learns_first_is_learned_once(table):
    async def overtaken(job, *arguments):
        await catch_up_classic(table.database)
        return job(*arguments)

    await table.duel(X_WINS)
    await teach_classic(table.database, overtaken)
    assert (await load_weights(table.database, THREE, Kind.CLASSIC)).metadata.people_games == 1
