"""One module is all that a game needs: nothing in the bot has heard of this one."""

import pytest

from bot.games import text as words
from bot.locales.translator import Translator
from bot.runtime.workers import run_here
from bot.training.learners import catch_up_classic
from bot.training.steps import TrainingSteps
from bot.training.store import Kind, load_weights
from learner import Level, Side
from tests.support.small_game import WIDE, defined
from tests.support.table import Table, sqlite_only


@pytest.fixture
def table(database):
    with defined(WIDE):
        yield Table(database)


@sqlite_only
async def test_it_is_trained_played_and_stored(table, rng):
    steps = TrainingSteps(table.database, run_here, rng)
    for _ in range(2):
        await steps.train_network(WIDE.rules, 5000)
    table.restart()
    await table.in_play.refresh(table.database)
    for _ in range(15):
        game = await table.play_out(rules=WIDE.rules, level=Level.MASTER, side=Side.O)
        assert game.outcome.winner is Side.X and not game.still_learning
    assert (await table.service.load(game.id)).position == game.position
    assert words.heading(Translator(), game)[1].startswith("4x3 ")
    await catch_up_classic(table.database)
    assert (await load_weights(table.database, WIDE.rules, Kind.OPPONENT_MODEL)).vector.any()
