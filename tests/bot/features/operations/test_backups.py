"""The copies that the program makes by itself."""

import asyncio
import os
import shutil
from argparse import Namespace
from dataclasses import replace

import pytest

from bot.cli.backups import restore
from bot.db.schema import open_database
from bot.errors import BadDatabaseError
from bot.features.operations.backups import back_up_if_due, newest_good_backup, scheduled_backups
from bot.runtime.clock import DAY, HOUR, SECOND
from bot.runtime.config import Settings
from bot.runtime.workers import run_here
from bot.training.store import Kind, load_versions, load_weights, save_weights
from learner.game.rules import BOARDS

NOW = 1_800_000_000_000


@pytest.fixture
async def local(tmp_path):
    async with open_database(settings := Settings(tmp_path)):
        return settings


async def ages_after(settings, *moments):
    for moment in moments:
        await back_up_if_due(settings, run_here, NOW + moment)
    return list(scheduled_backups(settings, NOW + moment).values())


def left_beside(settings):
    """What a migration and a restore leave, and a file of the host's."""
    names = "format-2.db", "replaced-20270115-080000-000001.db", "replaced-20270115-080000-1.db-wal"
    files = [settings.data_dir / f"tinkertoe-{name}" for name in (*names, "format-2.db.mine")]
    for file in files:
        os.utime(shutil.copyfile(settings.database_file, file), (NOW / SECOND,) * 2)
    return files


async def test_by_default_there_is_one_a_day_and_every_copy_lasts_a_week(local):
    *own, hosts = left_beside(local)
    assert await ages_after(local, 0, 23 * HOUR) == [23 * HOUR]
    (also_hosts := local.backup_dir / "tinkertoe-before-upgrade.db").touch()
    await ages_after(local, *range(DAY, 7 * DAY, DAY))
    assert all(file.exists() for file in own)
    assert await ages_after(local, 7 * DAY) == list(range(0, 7 * DAY, DAY))
    assert not any(file.exists() for file in own) and hosts.exists() and also_hosts.exists()
    assert await ages_after(local, 99 * DAY) == [0]


async def test_only_so_many_are_kept_and_one_from_a_wrong_clock_goes_first(local):
    local = replace(local, backup_hours=1, backup_keep=2)
    assert await ages_after(local, 3 * DAY, 0) == [0, -3 * DAY]
    assert await ages_after(local, HOUR) == [0, HOUR]


async def test_with_backups_off_one_is_made_only_to_replace_a_copy_that_expires(local):
    local = replace(local, backup_hours=0)
    copy, *_ = left_beside(local)
    assert await ages_after(local, 6 * DAY) == [] and not local.backup_dir.exists()
    assert await ages_after(local, 7 * DAY, 13 * DAY) == [6 * DAY] and not copy.exists()
    assert await ages_after(local, 14 * DAY) == [0]


async def test_nothing_expires_while_the_database_is_damaged(local):
    files = left_beside(local)
    await ages_after(local, 0, DAY)
    newer, older = scheduled_backups(local, NOW + DAY)
    for file in (local.database_file, newer):
        file.write_bytes(b"junk" * 999)
    with pytest.raises(BadDatabaseError):
        await ages_after(local, 99 * DAY)
    assert all(file.exists() for file in files)
    assert await asyncio.to_thread(newest_good_backup, local, NOW + 99 * DAY) == older


async def test_a_backup_has_the_weights_in_play_and_not_the_earlier_ones(local):
    rules = BOARDS["connect4"]
    async with open_database(local) as database:
        for number in (1, 2):
            stored = await load_weights(database, rules, Kind.CHAMPION)
            stored.vector[0] = number
            async with database.transaction() as transaction:
                await save_weights(transaction, stored)
    await ages_after(local, 0)
    (copy,) = local.backup_dir.iterdir()
    assert copy.stat().st_size < 1.2 * stored.vector.nbytes
    await restore(local, Namespace(file=copy))
    async with open_database(local) as database:
        versions = await load_versions(database, rules, Kind.CHAMPION)
    assert list(versions) == [2] and versions[2].vector[0] == 2
