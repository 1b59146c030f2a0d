"""SQLite through aiosqlite, and what both databases tell about their tables."""

import asyncio
import shutil
import sqlite3
import threading
from argparse import Namespace
from pathlib import Path

import pytest

from bot.cli.backups import backup, restore
from bot.db import schema
from bot.db.database import BadText, Column, write
from bot.db.files import open_file
from bot.db.key_values import load_value
from bot.db.schema import migrations, open_database
from bot.errors import StorageUnavailableError
from bot.runtime.config import Settings
from tests.support.table import sqlite_only

SAMPLE = Path(__file__).parents[2] / "samples" / "format-4.db"
BAD_ROW = "INSERT INTO shared_facts VALUES ('a', 'good'), ('b', CAST($1 AS TEXT)), ('c', 'good')"
VALUES = "SELECT value FROM shared_facts WHERE name IN ('a', 'b', 'c') ORDER BY name"


async def test_no_statement_runs_on_the_event_loop(tmp_path, monkeypatch):
    threads, connect = [], sqlite3.connect

    def traced(*arguments, **options):
        connection = connect(*arguments, **options)
        threads.append(threading.get_ident())
        connection.set_trace_callback(lambda _: threads.append(threading.get_ident()))
        return connection

    monkeypatch.setattr(sqlite3, "connect", traced)
    settings, copy = Settings(tmp_path), Namespace(file=tmp_path / "copy.db")
    shutil.copyfile(SAMPLE, settings.database_file)
    async with open_database(settings, check=True) as database:
        await write(database, "UPDATE players SET name = $1", "Renamed")
        assert await database.fetch("SELECT * FROM games")
        assert await database.scrub()
        await backup(settings, copy)
    await restore(settings, copy)
    assert len(threads) > 100 and threading.get_ident() not in threads


async def test_no_thread_outlives_the_database_even_if_a_task_does(tmp_path):
    before = set(threading.enumerate())
    async with open_database(Settings(tmp_path)) as database:
        reads = [asyncio.create_task(load_value(database, "a")) for _ in range(9)]
        await asyncio.sleep(0)
    outcomes = await asyncio.gather(*reads, return_exceptions=True)
    assert all(each is None or isinstance(each, StorageUnavailableError) for each in outcomes)
    with pytest.raises(StorageUnavailableError, match="closed"):
        await write(database, "DELETE FROM shared_facts")
    for thread in set(threading.enumerate()) - before:
        thread.join(5)
        assert not thread.is_alive()


@sqlite_only
async def test_text_that_is_not_utf8_is_a_value_error_and_no_outage(database):
    await write(database, BAD_ROW, b"\xff")
    with pytest.raises(ValueError) as kept:
        await database.fetch(VALUES)
    await write(database, "UPDATE shared_facts SET value = 'newer' WHERE name = 'a'")
    assert await load_value(database, "a") == "newer" and kept.value
    async with database.transaction(read_only=True) as snapshot:
        values = [value async for (value,) in snapshot.stream_as_stored(VALUES)]
        assert values == ["newer", b"\xff", "good"] and isinstance(values[1], BadText)
        with pytest.raises(ValueError):
            await anext(snapshot.stream(VALUES))


@sqlite_only
async def test_a_stream_that_is_left_unfinished_keeps_no_later_read_in_the_past(
    database, monkeypatch
):
    monkeypatch.setattr("bot.db.sqlite.STREAMED_ROWS", 1)
    await write(database, BAD_ROW, b"good")
    async with database.transaction(read_only=True) as snapshot:
        stream = snapshot.stream(VALUES)
        await anext(stream)
    await write(database, "UPDATE shared_facts SET value = 'newer' WHERE name = 'a'")
    assert await load_value(database, "a") == "newer"


@sqlite_only
async def test_nothing_is_stored_in_a_file_that_has_been_deleted(database):
    database.path.unlink()
    with pytest.raises(StorageUnavailableError, match="moved or deleted"):
        await write(database, "DELETE FROM shared_facts")
    assert not database.path.exists()


async def test_both_databases_describe_columns_alike(database):
    async with database.transaction() as transaction:
        await transaction.execute(
            "CREATE TABLE sample (id TEXT PRIMARY KEY, side TEXT NOT NULL DEFAULT 'o', "
            "mark BIGINT NOT NULL DEFAULT -1, share DOUBLE PRECISION, data BYTEA NOT NULL)"
        )
        assert await transaction.columns("sample") == [
            Column("id", str, False, False, None, True),
            Column("side", str, False, True, "o", False),
            Column("mark", int, False, True, -1, False),
            Column("share", float, True, False, None, False),
            Column("data", bytes, False, False, None, False),
        ]


def test_stray_files_are_no_migrations(tmp_path, monkeypatch):
    expected = migrations()
    folder = shutil.copytree(Path(schema.__file__).with_name("migrations"), tmp_path / "migrations")
    for name in ("004_fourth.sql~", ".DS_Store", "._004_fourth.sql", "004_fourth copy.sql"):
        (folder / name).write_bytes(b"\xff\x00")
    monkeypatch.setattr(schema, "files", lambda _: tmp_path)
    assert migrations.__wrapped__() == expected


async def test_the_ledger_knows_an_announcement_after_the_database_is_gone(tmp_path):
    async with open_database(Settings(tmp_path)) as database:
        database.ledger.note_announced("recap 1 2")
    database.path.unlink()
    async with open_database(Settings(tmp_path)) as database:
        database.ledger.forget_old_announcements()
        assert database.ledger.was_announced("recap 1 2")
        assert not database.ledger.was_announced("recap 1 3")


async def test_a_connection_that_ctrl_c_leaves_open_cannot_hang_the_exit(tmp_path):
    before = set(threading.enumerate())
    connection = await open_file(tmp_path / "any.db", "rwc")
    (thread,) = set(threading.enumerate()) - before
    await connection.close()
    assert thread.daemon
