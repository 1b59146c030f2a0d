"""What is left of a damaged row, and damage that appears while the bot runs."""

import json
import shutil
from argparse import Namespace
from pathlib import Path

import pytest

from bot.app.wiring import load_formats
from bot.cli.doctor import doctor
from bot.db.database import write
from bot.db.schema import open_database
from bot.games.store import load_games
from bot.integrity.inspection import find_damage, set_aside_damage
from bot.runtime.config import Settings
from bot.training.memories import MemoryKey, load_memories
from learner.agents.levels import Level
from tests.support.gateway import until
from tests.support.people import User
from tests.support.processes import Bot
from tests.support.results import GAME, lines
from tests.support.standin import GUILD, OTHER_GUILD
from tests.support.table import ANN, BEN, CAT, DRAW, X_WINS, forget

SAMPLES = Path(__file__).parents[2] / "samples"
MEND = Namespace(discord=False, mend=True)


async def set_aside(table):
    return await set_aside_damage(table.database, load_formats(), table.now)


async def originals(table):
    rows = await table.database.fetch("SELECT original FROM damaged_rows")
    return [json.loads(original) for (original,) in rows]


async def test_whatever_the_bot_stores_is_sound(table):
    for level in Level:
        await table.play_out(level=level)
    await table.duel(DRAW)
    await table.duel(X_WINS[:2])
    await table.start(opponent=CAT)
    await table.context.catch_up()
    await forget(table.service, BEN)
    assert await find_damage(table.database, load_formats()) == []


@pytest.mark.parametrize("sample", sorted(SAMPLES.glob("*.db")), ids=lambda file: file.stem)
async def test_whatever_a_release_stored_is_sound(sample, tmp_path):
    settings = Settings(tmp_path)
    shutil.copy(sample, settings.database_file)
    async with open_database(settings) as database:
        assert await find_damage(database, load_formats()) == []


async def test_a_table_that_seems_all_damaged_is_left_for_the_host(table, settings):
    for day in range(101):
        await write(table.database, "INSERT INTO puzzles VALUES ($1, '3x3', 'a b', 2, 0)", day)
    assert await set_aside(table) == 0
    await doctor(settings, MEND)
    assert len(await originals(table)) == 101


async def test_a_game_loses_only_the_value_that_is_damaged(table):
    game = await table.duel(X_WINS)
    await write(table.database, "UPDATE games SET annotations = '[1'")
    assert await set_aside(table) == 1
    assert await load_games(table.database, [game.id]) == [game._replace(annotations="")]
    assert [original["annotations"] for original in await originals(table)] == ["[1"]


async def test_a_row_that_has_to_go_is_kept_until_its_owner_deletes_their_data(table, settings):
    await table.duel(X_WINS)
    await write(table.database, "UPDATE games SET moves = '0 0'")
    await table.duel(DRAW, CAT, BEN)
    await doctor(settings, MEND)
    await table.context.catch_up()
    assert "0 0" in [original.get("moves") for original in await originals(table)]
    await forget(table.service, ANN)
    assert ANN.id not in str(await originals(table))


@pytest.mark.parametrize("whose", [[BEN.id], [ANN.id, BEN.id]])
async def test_a_player_model_is_rebuilt_from_the_games(table, settings, whose):
    await table.duel(X_WINS)
    await table.duel(DRAW)
    await table.context.catch_up()
    keys = [MemoryKey(person.id, "3x3") for person in (ANN, BEN)]
    before = await load_memories(table.database, keys)
    await write(table.database, "UPDATE memories SET memory = 'AAAA' WHERE player = ANY($1)", whose)
    await doctor(settings, MEND)
    await table.context.catch_up()
    assert before[1].text and await load_memories(table.database, keys) == before


def test_a_command_that_meets_a_damaged_row_goes_on(tinkertoe):
    tinkertoe("import", "-", stdin=lines(GAME))
    before = tinkertoe("stats", GAME["x"]).stdout
    tinkertoe.query("UPDATE games SET stakes = '{'")
    result = tinkertoe("stats", GAME["x"])
    assert result.stdout.splitlines()[0] == before.splitlines()[0]
    assert "of games is damaged: its stakes" in result.stderr


@pytest.mark.parametrize(
    "damage",
    [
        f"UPDATE pupils SET weights = RANDOMBLOB(64) WHERE server = {GUILD}",
        f"UPDATE servers SET level = 'hard!' WHERE id = {GUILD}",
        "UPDATE memories SET memory = CAST(x'ff' AS TEXT)",
    ],
)
async def test_the_running_bot_gets_over_damage_by_itself(standin, tinkertoe, damage):
    owner, other = User(standin), User(standin, guild=OTHER_GUILD)
    async with Bot(standin, tinkertoe) as bot:
        await owner.play_out(level="pupil")
        await until(lambda: tinkertoe.query("SELECT 1 FROM pupils"))
        tinkertoe.query(damage)
        assert "Rematch" in (await other.play_out(level="pupil")).labels
        answer = board = await owner.command("play", level="pupil", first="me")
        while answer is board and board.free:
            answer = await owner.click(board, board.free[0])
        await bot.logs("Set aside")
        assert "Rematch" in (await owner.play_out(level="pupil")).labels
    assert "is damaged" in (await tinkertoe.call("doctor", status=1)).stderr
