"""Simulated people play `master` at Connect Four, all at once: answer times and memory.

The baseline is the same crowd with self-play off. That bot is then left alone until its workers
have stopped, which gives the idle memory.
"""

import asyncio
import shutil
from contextlib import AsyncExitStack

import numpy as np
import psutil

from benchmarks.common import installation, options, report, train
from benchmarks.load import megabytes, run_for
from tests.support.crowd import Crowd
from tests.support.faults import opened
from tests.support.gateway import until
from tests.support.processes import Bot
from tests.support.standin import StandIn

WARM_UP = 6
COUNTS = """
    SELECT (SELECT COUNT(*) FROM games), (SELECT COUNT(*) FROM games WHERE hurried = 1),
        (SELECT MAX(version) FROM weights WHERE board = 'connect4' AND kind = 'draft')
"""


async def counts(tinkertoe):
    async with opened(tinkertoe) as database:
        return np.array((await database.fetch(COUNTS))[0])


async def under_load(stack, tinkertoe, name, asked, seconds):
    """Returns the bot's process, which is still running, and the 99th percentile."""
    standin = await stack.enter_async_context(StandIn(check_shapes=False, check_limits=False))
    bot = await stack.enter_async_context(Bot(standin, tinkertoe))
    process, before = psutil.Process(bot.process.pid), await counts(tinkertoe)
    game = {"boards": ["connect4"], "levels": ["master"], "think": asked.think, "patience": 30}
    async with Crowd(standin, asked.players, **game) as crowd:
        peak = await run_for(WARM_UP, crowd, process)
        crowd.reset_counts()
        peak = max(peak, await run_for(seconds, crowd, process))
    games, hurried, rounds = await counts(tinkertoe) - before
    p99 = np.percentile(crowd.click_seconds, 99)
    report(
        bot=name,
        replies=len(crowd.click_seconds),
        within_1_s=float(np.mean(np.array(crowd.click_seconds) <= 1)),
        median_ms=round(1000 * np.median(crowd.click_seconds)),
        p99_ms=round(1000 * p99),
        slowest_ms=round(1000 * crowd.slowest),
        games=games,
        games_with_a_reduced_search=hurried,
        connect4_rounds_stored=rounds,
        all_processes_peak_mb=round(peak),
        main_process_mb=round(megabytes(process, with_children=False)),
    )
    return bot, p99


async def measure(asked):
    with installation() as quiet, installation(SELF_PLAY_CPU="") as busy:
        train(quiet, "connect4", seed=1, games=asked.games)
        shutil.copytree(quiet.data, busy.data)
        async with AsyncExitStack() as stack:
            resting, baseline = await under_load(stack, quiet, "self-play off", asked, 15)
            bot, p99 = await under_load(stack, busy, "self-play on", asked, asked.seconds)
            await bot.stop()
            await until(lambda: not resting.children(), 180)
            idle = megabytes(psutil.Process(resting.process.pid))
            report(p99_ratio=float(p99 / baseline), idle_mb=round(idle))


if __name__ == "__main__":
    asyncio.run(measure(options(__doc__, players=50, think=3.0, seconds=70, games=100_000)))
