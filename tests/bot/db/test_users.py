"""Who can read the data, and what happens to a user who may not write it."""

import asyncio
import os
import shutil
import stat
import tempfile
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import pytest

from bot.cli.backups import backup, restore
from bot.db.key_values import load_value, save_value
from bot.db.schema import connect_to, open_database
from bot.errors import StorageUnavailableError
from bot.features.operations.backups import Backups
from bot.runtime.clock import DAY, wall_clock
from bot.runtime.config import Purpose, Settings
from tests.bot.db.children import forks, in_child

pytestmark = forks

SAMPLE = Path(__file__).parents[2] / "samples" / "format-3.db"
# Root may do anything, so it hands the work to another user.
USER = os.geteuid() or 65534


@pytest.fixture
def service():
    """The settings of a service that has a user of its own, and a database."""
    with tempfile.TemporaryDirectory() as name:
        os.chown(name, USER, -1)
        settings = Settings(Path(name, "data"))
        asyncio.run(use(settings))
        yield settings


async def use(settings, later=0):
    async with open_database(settings) as database:
        async with database.transaction() as transaction:
            await save_value(transaction, "note", "written")
        lease = database.lease("trainer")
        assert await lease.hold()
        await lease.release()
        await Backups(settings).tend(wall_clock() + later)


def as_user(work):
    def run():
        os.setuid(USER)
        asyncio.run(work())

    assert in_child(run) == 0


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("upgraded", [False, True])
async def test_in_a_folder_that_anyone_may_enter_the_data_is_its_owners_alone(tmp_path, upgraded):
    tmp_path.chmod(0o755)
    for name in ("tinkertoe.db", "tinkertoe-format-2.db", "tinkertoe.lock") * upgraded:
        shutil.copyfile(SAMPLE, tmp_path / name).chmod(0o644)
    async with open_database(Settings(tmp_path)):
        await use(Settings(tmp_path))
        modes = {path.name: mode(path) for path in tmp_path.iterdir()}
    assert "tinkertoe.db-wal" in modes and set(modes.values()) == {0o600, 0o700}


def test_what_root_has_run_leaves_nothing_that_the_service_cannot_use(service):
    service.database_file.chmod(0o660)
    (copy,) = service.backup_dir.iterdir()
    asyncio.run(restore(service, Namespace(file=copy)))
    assert {path.stat().st_uid for path in service.data_dir.rglob("*")} == {USER}
    assert mode(service.database_file) == 0o660
    as_user(lambda: use(service, DAY))
    assert len(list(service.backup_dir.iterdir())) == 2


@pytest.mark.parametrize("name", ["backups", "tinkertoe.db"])
def test_what_the_user_may_not_write_is_named(service, name):
    async def work():
        with pytest.raises(StorageUnavailableError, match=f"may not write to .*/{name};"):
            await use(service, DAY)

    (service.data_dir / name).chmod(0o500)
    as_user(work)


def test_data_that_cannot_be_written_can_be_read_and_backed_up_with_its_log(service):
    frozen = replace(service, data_dir=service.data_dir.with_name("frozen"), purpose=Purpose.READ)
    copy = frozen.data_dir.with_name("copy.db")

    async def work():
        async with open_database(service) as database:
            async with database.transaction() as transaction:
                await save_value(transaction, "note", "only in the log")
            shutil.copytree(
                service.data_dir, frozen.data_dir, ignore=lambda *_: ["tinkertoe.db-shm"]
            )
        frozen.data_dir.chmod(0o500)
        await backup(frozen, Namespace(file=copy))
        async with open_database(frozen) as database, connect_to(copy) as rescued:
            assert await load_value(database, "note") == "only in the log"
            assert await load_value(rescued, "note") == "only in the log"
        with pytest.raises(StorageUnavailableError, match="may not write"):
            await use(replace(frozen, purpose=Purpose.CHANGE))

    as_user(work)


def test_postgres_is_reached_from_a_home_that_may_not_be_entered(service, postgres):
    async def work():
        async with connect_to(postgres.url("postgres")) as database:
            assert await database.fetch("SELECT 1")

    async def without_a_home():
        os.environ["HOME"] = str(service.backup_dir)
        await work()

    asyncio.run(work())  # loads its modules, which the other user may be unable to read
    service.backup_dir.chmod(0)
    as_user(without_a_home)
