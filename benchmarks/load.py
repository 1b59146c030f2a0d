"""Clicks a second and answer times, beside a bot that only edits the message.

`small` is 50 players on 3x3. `large` is 500 on every board and level, who also ask for charts and
leaderboards. `postgres` is `small` and `large` on each database. `endings` is the event loop's CPU
when 40 games of Connect Four end together, and `lessons` how soon a quiet bot's card has one.
"""

import asyncio
import gc
import sys
import time
from pathlib import Path

import numpy as np
import psutil

from benchmarks.common import installation, options, report
from benchmarks.endings import end_together, wait_for_lessons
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


async def run_for(seconds, crowd):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        await asyncio.sleep(min(seconds, 0.25))
        crowd.forget_finished()


async def measure(name, seconds, crowd_options, **bot_options):
    with installation(SELF_PLAY_CPU="") as tinkertoe:
        async with (
            StandIn(check_shapes=False, check_limits=False) as standin,
            Bot(standin, tinkertoe, **bot_options) as bot,
            Crowd(standin, **crowd_options, patience=30) as crowd,
        ):
            process = psutil.Process(bot.process.pid)
            await run_for(WARM_UP, crowd)
            started, cpu = crowd.reset_counts(), sum(process.cpu_times()[:2])
            await run_for(seconds, crowd)
            counts = crowd.counts.copy()
            rate = counts["clicks"] / (time.monotonic() - started)
            report(
                bot=name,
                clicks_a_second=round(rate),
                median_ms=round(1000 * np.median(crowd.click_seconds)),
                p99_ms=round(1000 * np.percentile(crowd.click_seconds, 99)),
                slowest_ms=round(1000 * crowd.slowest),
                cpu_ms_a_click=1000 * (sum(process.cpu_times()[:2]) - cpu) / counts["clicks"],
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


def main():
    asked = options(__doc__, runs=["small", "large", "postgres", "endings", "lessons"], seconds=8)
    runs = {
        "small": lambda: beside_editor(asked.seconds, SMALL),
        "large": lambda: beside_editor(asked.seconds, LARGE, EXTRAS),
        "postgres": lambda: beside_sqlite(asked.seconds),
        "endings": end_together,
        "lessons": wait_for_lessons,
    }
    # The stand-in's own pauses would count against both bots.
    gc.set_threshold(50_000)
    for name in asked.runs:
        report(run=name)
        asyncio.run(runs[name]())


if __name__ == "__main__":
    main()
