"""Real hosts: commands side by side, old libraries, full disks and poolers."""

import asyncio
import os
import shutil
import sqlite3
from argparse import Namespace
from contextlib import closing, nullcontext
from pathlib import Path

import pytest

from bot.app.wiring import learning_meanwhile
from bot.cli.backups import backup, restore
from bot.db.files import back_up, verify
from bot.db.key_values import load_value, save_value
from bot.db.leases import TRAINER
from bot.db.locks import TAKE_ALONE, using
from bot.db.schema import connect, connect_to, open_database
from bot.errors import StorageUnavailableError, TinkertoeError, UsageError
from bot.players.servers import Shards, note_membership
from bot.runtime import disk as compiled
from bot.runtime.clock import DAY, wall_clock
from bot.runtime.config import Settings
from learner.game.rules import BOARDS
from tests.support.gateway import until
from tests.support.postgres import PGBOUNCER, pooled
from tests.support.table import BEN, HERE, X_WINS, forget, sqlite_only


async def note(database, value):
    async with database.transaction() as transaction:
        await save_value(transaction, "note", value)


@pytest.fixture
async def local(tmp_path):
    """Settings for an SQLite database that exists, and has a backup."""
    settings = Settings(tmp_path / "data")
    async with open_database(settings) as database:
        await note(database, "old")
    await backup(settings, Namespace(file=tmp_path / "copy.db"))
    return settings


async def test_restore_is_refused_beside_any_command_that_has_the_data_open(tinkertoe, local):
    async with open_database(local) as database:
        await note(database, "new")
        assert "has it open" in (await tinkertoe.call("restore", "copy.db", status=1)).stderr
        assert await load_value(database, "note") == "new"
    await restore(local, Namespace(file=tinkertoe.directory / "copy.db"))
    async with open_database(local) as database:
        assert await load_value(database, "note") == "old"


async def test_a_command_waits_for_a_restore_to_end(local):
    async def read():
        async with open_database(local) as database:
            return await load_value(database, "note")

    async with using(local.database_file, alone=True):
        reading = asyncio.create_task(read())
        assert not (await asyncio.wait([reading], timeout=0.2))[0]
    assert await reading == "old"


async def test_nobody_writes_until_the_checkpoint_after_a_commit_has_ended(local):
    """The race that damages a file on SQLite before 3.51.3."""

    def open_lock():
        return closing(sqlite3.connect(local.data_dir / "tinkertoe.write.lock", timeout=0))

    def lock_state():
        with open_lock() as lock:
            try:
                lock.executescript(TAKE_ALONE)
            except sqlite3.OperationalError:
                return "held"

    async with open_database(local) as database, connect(local, timeout=0) as other:
        with open_lock() as checkpointing:
            checkpointing.executescript(TAKE_ALONE)
            with pytest.raises(StorageUnavailableError, match="locked"):
                await note(other, "new")
        async with database.transaction():
            assert lock_state() == "held"
        await note(other, "new")


async def test_an_old_sqlite_is_refused_before_anything_is_stored(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(TinkertoeError, match=r"needs 3\.35 or later"):
        async with open_database(Settings(tmp_path / "data")):
            pass
    assert not (tmp_path / "data").exists()


async def test_a_write_is_synced_as_far_as_the_platform_can(local):
    async with open_database(local) as database, database.transaction() as transaction:
        assert await transaction.fetch("PRAGMA fullfsync") == [(1,)]
        assert await transaction.fetch("PRAGMA synchronous") == [(2,)]


@pytest.mark.parametrize("free", [0, 2**30])
async def test_a_failure_on_a_full_disk_says_so(local, monkeypatch, free):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: Namespace(free=free))
    async with open_database(local) as database:
        with pytest.raises(StorageUnavailableError) as failure:
            async with database.transaction():
                raise sqlite3.OperationalError("disk I/O error")
    assert ("the disk is full" in str(failure.value)) == (not free)


async def test_a_long_read_holds_up_neither_reads_nor_writes_nor_a_deletion(local):
    async with open_database(local) as database:
        await note(database, "a secret")
        async with database.transaction(read_only=True) as snapshot:
            await load_value(snapshot, "note")
            await note(database, "new")
            assert not await database.scrub()
            assert await load_value(database, "note") == "new"
            assert await load_value(snapshot, "note") == "a secret"
        await database.scrub()
        assert not local.database_file.with_suffix(".db-wal").stat().st_size


