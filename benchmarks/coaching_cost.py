"""What remarks add to a click, and how long the coach takes for someone with very many games."""

import asyncio
import tempfile
import time
from contextlib import asynccontextmanager
from itertools import cycle, islice
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.common import options, report
from bot.domain.game import Status
from bot.learning.in_play import WeightsInPlay
from bot.runtime.config import Settings
from bot.runtime.workers import run_here
from bot.services.coaching import advise
from bot.storage.games import insert_games
from bot.storage.schema import open_database
from bot.wiring.services import build_results
from learner import blind_spots, practice
from learner.board import BOARDS
from tests.support.pupils import EVEN, Pupil, as_stored, games_of

BATCH = 10


@asynccontextmanager
async def empty_database():
    with tempfile.TemporaryDirectory() as directory:
        async with open_database(Settings(Path(directory))) as database:
            yield database


async def seconds_of_cpu(work):
    started = time.process_time()
    await work
    return time.process_time() - started


async def say_nothing(transaction, games, now):
    return games


async def remarks(rules, games):
    """Stores the same games move by move, with the step and without it, in alternating batches."""
    spent, clicks = np.zeros(2), 0
    async with empty_database() as one, empty_database() as other:
        both = [build_results(one, WeightsInPlay())]
        with patch("bot.services.remarks.add_remarks", say_nothing):
            both.append(build_results(other, WeightsInPlay()))
        for start in range(0, len(games), BATCH):
            batch = games[start : start + BATCH]
            ended = [next(as_stored([g], f"person{n}", start + n)) for n, g in enumerate(batch)]
            for saves in _click_by_click(ended):
                clicks += len(saves)
                spent += [await seconds_of_cpu(results.save(saves)) for results in both]
    report(
        board=rules.name,
        microseconds_a_game=round((spent[0] - spent[1]) / len(games) * 1e6),
        microseconds_a_click=round((spent[0] - spent[1]) / clicks * 1e6),
        storing_beside_no_remarks=float(spent[0] / spent[1]),
    )


def _click_by_click(ended):
    for click in range(max(len(game.moves) for game in ended) // 2 + 2):
        yield [
            game._replace(revision=click)
            if 2 * click >= len(game.moves)
            else game._replace(
                revision=click, moves=game.moves[: 2 * click], status=Status.RUNNING,
                outcome=None, finished_at=None,
            )
            for game in ended
            if 2 * click < len(game.moves) + 2
        ]  # fmt: skip


async def advice(rules, games, many):
    ordinary, keen, crowd = games[:200], games[200:400], games[400:]
    async with empty_database() as database:
        async with database.transaction() as transaction:
            for name, played in {"ordinary": ordinary, "crowd": crowd}.items():
                await insert_games(transaction, list(as_stored(played, name)))
            copies = enumerate(islice(cycle(as_stored(keen, "keen")), many))
            await insert_games(
                transaction, [g._replace(id=str(n), finished_at=n + 1) for n, g in copies]
            )
        few, lots = [await from_cold(database, name, rules) for name in ("ordinary", "keen")]
    report(board=rules.name, coach_seconds=few, with_many_games=lots, ratio=lots / few)


async def from_cold(database, name, rules):
    blind_spots._count_game.cache_clear()
    practice._missed.cache_clear()
    return await seconds_of_cpu(advise(database, run_here, name, rules))


if __name__ == "__main__":
    given = options(__doc__, boards=["3x3", "connect4"], many=100_000, seed=1)
    for rules in map(BOARDS.get, given.boards):
        games = games_of(Pupil(EVEN), rules, 600, np.random.default_rng(given.seed))
        asyncio.run(remarks(rules, games))
        asyncio.run(advice(rules, games, given.many))
