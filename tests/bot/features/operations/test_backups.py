"""The copies that the program makes by itself."""

import math
import os
import shutil
from argparse import Namespace
from dataclasses import replace

import pytest

from bot.cli.backups import restore
from bot.db.copies import copy_to_restore, scheduled_backups
from bot.db.database import write
from bot.db.files import SPARE_ROOM, count_games
from bot.db.schema import open_database
from bot.errors import BadDatabaseError, StorageUnavailableError
from bot.features.operations.backup_checks import check_backups
from bot.features.operations.backups import Backups, backup_age_seconds
from bot.runtime.clock import DAY, HOUR, SECOND
from bot.runtime.config import Settings
from bot.training.store import Kind, load_versions, load_weights, save_weights
from learner.game.rules import BOARDS
from tests.support.table import ANN, BEN, CAT, X_WINS, Table, forget

NOW = 1_800_000_000_000


@pytest.fixture
async def local(tmp_path):
    async with open_database(settings := Settings(tmp_path)):
        return settings


async def ages_after(settings, *moments):
    for moment in moments:
        await Backups(settings).tend(NOW + moment)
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
    assert await copy_to_restore(local) == older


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


async def with_a_game(settings):
    async with open_database(settings) as database:
        await Table(database).duel(X_WINS)


async def findings(settings, now):
    async with open_database(settings) as database:
        return await check_backups(settings, database, NOW + now)


@pytest.mark.starts
@pytest.mark.parametrize("lose", [os.unlink, lambda file: file.write_bytes(b"")])
async def test_nothing_starts_empty_beside_backups(tinkertoe, launch, lose):
    settings = Settings(tinkertoe.data)
    await with_a_game(settings)
    await Backups(settings).tend(NOW - 400 * DAY)
    (copy,) = settings.backup_dir.iterdir()
    (settings.backup_dir / "tinkertoe-20261201-000000.db").write_bytes(b"junk" * 999)
    lose(tinkertoe.database)
    bot = await launch().launch()
    assert await bot.exit_status() == 1 and f"newest good backup is {copy}" in bot.log
    for command in ("import -", "engine", "export"):
        assert str(copy) in (await tinkertoe.call(*command.split(), status=1)).stderr
    assert "in the copy: 1\nThere was no" in (await tinkertoe.call("restore", copy)).stdout
    assert len(await tinkertoe.exported()) == 1


async def test_the_copy_of_an_emptied_database_is_named_and_outlasts_newer_ones(local, caplog):
    local = replace(local, backup_keep=1)
    await with_a_game(local)
    await ages_after(local, 0)
    (good,) = local.backup_dir.iterdir()
    async with open_database(local) as database:
        await write(database, "DELETE FROM games")
    assert await ages_after(local, DAY, 99 * DAY) == [0, 99 * DAY]
    assert await copy_to_restore(local) == good
    (problem,) = (await findings(local, 99 * DAY)).problems
    assert f"{good} has games that the database lacks (1)" in problem
    assert f"tinkertoe restore {good}" in caplog.text and f"Keeping {good}" in caplog.text


async def test_a_copy_of_another_database_stays_even_with_no_games(local, tmp_path):
    async with open_database(other := Settings(tmp_path / "other")):
        await ages_after(other, 0)
    shutil.copytree(other.backup_dir, local.backup_dir)
    assert await ages_after(local, 99 * DAY) == [0, 99 * DAY]


async def test_a_newer_copy_that_is_damaged_lets_none_expire(local):
    await with_a_game(local)
    await ages_after(local, 0, DAY)
    newer, older = scheduled_backups(local, NOW + DAY)
    with newer.open("rb+") as file:
        file.seek(-4096, os.SEEK_END)
        file.write(b"junk" * 1024)
    await ages_after(replace(local, backup_keep=1), DAY)
    assert older.exists() and await count_games(newer) == 1


async def test_a_set_aside_database_keeps_its_own_games_but_not_deleted_people(local, capsys):
    async with open_database(local) as database:
        table = Table(database)
        await table.duel(X_WINS)
        await ages_after(local, 0)
        await table.duel(X_WINS, ANN, CAT)
    (copy,) = local.backup_dir.iterdir()
    await restore(local, Namespace(file=copy))
    said = capsys.readouterr().out
    assert "copy: 1\n" in said and "replaced: 2\n" in said and "it is kept" in said
    (aside,) = local.data_dir.glob("*replaced*.db")
    async with open_database(local) as database:
        await forget(Table(database).service, ANN)
    await ages_after(local, 99 * DAY)
    stored = b"".join(file.read_bytes() for file in local.data_dir.rglob("*.db*"))
    assert ANN.id.encode() not in stored and BEN.id.encode() in stored
    assert await count_games(aside) == 2 and not copy.exists()
    report = await findings(local, 99 * DAY)
    assert not report.problems and len(report.warnings) == 1 and str(aside) in report.warnings[0]


async def test_every_deletion_of_a_copy_is_logged(local, caplog):
    caplog.set_level("INFO", "bot")
    *own, _ = left_beside(local)
    await ages_after(local, 0)
    own += local.backup_dir.iterdir()
    await ages_after(local, 7 * DAY)
    assert all(f"Deleted {file}," in caplog.text and not file.exists() for file in own)


async def test_a_backup_needs_room_for_one_copy_and_is_not_tried_with_less(local, monkeypatch):
    free = SPARE_ROOM + local.database_file.stat().st_size - 1
    monkeypatch.setattr(shutil, "disk_usage", lambda _: Namespace(free=free))
    assert "too full" in (await findings(local, 0)).problems[0]
    with pytest.raises(StorageUnavailableError, match="too full"):
        await ages_after(local, 0)
    assert not any(local.backup_dir.iterdir()) and backup_age_seconds(local, NOW) == math.inf
    free += 1
    await ages_after(local, 0)
    assert backup_age_seconds(local, NOW + HOUR) == 3600
    assert not (await findings(local, HOUR)).problems


async def test_doctor_is_told_of_a_failure_until_a_backup_succeeds(local):
    local.backup_dir.touch()
    with pytest.raises(StorageUnavailableError):
        await ages_after(local, 0)
    assert "next backup: cannot copy" in (await findings(local, 0)).problems[0]
    local.backup_dir.unlink()
    await ages_after(local, 0)
    assert not (await findings(local, 0)).problems


async def test_a_damaged_copy_with_games_of_its_own_stays_until_someone_deletes_their_data(local):
    await with_a_game(local)
    await ages_after(local, 0)
    (copy,) = local.backup_dir.iterdir()
    with copy.open("rb+") as file:
        file.seek(-4096, os.SEEK_END)
        file.write(b"junk" * 1024)
    async with open_database(local) as database:
        await write(database, "DELETE FROM games")
        await ages_after(local, 8 * DAY)
        assert copy.exists()
        table = Table(database)
        table.now = NOW + 8 * DAY
        await forget(table.service, ANN)
    await ages_after(local, 9 * DAY)
    assert not copy.exists()
