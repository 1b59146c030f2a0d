"""Games in and out: `export`, `import`, and a person's download."""

import asyncio
import gzip
import io
import json
import random
import sqlite3
import tracemalloc
from contextlib import closing

from filelock import FileLock

from bot.app.wiring import build_context
from bot.db.files import lease_file
from bot.db.schema import open_database
from bot.features.privacy.download import data_file
from bot.features.transfer.json_format import exported
from bot.features.transfer.service import import_games, read_games
from bot.games.store import finished_games, insert_games
from bot.players.person import DELETED
from bot.ratings.ageing import age_standings
from bot.runtime.clock import DAY
from bot.runtime.config import Settings
from bot.training.in_play import WeightsInPlay
from bot.training.queue import count_queued
from learner.agents.levels import Level
from tests.support.results import GAME, lines
from tests.support.table import ANN, BEN, CAT, DRAW, X_WINS, forget, sqlite_only

LATER = 2_000_000_000_000


def read(*games):
    return list(read_games(io.StringIO(lines(*games)), LATER))


async def imported(database, *games):
    return await import_games(build_context(database, WeightsInPlay()), read(*games))


async def test_games_that_share_an_id_and_moves_are_both_kept_if_the_players_differ(database):
    other = GAME | {"x": "bot", "o": "5678"}
    assert await imported(database, GAME, other) == 2
    assert await imported(database, other, GAME, GAME | {"x": DELETED}) == 0
    assert [game.o.id async for game in finished_games(database)] == ["bot", "5678"]


@sqlite_only
async def test_an_import_commits_rarely_until_somebody_plays(database, monkeypatch):
    monkeypatch.setattr("bot.features.transfer.service.CHUNK", 2)
    committed = []

    def games(bot):
        for number, game in enumerate(read(*(GAME | {"id": f"g{n}"} for n in range(9)))):
            committed.append(onlooker.execute("SELECT COUNT(*) FROM games").fetchone()[0])
            if number == 4:
                bot.acquire()
            yield game

    with closing(sqlite3.connect(database.path)) as onlooker:
        bot = FileLock(lease_file(database.path, "shard-0"))
        assert await import_games(build_context(database, WeightsInPlay()), games(bot)) == 9
    assert committed == [0, 0, 0, 0, 0, 0, 6, 6, 8] and await count_queued(database) == 0


async def global_tables(database, now):
    await age_standings(database, now)
    standings = await database.fetch("SELECT * FROM standings WHERE server = 0")
    records = await database.fetch(
        "SELECT id, name, won, drawn, lost FROM players WHERE server = 0"
    )
    return sorted(map(tuple, standings)), sorted(map(tuple, records))


@sqlite_only
async def test_an_export_gives_an_empty_database_the_same_global_tables(table, tmp_path):
    chance = random.Random(0)
    for _ in range(40):
        table.now += chance.choice((1, 400, DAY, 9 * DAY))
        x, o = chance.sample((ANN, BEN, CAT), 2)
        if chance.random() < 0.6:
            await table.duel(chance.choice((X_WINS, DRAW)), x, o)
        else:
            await table.play_out(x, level=chance.choice(list(Level)), rated=chance.random() < 0.8)
    await forget(table.service, CAT)
    games = [exported(game) async for game in finished_games(table.database)]
    async with open_database(Settings(tmp_path / "empty")) as empty:
        assert await imported(empty, *games) == 40
        assert await global_tables(empty, table.now) == await global_tables(
            table.database, table.now
        )
        assert [exported(game) async for game in finished_games(empty)] == games


async def download(database, player, largest=2**23):
    return await asyncio.to_thread(data_file, database.location, player, largest)


async def with_games(database, numbers):
    (game,) = read(GAME)
    async with database.transaction() as transaction:
        await insert_games(transaction, [game._replace(id=f"g{number}") for number in numbers])


async def test_a_download_has_the_persons_rows_and_games_the_newest_first(table):
    games = [
        await table.duel(X_WINS),
        await table.duel(X_WINS, BEN, ANN),
        await table.play_out(BEN),
    ]
    name, data = await download(table.database, ANN.id)
    found = json.loads(data)
    assert name.endswith(".json") and found["id"] == ANN.id
    assert [game["id"] for game in found["games"]] == [games[1].id, games[0].id]
    assert {row["name"] for row in found["players"]} == {"Ann"} and b"Ben" not in data
    assert json.loads((await download(table.database, "nobody"))[1])["games"] == []


@sqlite_only
async def test_a_large_download_is_compressed_if_that_is_enough(database):
    await with_games(database, range(600))
    name, data = await download(database, "1234", largest=20_000)
    assert name.endswith(".gz") and len(json.loads(gzip.decompress(data))["games"]) == 600
    assert await download(database, "1234", largest=len(data) - 1) is None


async def test_a_download_never_holds_all_its_games(database):
    peaks = []
    for numbers in (range(1000), range(1000, 4000)):
        await with_games(database, numbers)
        tracemalloc.start()
        await download(database, "1234", largest=100_000)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]
