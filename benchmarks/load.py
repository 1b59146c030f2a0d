"""Clicks a second, answer times and memory, beside a bot that only edits the message.

`small` is 50 players on 3x3. `large` is 500 on every board and level, who also ask for charts and
leaderboards. `postgres` is `small` and `large` on each database. `memory` plays 50,000 games.
"""

import asyncio
import gc
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from benchmarks.common import installation, options, report
from learner.game.rules import BOARDS
from tests.support.crowd import Crowd
from tests.support.faults import LEVELS
from tests.support.postgres import Postgres
from tests.support.processes import Bot
from tests.support.standin import StandIn

EDITOR = sys.executable, str(Path(__file__).with_name("editor_bot.py"))
SMALL = {"players": 50}
LARGE = {"players": 500, "boards": tuple(BOARDS), "levels": LEVELS}
# After a game, the chance that its player asks for each.
EXTRAS = (("leaderboard", 0.05), ("winrate", 0.005))
WARM_UP = 3
TURNS = 3


def megabytes(process, with_children=True, shared_once=False):
    """The sum of resident sizes, which counts a library again for each worker that loads it."""
    total = 0
    for member in [process, *(process.children(recursive=True) if with_children else ())]:
        with suppress(psutil.Error):
            total += member.memory_full_info().pss if shared_once else member.memory_info().rss
    return total / 1e6


async def run_for(seconds, crowd, process):
    """Returns the most memory that was in use."""
    peak, end = 0, time.monotonic() + seconds
    while time.monotonic() < end:
        await asyncio.sleep(0.25)
        crowd.forget_finished()
        peak = max(peak, megabytes(process))
    return peak


async def measure(name, seconds, crowd_options, **bot_options):
    with installation(SELF_PLAY_CPU="") as tinkertoe:
        async with (
            StandIn(check_shapes=False, check_limits=False) as standin,
            Bot(standin, tinkertoe, **bot_options) as bot,
            Crowd(standin, **crowd_options, patience=30) as crowd,
        ):
            process = psutil.Process(bot.process.pid)
            peak = await run_for(WARM_UP, crowd, process)
            started, cpu = crowd.reset_counts(), sum(process.cpu_times()[:2])
            peak = max(peak, await run_for(seconds, crowd, process))
            counts = crowd.counts.copy()
            rate = counts["clicks"] / (time.monotonic() - started)
            report(
                bot=name,
                clicks_a_second=round(rate),
                median_ms=round(1000 * np.median(crowd.click_seconds)),
                p99_ms=round(1000 * np.percentile(crowd.click_seconds, 99)),
                slowest_ms=round(1000 * crowd.slowest),
                cpu_ms_a_click=1000 * (sum(process.cpu_times()[:2]) - cpu) / counts["clicks"],
                peak_mb=round(peak),
                last_mb_shared_once=round(megabytes(process, shared_once=True)),
                **counts,
            )
    return rate


async def beside_editor(seconds, crowd_options, extras=()):
    """In turns, so that a slow spell of the machine falls on both."""
    ceiling = rate = 0
    for _ in range(TURNS):
        ceiling += await measure("editor", seconds, crowd_options, command=EDITOR)
        rate += await measure("tinkertoe", seconds, crowd_options | {"extras": extras})
    report(ratio=rate / ceiling)


async def beside_sqlite(seconds):
    with Postgres() as postgres:
        for crowd_options in (SMALL, LARGE):
            sqlite = await measure("sqlite", seconds, crowd_options)
            rate = await measure(
                "postgres", seconds, crowd_options, DATABASE_URL=postgres.new_database()
            )
            report(players=crowd_options["players"], ratio=rate / sqlite)


async def memory_growth():
    with installation() as tinkertoe:
        async with (
            StandIn(check_shapes=False, check_limits=False) as standin,
            Bot(standin, tinkertoe) as bot,
            Crowd(standin, **SMALL, levels=LEVELS, patience=30) as crowd,
        ):
            process, sizes = psutil.Process(bot.process.pid), []
            for games in (5000, 50_000):
                while crowd.counts["games"] < games:
                    await run_for(0.25, crowd, process)
                sizes.append(megabytes(process))
            report(mb_at_5000=sizes[0], mb_at_50000=sizes[1], growth=sizes[1] - sizes[0])


def main():
    asked = options(__doc__, runs=["small", "large", "postgres", "memory"], seconds=8)
    runs = {
        "small": lambda: beside_editor(asked.seconds, SMALL),
        "large": lambda: beside_editor(asked.seconds, LARGE, EXTRAS),
        "postgres": lambda: beside_sqlite(asked.seconds),
        "memory": memory_growth,
    }
    # The stand-in's own pauses would count against both bots.
    gc.set_threshold(50_000)
    for name in asked.runs:
        report(run=name)
        asyncio.run(runs[name]())


if __name__ == "__main__":
    main()
