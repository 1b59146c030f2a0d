"""Transactions, formats, backups and the move to PostgreSQL."""

import asyncio
import json
import shutil
import sqlite3
from argparse import Namespace
from contextlib import AsyncExitStack, closing
from pathlib import Path

import asyncpg
import pytest
from filelock import FileLock

from bot.cli.backups import backup, restore
from bot.db.database import placeholders, write
from bot.db.key_values import load_value, save_value
from bot.db.schema import connect, connect_to, migrate, migrations, open_database, stored_format
from bot.errors import BadDatabaseError, TinkertoeError
from bot.features.events.service import scores_of
from bot.features.events.store import latest_event
from bot.features.operations.move import move_everything
from bot.features.operations.recount import find_discrepancies
from bot.features.settings.store import load_recap
from bot.features.transfer.json_format import KEYS
from bot.games.store import load_games, open_games_of
from bot.players.person import EVERYWHERE
from bot.players.servers import load_servers
from bot.players.store import is_do_not_disturb, load_record
from bot.runtime.config import Settings
from bot.training.memories import MemoryKey, StoredMemory, load_memories
from tests.samples.make import pupils_values
from tests.support.people import User
from tests.support.table import ANN, BEN, CAT, SERVER, X_WINS, Table, sqlite_only

SAMPLES = Path(__file__).parents[2] / "samples"
NEXT = "CREATE TABLE later (id INTEGER PRIMARY KEY)"


async def test_values_go_by_their_number_not_their_order(database):
    assert tuple((await database.fetch("SELECT $2 || '', $1 || ''", "one", "two"))[0]) == (
        "two",
        "one",
    )


async def test_a_transaction_cancelled_at_any_point_is_whole_or_absent(database):
    async def write(*names):
        async with database.transaction() as transaction:
            for name in names:
                await save_value(transaction, name, "written")

    for pauses in range(0, 60, 3):
        first, second, later = (f"{name}{pauses}" for name in "abc")
        task = asyncio.create_task(write(first, second))
        for _ in range(pauses):
            await asyncio.sleep(0)
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)
        await write(later)
        assert await load_value(database, first) == await load_value(database, second)
        assert await load_value(database, later) == "written"


async def test_processes_that_start_together_migrate_once(settings):
    async def start():
        async with open_database(settings) as database:
            return len(await database.fetch("SELECT * FROM format"))

    assert await asyncio.gather(*(start() for _ in range(4))) == [1] * 4


async def test_a_migration_is_all_or_nothing_and_a_newer_format_is_refused(database, settings):
    with pytest.raises(Exception, match="syntax"):
        await migrate(database, [*migrations(), f"{NEXT}; NONSENSE"])
    assert await stored_format(database) == len(migrations())
    await migrate(database, [*migrations(), NEXT])
    with pytest.raises(BadDatabaseError, match=r"newer Tinkertoe.*Upgrade"):
        await migrate(database, migrations())


@pytest.mark.parametrize("name", ["shard-4095", "trainer"])
async def test_a_lease_as_either_release_takes_it_stops_a_migration(settings, name):
    async with connect(settings) as older, AsyncExitStack() as serving:
        await migrate(older, migrations()[:1])
        if settings.database_url:
            session = await asyncpg.connect(settings.database_url)
            serving.push_async_callback(session.close)
            await session.execute(
                f"SELECT pg_advisory_lock(hashtextextended('tinkertoe {name}', 0))"
            )
        else:
            serving.enter_context(FileLock(settings.data_dir / "locks" / f"{name}.lock"))
        with pytest.raises(TinkertoeError, match=r"older Tinkertoe is still running.*Stop it"):
            await migrate(older, migrations())
        assert await stored_format(older) == 1 and not list(settings.data_dir.glob("*format*"))
    async with open_database(settings) as database:
        assert await stored_format(database) == len(migrations())


async def test_a_bot_that_starts_during_a_migration_stops_it(settings, monkeypatch):
    async with connect(settings) as database:
        await migrate(database, migrations()[:1])
        lease = database.lease("shard-0")
        monkeypatch.setattr(database, "back_up", lambda _: lease.hold())
        with pytest.raises(TinkertoeError, match="still running"):
            await migrate(database, migrations())
        await lease.release()
        assert await stored_format(database) == 1


