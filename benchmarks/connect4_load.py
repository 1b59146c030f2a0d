"""Simulated people play `master` at Connect Four, all at once: answer times.

The baseline is the same crowd with self-play off.
"""

import asyncio
import shutil

import numpy as np

from benchmarks.common import installation, options, report, train
from benchmarks.load import run_for
from bot.runtime.clock import wall_clock
from tests.support.crowd import Crowd
from tests.support.faults import opened
from tests.support.processes import Bot
from tests.support.standin import StandIn

WARM_UP = 6
COUNTS = """
    SELECT COUNT(*), SUM(hurried),
        (SELECT MAX(version) FROM weights WHERE board = 'connect4' AND kind = 'draft')
    FROM games WHERE started_at >= $1
"""


async def counts(tinkertoe, since):
    async with opened(tinkertoe) as database:
        return (await database.fetch(COUNTS, since))[0]


async def under_load(tinkertoe, name, asked, seconds):
    """Returns the 99th percentile."""
    game = {"boards": ["connect4"], "levels": ["master"], "think": asked.think, "patience": 30}
    async with (
        StandIn(check_shapes=False, check_limits=False) as standin,
        Bot(standin, tinkertoe),
        Crowd(standin, asked.players, **game) as crowd,
    ):
        await run_for(WARM_UP, crowd)
        since = wall_clock()
        *_, version_before = await counts(tinkertoe, since)
        crowd.reset_counts()
        await run_for(seconds, crowd)
    assert set(crowd.counts) <= {"starts", "clicks", "games"}, crowd.counts
    games, hurried, version = await counts(tinkertoe, since)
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
        connect4_rounds_stored=version - version_before,
    )
    return p99


async def playing(asked):
    with installation() as quiet, installation(SELF_PLAY_CPU="") as busy:
        train(quiet, "connect4", seed=1, games=asked.games)
        shutil.copytree(quiet.data, busy.data)
        baseline = await under_load(quiet, "self-play off", asked, 15)
        p99 = await under_load(busy, "self-play on", asked, asked.seconds)
        report(p99_ratio=float(p99 / baseline))


if __name__ == "__main__":
    asyncio.run(playing(options(__doc__, players=50, think=3.0, seconds=70, games=100_000)))
