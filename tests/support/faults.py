"""Seeded fault runs against the real process. The tests run short ones; the benchmarks, long."""

import asyncio
import random
from functools import partial
from pathlib import Path

from bot.db.schema import open_database
from bot.runtime.config import Settings
from bot.training.queue import count_queued
from learner.game.rules import BOARDS
from tests.support.crowd import Crowd
from tests.support.gateway import until
from tests.support.processes import Bot
from tests.support.standin import StandIn

LEVELS = ("easy", "medium", "hard", "master", "classic")
LEADS = "This process trains"


def opened(installation):
    url = installation.settings.get("DATABASE_URL", "")
    return open_database(Settings(Path(installation.data), database_url=url))


async def all_learned(database):
    return await count_queued(database) == 0


async def _fewer_queued(database, than):
    return await count_queued(database) < than


async def _totals(database, crowd, boards):
    # The pupils keep to their share of the CPU, so a long run leaves minutes of work.
    while waiting := await count_queued(database):
        await until(partial(_fewer_queued, database, waiting))
    boards += await crowd.check(database)
    ((finished,),) = await database.fetch("SELECT COUNT(*) FROM games WHERE status = 'finished'")
    return {"boards checked": boards, "games finished": finished, **crowd.counts}


def _crowd(standin, players, seed):
    return Crowd(standin, players, seed, tuple(BOARDS), LEVELS, think=0.03, patience=1)


async def _wait_for_clicks(crowd, more):
    enough = crowd.counts["clicks"] + more
    await until(lambda: crowd.counts["clicks"] >= enough, 60)


async def kill_repeatedly(installation, kills, players, seed):
    """Players go on pressing the buttons that they had, so progress shows that those work."""
    chance, boards = random.Random(seed), 0
    async with (
        StandIn(check_shapes=False) as standin,
        Bot(standin, installation, SELF_PLAY_CPU=0.5) as bot,
        opened(installation) as database,
    ):
        async with _crowd(standin, players, seed) as crowd:
            for _ in range(kills):
                await _wait_for_clicks(crowd, players)
                await asyncio.sleep(chance.uniform(0, 2))
                await bot.kill()
                boards += await crowd.check(database)
                await bot.start(seconds=120)
            await _wait_for_clicks(crowd, players)
        assert standin.problems == [] and "Traceback" not in bot.log, bot.log
        return await _totals(database, crowd, boards)


async def break_shards_in_turn(installation, postgres, cycles, players, seed):
    """Two processes on two shards: each is killed, and then the database, `cycles` times."""
    chance, boards = random.Random(seed), 0
    async with StandIn(check_shapes=False) as standin:
        standin.shards = standin.login_concurrency = 2
        bots = [
            Bot(standin, installation, SHARD_COUNT=2, SHARD_IDS=ids, SELF_PLAY_CPU=0.5)
            for ids in "01"
        ]
        async with bots[0], bots[1], opened(installation) as database:
            async with _crowd(standin, players, seed) as crowd:
                for victim in [*bots, None] * cycles:
                    await _wait_for_clicks(crowd, 2 * players)
                    await asyncio.sleep(chance.uniform(0, 2))
                    if victim:
                        await victim.kill()
                        await victim.start(seconds=120)
                    else:
                        await asyncio.to_thread(postgres.stop)
                        await asyncio.sleep(1)
                        await asyncio.to_thread(postgres.start)
                    boards += await crowd.check(database)
                await _wait_for_clicks(crowd, 2 * players)
            for bot in bots:
                assert bot.process.returncode is None and "Traceback" not in bot.log, bot.log
            assert standin.problems == [] and standin.registrations == 1
            return await _totals(database, crowd, boards)