@pytest.mark.starts
def test_a_migration_is_logged_and_takes_a_backup_first(tinkertoe):
    games = install_sample(tinkertoe, 3)["games"]
    assert f"{tinkertoe.database} from format 3 to " in tinkertoe("export").stderr
    with closing(sqlite3.connect(tinkertoe.data / "tinkertoe-format-3.db")) as backup:
        query = "SELECT COUNT(*), version FROM games, format WHERE status = 'finished'"
        assert backup.execute(query).fetchall() == [(len(games), 3)]
    assert tinkertoe("export").stderr == ""


def install_sample(tinkertoe, version):
    tinkertoe.data.mkdir()
    shutil.copy(SAMPLES / f"format-{version}.db", tinkertoe.database)
    return json.loads((SAMPLES / f"format-{version}.json").read_text("utf-8"))


async def released_keys(tinkertoe):
    return [{key: game[key] for key in KEYS} for game in await tinkertoe.exported()]


async def check_whole(tinkertoe, expected, settings):
    assert await released_keys(tinkertoe) == expected["games"]
    assert expected["leader"] in tinkertoe("leaderboard").stdout
    answers = tinkertoe(
        "engine", "--level", "master", "--all", stdin="\n".join(expected["master"])
    ).stdout
    assert answers.splitlines() == list(expected["master"].values())
    async with open_database(settings) as database:
        assert (await load_servers(database, [SERVER]))[0].board == "4x4"
        assert await find_discrepancies(database) == []


async def copy_to_postgres(file, settings, version):
    async with connect_to(file) as old, connect(settings) as new:
        await migrate(new, migrations()[:version])
        async with new.transaction() as copy:
            for table in set(await copy.table_names()) - {"format"}:
                marks = placeholders(len(await copy.column_names(table)))
                rows = await old.fetch(f"SELECT * FROM {table}")
                await copy.execute_many(f"INSERT INTO {table} VALUES ({marks})", rows)


async def check_format_1(database):
    ann, ben, cat = [await load_record(database, p.id, EVERYWHERE) for p in (ANN, BEN, CAT)]
    # Only a name that was public already may be shown outside its server.
    assert (ann.most_wins_in_a_row, ben.account, cat.account) == (1, "Ben", "")


async def check_format_2(database):
    scores = await scores_of(database, await latest_event(database, SERVER))
    (memory,) = await load_memories(database, [MemoryKey(CAT.id, "3x3")])
    (first,) = await load_games(database, ["game0"])
    assert await is_do_not_disturb(database, CAT.id)
    assert len(scores.top) == 3 and scores.winners and memory.unpack().replies
    assert first.eligibility.x.change.after > first.eligibility.x.change.before


async def check_format_3(database):
    await check_format_2(database)
    (memory,) = await load_memories(database, [MemoryKey(BEN.id, "3x3")])
    assert memory.skill != StoredMemory().skill
    assert any(game.strength is not None for game in await open_games_of(database, BEN.id))
    for table in ("season_ends", "cooldowns"):
        assert await database.fetch(f"SELECT * FROM {table}")


async def check_format_4(database, version=4):
    await check_format_3(database)
    pupils = json.loads((SAMPLES / f"format-{version}.json").read_text("utf-8"))["pupils"]
    assert await pupils_values(database) == pupils and any(pupils["connect4"])
    assert (await load_recap(database, SERVER)).channel == 1
    for table in ("puzzle_days", "pupil_teachers", "rating_history", "event_totals", "tallies"):
        assert await database.fetch(f"SELECT * FROM {table}")


async def check_format_5(database):
    await check_format_4(database, version=5)
    assert await database.fetch("SELECT 1 FROM games WHERE set_up > 0")
    for table in ("damaged_rows", "learning_queue", "pupil_starts"):
        assert await database.fetch(f"SELECT * FROM {table}")


@pytest.mark.parametrize("version", range(1, len(migrations()) + 1))
async def test_the_sample_of_every_format_opens_whole(
    tinkertoe, settings, launch, standin, version
):
    expected = install_sample(tinkertoe, version)
    with closing(sqlite3.connect(tinkertoe.database)) as connection, connection:
        connection.execute("UPDATE players SET listed = 1 WHERE id = ?", [BEN.id])
    if settings.database_url:
        await copy_to_postgres(tinkertoe.database, settings, version)
        tinkertoe.settings["DATABASE_URL"] = settings.database_url
    await check_whole(tinkertoe, expected, settings)
    async with open_database(settings) as database:
        checks = check_format_1, check_format_2, check_format_3, check_format_4, check_format_5
        await checks[version - 1](database)
        (running,) = await open_games_of(database, ANN.id)
    if settings.database_url:
        return
    await launch().start()
    ann = User(standin, ANN.name)
    ann.id, board = int(ANN.id), await ann.command("help")
    await ann.press(board, f"ttt:move:{running.id}:{running.revision}:2")
    assert "Ann wins" in board.text