@pytest.mark.parametrize("writable", ["sources", "data", "nothing"])
def test_compiled_code_has_somewhere_to_go(tmp_path, monkeypatch, writable):
    (tmp_path / "data").mkdir()
    monkeypatch.setenv("NUMBA_CACHE_DIR", "")
    monkeypatch.setattr(compiled, "can_write", lambda path: path.parent == tmp_path / writable)
    compiled.provide_cache(tmp_path / "sources", tmp_path / "data")
    chosen = os.environ["NUMBA_CACHE_DIR"]
    expected = {"sources": "", "data": str(tmp_path / "data" / "compiled")}
    assert chosen == expected[writable] if writable in expected else os.access(chosen, os.W_OK)


def test_a_user_with_no_home_and_no_name_has_a_place_for_compiled_code(tmp_path, monkeypatch):
    def no_such_user(uid):
        raise KeyError(uid)

    (tmp_path / "data").mkdir()
    monkeypatch.setattr(pytest.importorskip("pwd"), "getpwuid", no_such_user)
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("NUMBA_CACHE_DIR", "")
    monkeypatch.setattr(compiled, "can_write", lambda path: path.parent != tmp_path / "sources")
    compiled.provide_cache(tmp_path / "sources", tmp_path / "data")
    assert os.environ["NUMBA_CACHE_DIR"] == str(tmp_path / "data" / "compiled")


@sqlite_only
async def test_the_periodic_jobs_go_on_whoever_trains(table, launch, tinkertoe):
    database, table.now = table.database, wall_clock() - 100 * DAY
    await table.duel(X_WINS, place=HERE._replace(server=99))
    await forget(table.service, BEN)
    await note_membership(database, Shards(), present=[], now=table.now)
    due = "SELECT 1 FROM deletions UNION SELECT 2 FROM servers WHERE removed_at IS NOT NULL "
    due += "UNION SELECT 3 FROM standings WHERE ladder = '0/all/0' AND idle_months = 0"
    lease = database.lease(TRAINER)
    assert await lease.hold() and len(await database.fetch(due)) == 3
    await launch(BACKUP_HOURS="").start()

    async def are_done():
        return not await database.fetch(due) and any(tinkertoe.data.glob("backups/*.db"))

    await until(are_done)
    await lease.release()


@sqlite_only
async def test_a_terminal_trains_only_while_no_bot_does(database, settings):
    bot = database.lease(TRAINER)
    async with learning_meanwhile(settings, database, BOARDS["3x3"]) as learning:
        await until(lambda: learning.background.leading)
        await until(bot.hold)
        await until(lambda: not learning.background.leading)
        await bot.release()
        await until(lambda: learning.background.leading)


async def test_postgres_works_through_pgbouncer_in_session_mode(postgres, tmp_path):
    if not PGBOUNCER:
        pytest.skip("PgBouncer is not installed")
    async with (
        pooled(postgres, postgres.new_database()) as url,
        open_database(Settings(tmp_path, database_url=url)) as database,
    ):
        first, second = database.lease("trainer"), database.lease("trainer")
        assert await first.hold() and not await second.hold()
        await note(first, "pooled")
        assert await load_value(database, "note") == "pooled"
        assert (await database.fetch("SHOW lock_timeout"))[0][0] == "1min"
        assert (await first.fetch("SHOW idle_session_timeout"))[0][0] == "10s"
        await first.release()
        await until(second.hold)
        await second.release()


@pytest.mark.parametrize(
    ("parameters", "refusal"),
    [
        ("connect_timeout=10&sslmode=prefer&keepalives_idle=30", None),
        ("sslmode=disable&channel_binding=require", "channel_binding"),
        ("sslmode=required", "sslmode"),
        ("sslmode=verify-full&sslrootcert=system", "sslrootcert"),
    ],
)
async def test_a_hosted_databases_parameters_work_or_are_named(postgres, parameters, refusal):
    with pytest.raises(UsageError, match=refusal) if refusal else nullcontext():
        async with connect_to(f"{postgres.url('postgres')}?{parameters}") as database:
            assert await database.fetch("SELECT 1")


async def test_a_path_that_a_uri_would_misread_can_be_backed_up(local, tmp_path):
    """Two slashes begin a Windows share, and in a URI they begin a host."""
    (folder := tmp_path / "a?b#c%41 é").mkdir()
    await back_up(Path(f"/{local.database_file}"), folder / "copy.db")
    await verify(Path(f"/{folder}/copy.db"))
    assert (folder / "copy.db").stat().st_size
