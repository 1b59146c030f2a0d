"""No command acts on the wrong data in silence, or overwrites what is not its own."""

import shutil
import sqlite3
from argparse import Namespace
from contextlib import closing
from pathlib import Path

import pytest

from bot.cli.backups import backup, restore
from bot.db.files import count_games
from bot.db.schema import connect_to, open_database, stored_format
from bot.errors import BadDatabaseError, UsageError
from bot.runtime.config import Settings
from tests.support.results import GAME, lines
from tests.support.table import X_WINS, Table

SAMPLE = Path(__file__).parents[2] / "samples" / "format-3.db"


async def started(settings):
    async with open_database(settings):
        return settings


def from_the_last_release(folder):
    folder.mkdir()
    shutil.copyfile(SAMPLE, folder / "tinkertoe.db")
    return Settings(folder)


async def is_refused(settings, target):
    before = target.is_file() and target.read_bytes()
    with pytest.raises(UsageError, match="is not a backup of"):
        await backup(settings, Namespace(file=target))
    return before == (target.is_file() and target.read_bytes())


@pytest.mark.parametrize(
    ("command", "status"),
    [
        *dict.fromkeys(["leaderboard", "stats", "coach", "export", "weights"], 2).items(),
        *dict.fromkeys(["reset --yes", "winrate --json", "backup copy.db"], 2).items(),
        ("doctor", 1),
        ("engine", 0),
    ],
)
def test_without_a_database_a_command_says_where_it_looked_and_creates_nothing(
    tinkertoe, command, status
):
    result = tinkertoe(*command.split(), status=status)
    assert f"no database at {tinkertoe.database}" in result.stderr
    assert not tinkertoe.data.exists()


async def test_nor_does_it_create_tables_in_an_empty_database(tinkertoe, postgres):
    url = tinkertoe.settings["DATABASE_URL"] = postgres.new_database()
    for command, status in ("export", 2), ("doctor", 1):
        result = await tinkertoe.call(command, status=status)
        assert f"no database at postgresql://{url.partition('@')[2]}" in result.stderr
    async with connect_to(url) as database:
        assert await stored_format(database) == 0


@pytest.mark.starts
def test_a_command_that_starts_a_database_names_it(tinkertoe):
    first, second = (tinkertoe("import", "-", stdin=lines(GAME)).stderr for _ in range(2))
    assert f"new database at {tinkertoe.database}" in first and not second


@pytest.mark.parametrize("upgraded", [False, True])
async def test_a_backup_replaces_nothing_but_a_copy_of_the_same_database(tmp_path, upgraded):
    folder, nightly = tmp_path / "data", tmp_path / "nightly.db"
    ours = await started(from_the_last_release(folder) if upgraded else Settings(folder))
    nightly.touch()
    await backup(ours, Namespace(file=nightly))
    assert await is_refused(await started(Settings(tmp_path / "other")), nightly)
    await restore(twin := Settings(tmp_path / "twin"), Namespace(file=nightly))
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / "link.db").symlink_to(ours.database_file)
    with closing(sqlite3.connect(tmp_path / "foreign.db")) as foreign:
        foreign.execute("CREATE TABLE notes (text)")
    for name in ("notes.txt", "foreign.db", "link.db", "data", "data/tinkertoe.db-wal"):
        assert await is_refused(ours, tmp_path / name)
    assert await is_refused(ours, (await started(twin)).database_file)


@pytest.mark.parametrize("change", ["DELETE FROM games", "UPDATE games SET id = id || 'b'"])
async def test_the_last_releases_databases_are_told_apart_too(tmp_path, change):
    other = from_the_last_release(tmp_path / "other")
    with closing(sqlite3.connect(other.database_file)) as connection, connection:
        connection.execute(change)
    assert await is_refused(await started(other), shutil.copyfile(SAMPLE, tmp_path / "nightly.db"))


async def test_a_nightly_backup_to_one_name_outlasts_an_upgrade_a_restore_and_damage(tmp_path):
    nightly = Namespace(file=shutil.copyfile(SAMPLE, tmp_path / "nightly.db"))
    await backup(settings := from_the_last_release(tmp_path / "data"), nightly)
    await backup(await started(settings), nightly)
    assert nightly.file.stat().st_size != SAMPLE.stat().st_size
    settings.database_file.unlink()
    await restore(settings, Namespace(file=SAMPLE))
    await backup(await started(settings), nightly)

    nightly.file.unlink()
    await backup(settings := await started(Settings(tmp_path / "new")), nightly)
    await restore(settings, nightly)
    nightly.file.write_bytes(nightly.file.read_bytes()[:5000])
    await backup(await started(settings), nightly)
    await restore(settings, nightly)


def test_a_picture_takes_the_place_of_no_other_kind_of_file(tinkertoe):
    (notes := tinkertoe.directory / "notes.txt").write_text("mine")
    refusal = tinkertoe("experiment", "--games", 0, "--out", notes, status=2).stderr
    assert "not a picture" in refusal
    assert notes.read_text() == "mine"


@pytest.mark.starts
async def test_restore_tells_that_a_file_copied_without_its_log_lacks_games(tinkertoe):
    settings = await started(Settings(tinkertoe.data))
    plain_copy = shutil.copyfile(tinkertoe.database, tinkertoe.directory / "plain.db")
    async with open_database(settings) as database:
        table = Table(database)
        for _ in range(3):
            await table.duel(X_WINS)
    said = tinkertoe("restore", plain_copy).stdout
    assert "games in the copy: 0\n" in said and "that it replaced: 3\n" in said


async def test_neither_a_backup_nor_a_migration_overwrites_the_only_copy_of_a_game(tmp_path):
    settings = from_the_last_release(tmp_path / "data")
    nightly, games = Namespace(file=tmp_path / "nightly.db"), await count_games(SAMPLE)
    await backup(await started(settings), nightly)
    shutil.copyfile(SAMPLE, settings.database_file)
    with closing(sqlite3.connect(settings.database_file)) as connection, connection:
        connection.execute("DELETE FROM games WHERE id = 'game1'")
    await backup(await started(settings), nightly)
    for copies in settings.data_dir.glob("tinkertoe-*.db"), tmp_path.glob("nightly*.db"):
        assert sorted([await count_games(copy) for copy in copies]) == [games - 1, games]


async def test_a_backup_that_the_host_named_also_keeps_a_new_database_from_starting(tmp_path):
    settings = await started(Settings(tmp_path))
    settings.backup_dir.mkdir()
    await backup(settings, Namespace(file=settings.backup_dir / "nightly.db"))
    settings.database_file.unlink()
    with pytest.raises(BadDatabaseError, match=r"good backup is .*nightly\.db"):
        await started(settings)


async def test_the_log_of_a_database_that_was_moved_is_not_thrown_away(tmp_path):
    (log := tmp_path / "tinkertoe.db-wal").write_bytes(b"the latest games")
    with pytest.raises(BadDatabaseError, match="Put the database back"):
        await started(Settings(tmp_path))
    assert log.read_bytes() == b"the latest games"
