"""Damages each stored value in turn. The columns come from the schema, so a new one is covered."""

import asyncio
import json
import re
import shutil
import sqlite3
import tempfile
from argparse import Namespace
from contextlib import closing
from pathlib import Path

import pytest

from bot.app.wiring import load_formats
from bot.cli.doctor import doctor
from bot.cli.transfer import export
from bot.db.schema import migrations, open_database
from bot.errors import TinkertoeError
from bot.integrity.inspector import inspecting
from bot.players.person import Person
from bot.players.servers import purge_removed_servers
from bot.ratings.ageing import age_standings
from bot.runtime.clock import DAY
from bot.runtime.config import Settings
from learner.agents.levels import Level
from learner.game.rules import BOARDS
from tests.support.table import HERE, X_WINS, Table

SAMPLE = max((Path(__file__).parents[2] / "samples").glob("format-*.db"))
EVE, FAY = Person("505050505", "Eve", "Eve"), Person("606060606", "Fay", "Fay")
CHECK, MEND = (Namespace(discord=False, mend=mend) for mend in (False, True))

# Text in which any words are in order. All other text must have a decoder that notices nonsense.
FREE_TEXT = re.compile(
    r"id|player|member|game|event|alias|opponent_alias|erasing|key|line|locale|starter_locale"
    r"|[xo]|([xo]_)?(name|account)"
)
UNREAD = {"damaged_rows", "weight_parts"}
NOT_UTF_8 = "CAST(x'ff' || {column} AS TEXT)"
NONSENSE = "'nonsense'"
BAD_BYTES = "CAST(SUBSTR({column}, 1, 8) || RANDOMBLOB(64) || SUBSTR({column}, 73) AS BLOB)"


def schema():
    """Each table's columns and their types."""
    with closing(sqlite3.connect(":memory:")) as blank:
        blank.executescript("".join(migrations()))
        tables = blank.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        columns = "SELECT name, type FROM pragma_table_info(?)"
        return {table: dict(blank.execute(columns, [table])) for (table,) in tables}


SCHEMA = schema()


def damage_for(table, column):
    """SQL for the subtlest damage that can be told from a sound value."""
    kind = SCHEMA[table][column]
    if kind == "TEXT":
        return NOT_UTF_8 if FREE_TEXT.fullmatch(column) or table in UNREAD else NONSENSE
    if kind == "BYTEA" and table not in UNREAD:
        return BAD_BYTES
    if column.endswith("_at") and table not in UNREAD:
        return str(2**62)
    return "9e999" if kind == "DOUBLE PRECISION" else NONSENSE


@pytest.fixture(scope="module")
def whole():
    """Today's sample, with nothing left to learn."""

    async def catch_up(settings):
        async with open_database(settings) as database:
            await (table := Table(database)).in_play.refresh(database)
            await table.context.catch_up(HERE.server)

    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(Path(folder))
        shutil.copy(SAMPLE, settings.database_file)
        asyncio.run(catch_up(settings))
        yield settings.database_file


def spoil(file, table, column):
    """Damages one row, which is made up if the sample has none."""
    with closing(sqlite3.connect(file)) as connection, connection:
        if not connection.execute(f"SELECT 1 FROM {table}").fetchone():
            marks = ", ".join("?" * len(SCHEMA[table]))
            zeros = [{"TEXT": "", "BYTEA": b""}.get(kind, 0) for kind in SCHEMA[table].values()]
            connection.execute(f"INSERT INTO {table} VALUES ({marks})", zeros)
        keys = connection.execute("SELECT name FROM pragma_table_info(?) WHERE pk", [table])
        key = ", ".join(name for (name,) in keys)
        value = damage_for(table, column).format(column=f"COALESCE({column}, '')")
        one_row = f"({key}) = (SELECT {key} FROM {table} LIMIT 1)"
        connection.execute(f"UPDATE {table} SET {column} = {value} WHERE {one_row}")


async def carry_on(database):
    """Strangers play on the same server, and the periodic jobs come round."""
    table = Table(database, first_id=1000)
    table.now += DAY
    await table.in_play.refresh(database)
    assert (await table.duel(X_WINS, EVE, FAY, rules=BOARDS["3x3"])).outcome
    assert (await table.play_out(EVE, level=Level.PUPIL, rules=BOARDS["3x3"])).outcome
    await table.timekeeper.sweep()
    await table.context.tidy()
    await age_standings(database, table.now)
    await purge_removed_servers(database, table.now)


async def complaint(settings):
    try:
        await doctor(settings, CHECK)
    except TinkertoeError as error:
        return str(error)
    return ""


def count_finished(file):
    with closing(sqlite3.connect(file)) as connection:
        return len(connection.execute("SELECT 1 FROM games WHERE status = 'finished'").fetchall())


@pytest.mark.parametrize("table", SCHEMA)
async def test_a_damaged_value_is_named_and_stops_nobody_else(whole, table, tmp_path, capsys):
    for column in SCHEMA[table]:
        settings = Settings(tmp_path / column, backup_hours=0)
        settings.data_dir.mkdir()
        shutil.copy(whole, settings.database_file)
        try:
            spoil(settings.database_file, table, column)
        except sqlite3.IntegrityError:  # SQLite lets a rowid hold nothing but a number
            continue
        await goes_on(settings, table, count_finished(whole), capsys)


async def goes_on(settings, table, games_before, capsys):
    named = re.search(rf"the row \{{.+\}} of {table} is damaged", await complaint(settings))
    assert named, f"doctor does not notice damage to {table}.{settings.data_dir.name}"
    async with open_database(settings) as database, inspecting(database, load_formats):
        await carry_on(database)
    capsys.readouterr()
    await export(settings, Namespace())
    exported = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert len(exported) >= games_before + 2 - (table == "games")
    assert named[0] in await complaint(settings)
    await doctor(settings, MEND)
