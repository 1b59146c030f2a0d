import os

import numpy as np
import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from bot.db.schema import open_database
from bot.runtime.config import Settings
from bot.runtime.workers import run_here
from bot.training.steps import TrainingSteps
from tests.support.gateway import TOKEN
from tests.support.postgres import Postgres, find_programs
from tests.support.processes import Bot, Installation
from tests.support.standin import StandIn
from tests.support.table import Table

hypothesis_settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
hypothesis_settings.load_profile("seeded")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def postgres():
    if not find_programs():
        assert not os.environ.get("REQUIRE_POSTGRES"), "PostgreSQL is not installed"
        pytest.skip("PostgreSQL is not installed, so its tests did not run")
    with Postgres(fsync=False) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def settings(request, tmp_path):
    server = request.getfixturevalue("postgres") if request.param == "postgres" else None
    url = server.new_database() if server else ""
    yield Settings(tmp_path / "data", database_url=url)
    if server:
        # Left until the end, a gigabyte of them would reach the disk only to be deleted.
        server.drop_database(url)


@pytest.fixture
async def database(settings):
    async with open_database(settings) as database:
        yield database


@pytest.fixture
def table(database):
    return Table(database)


@pytest.fixture
def tinkertoe(tmp_path):
    return Installation(tmp_path)


@pytest.fixture
async def standin():
    async with StandIn() as standin:
        yield standin
    assert standin.problems == []


@pytest.fixture
async def launch(standin, tinkertoe):
    """Makes bots on the test's data, and checks their logs at the end."""
    bots = []

    def make(**settings):
        bots.append(Bot(standin, tinkertoe, **settings))
        return bots[-1]

    yield make
    for bot in bots:
        await bot.kill()
    for bot in bots:
        assert TOKEN not in bot.log and "Traceback" not in bot.log, bot.log


@pytest.fixture
async def bot(launch):
    return await launch().start()


@pytest.fixture
def training(database, rng):
    return TrainingSteps(database, run_here, rng)
