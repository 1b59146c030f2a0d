"""Whatever writes a file is killed at each of its steps in turn."""

import asyncio
import itertools
import os
import shutil
import sqlite3
import stat
import sys
from argparse import Namespace
from contextlib import closing
from pathlib import Path

import pytest

from bot.cli.backups import backup, restore
from bot.db.schema import connect, migrations, open_database
from bot.runtime.config import Settings
from bot.runtime.disk import clear_scratch, scratch_folder, write_whole
from tests.bot.db.children import forks, in_child

pytestmark = forks

SAMPLE = Path(__file__).parents[2] / "samples" / "format-3.db"
STEPS = ("os.rename", "os.rmdir", "os.chmod", "shutil.copyfile")
KILLED = 9


def die_at(step):
    """Steps are changes to files, and the statements of SQLite that write."""
    steps, connect = itertools.count(), sqlite3.connect

    def take_step(counts):
        if counts and next(steps) == step:
            os._exit(KILLED)

    def traced(*arguments, **options):
        connection = connect(*arguments, **options)
        writes = ("CREATE TABLE", "COMMIT", "VACUUM", "PRAGMA journal_mode = WAL", "PRAGMA wal")
        connection.set_trace_callback(lambda sql: take_step(sql.strip().startswith(writes)))
        return connection

    sqlite3.connect = traced
    sys.addaudithook(lambda event, _: take_step(event in STEPS))


def killed_at_each_step(start, work):
    """Yields what is left of a copy of the directory `start`. The last time, `work` finished."""

    def doomed(step, directory):
        die_at(step)
        work(directory)

    for step in itertools.count():
        directory = shutil.copytree(start, start.with_name(f"step-{step}"))
        status = in_child(doomed, step, directory)
        assert status in (0, KILLED)
        yield directory
        if not status:
            return


def query(file, sql):
    with closing(sqlite3.connect(f"{file.as_uri()}?mode=rw", uri=True)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return connection.execute(sql).fetchone()[0]


def note_in(file):
    return query(file, "SELECT MAX(value) FROM shared_facts WHERE name = 'note'")


def names_in(directory):
    return {file.name for file in directory.iterdir() if file.suffix != ".lock"} - {"ledger"}


async def look(directory, opening=connect):
    async with opening(Settings(directory)):
        pass


@pytest.fixture
def crashed(tmp_path):
    """A data directory whose latest write, a note, is only in the log."""

    def write():
        connection = sqlite3.connect(data / "tinkertoe.db")
        connection.executescript(
            "PRAGMA journal_mode = WAL; INSERT INTO shared_facts VALUES ('note', 'latest')"
        )
        os._exit(0)

    (data := tmp_path / "data").mkdir()
    shutil.copyfile(SAMPLE, data / "tinkertoe.db")
    assert in_child(write) == 0 and (data / "tinkertoe.db-wal").stat().st_size
    return data


def test_a_restore_leaves_the_old_database_or_the_new(crashed):
    def work(data):
        asyncio.run(restore(Settings(data), Namespace(file=SAMPLE)))

    notes = set()
    for data in killed_at_each_step(crashed, work):
        notes.add(note := note_in(data / "tinkertoe.db"))
        asyncio.run(look(data))
        kept = [note_in(data / name) for name in names_in(data) - {"tinkertoe.db"}]
        assert kept == ["latest"] or (kept, note) == ([], "latest")
    assert notes == {"latest", None}


def test_a_backup_leaves_the_old_copy_or_the_new(crashed):
    def work(data):
        asyncio.run(backup(Settings(data), Namespace(file=data / "elsewhere" / "copy.db")))

    (crashed / "elsewhere").mkdir()
    shutil.copyfile(SAMPLE, crashed / "elsewhere" / "copy.db")
    notes = set()
    for data in killed_at_each_step(crashed, work):
        notes.add(note_in(data / "elsewhere" / "copy.db"))
        asyncio.run(backup(Settings(data), Namespace(file=data / "elsewhere" / "next.db")))
        assert names_in(data / "elsewhere") == {"copy.db", "next.db"}
    assert notes == {"latest", None}


def test_a_migration_leaves_the_old_format_or_the_new(crashed):
    formats = set()
    for data in killed_at_each_step(crashed, lambda data: asyncio.run(look(data, open_database))):
        formats.add(query(data / "tinkertoe.db", "SELECT version FROM format"))
        asyncio.run(look(data, open_database))
        assert names_in(data) == {"tinkertoe.db", "tinkertoe-format-3.db"}
        assert {note_in(data / name) for name in names_in(data)} == {"latest"}
    assert formats == {3, len(migrations())}


def test_a_picture_is_the_old_one_or_the_new(tmp_path):
    (start := tmp_path / "pictures").mkdir()
    (start / "a.png").write_bytes(b"old")
    found = set()
    for folder in killed_at_each_step(start, lambda folder: write_whole(folder / "a.png", b"new")):
        found.add((folder / "a.png").read_bytes())
        write_whole(folder / "b.png", b"next")
        assert names_in(folder) == {"a.png", "b.png"}
    assert found == {b"old", b"new"}


def test_a_file_written_whole_keeps_its_link_and_mode_and_a_pipe_stays_a_pipe(tmp_path):
    (file := tmp_path / "file").touch(0o600)
    (link := tmp_path / "link").symlink_to(file)
    write_whole(link, b"new")
    assert file.read_bytes() == b"new" and stat.S_IMODE(file.stat().st_mode) == 0o600
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb"), os.fdopen(writing, "wb"):
        write_whole(Path(f"/dev/fd/{writing}"), b"piped")
        assert os.read(reading, 9) == b"piped"
    with pytest.raises(FileNotFoundError):
        write_whole(tmp_path / "missing" / "file", b"")


def test_a_file_that_is_still_being_written_is_not_cleared_and_nor_are_the_hosts(tmp_path):
    (hosts := tmp_path / "tinkertoe.db.partial").touch()
    with scratch_folder(tmp_path) as folder:
        clear_scratch(tmp_path)
        assert folder.exists() and hosts.exists()