async def test_moving_to_postgres_keeps_everything_and_refuses_a_used_target(tinkertoe, postgres):
    expected = install_sample(tinkertoe, 2)
    url = tinkertoe.settings["DATABASE_URL"] = postgres.new_database()
    assert "every count matches" in tinkertoe("move-to-postgres").stdout
    assert "not empty" in tinkertoe("move-to-postgres", status=2).stderr
    assert "pg_dump" in tinkertoe("backup", "x.db", status=2).stderr
    await check_whole(tinkertoe, expected, Settings(tinkertoe.data, database_url=url))


async def test_someone_elses_database_is_left_alone(settings):
    async with connect(settings) as database:
        async with database.transaction() as transaction:
            await transaction.execute(NEXT)
        with pytest.raises(BadDatabaseError, match="not Tinkertoe's"):
            await migrate(database, migrations())


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"junk" * 999,
        lambda data: data[:20_000],
        lambda data: data[:8192] + b"\xff" * 8192 + data[16_384:],
    ],
)
async def test_a_damaged_database_is_refused_untouched_and_restore_is_the_way_out(
    tinkertoe, launch, damage
):
    expected = install_sample(tinkertoe, 1)
    tinkertoe("backup", "good.db")
    tinkertoe.database.write_bytes(damaged := damage(tinkertoe.database.read_bytes()))
    bot = await launch().launch()
    assert await bot.exit_status() == 1 and "tinkertoe restore" in bot.log
    for command in (["doctor"], ["backup", "good.db"]):
        assert "damaged" in tinkertoe(*command, status=1).stderr
    assert tinkertoe.database.read_bytes() == damaged
    (tinkertoe.directory / "bad.db").write_bytes(damaged)
    assert "nothing was changed" in tinkertoe("restore", "bad.db", status=1).stderr
    tinkertoe("restore", "good.db")
    assert await released_keys(tinkertoe) == expected["games"]
    assert [file.read_bytes() for file in tinkertoe.data.glob("*replaced*.db")] == [damaged]


@sqlite_only
@pytest.mark.parametrize("version", ["'five'", "x'ff'", "CAST(x'ff' AS TEXT)", "-1"])
async def test_a_damaged_format_is_named(database, version):
    await write(database, f"UPDATE format SET version = {version}")
    with pytest.raises(BadDatabaseError, match="its format is"):
        await stored_format(database)


async def test_a_read_only_transaction_sees_one_moment(database):
    async with database.transaction(read_only=True) as snapshot:
        assert await load_value(snapshot, "a") is None
        async with database.transaction() as transaction:
            await save_value(transaction, "a", "written")
        assert await load_value(snapshot, "a") is None


async def test_a_move_copies_tables_of_many_pages(tmp_path, postgres, monkeypatch):
    monkeypatch.setattr("bot.features.operations.move.CHUNK", 2)
    remote = Settings(tmp_path, database_url=postgres.new_database())
    async with open_database(Settings(tmp_path)) as source, connect(remote) as target:
        table = Table(source)
        for _ in range(5):
            await table.duel(X_WINS)
        assert (await move_everything(source, target))["games"] == 5
        assert await find_discrepancies(target) == []


async def test_restore_sets_aside_the_log_that_a_crash_left(tmp_path):
    settings, copy = Settings(tmp_path / "data"), Namespace(file=tmp_path / "copy.db")
    async with open_database(settings) as database:
        await backup(settings, copy)
        async with database.transaction() as transaction:
            await save_value(transaction, "later", "written")
        shutil.copytree(settings.data_dir, tmp_path / "crashed")
    await restore(crashed := Settings(tmp_path / "crashed"), copy)
    async with open_database(crashed) as database:
        assert await load_value(database, "later") is None
    (replaced,) = crashed.data_dir.glob("*replaced*.db")
    async with connect_to(replaced) as database:
        assert await load_value(database, "later") == "written"
