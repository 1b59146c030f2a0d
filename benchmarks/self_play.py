"""Where a running bot's self-play goes, with default settings.

`fresh` starts with no data and nothing compiled, and times how soon `--board` is strong. With
`--play`, someone plays a game on it after so many seconds, and the time counts from its start.
`idle` measures a bot whose boards are all trained, and scales the cost to an hour.
`--command` runs another install's `tinkertoe` as a control. Writes are counted on Linux only.
"""

import asyncio
import re
import shutil
import time

import numpy as np
import psutil

from benchmarks.common import TRAINING, installation, options, report, train
from tests.support.gateway import until
from tests.support.people import User
from tests.support.processes import TINKERTOE, Bot
from tests.support.standin import StandIn

HOUR = 3600


def cost(bot):
    """CPU seconds and megabytes written so far, by the bot and its workers, ended ones included."""
    processes = [psutil.Process(bot.process.pid), *bot.children()]
    return np.sum(
        [(sum(each.cpu_times()[:4]), each.io_counters().write_bytes / 1e6) for each in processes], 0
    )


async def fresh(tinkertoe, standin, asked):
    started, before = time.monotonic(), 0
    compiled = tinkertoe.directory / "compiled"
    async with Bot(standin, tinkertoe, (asked.command, "run"), NUMBA_CACHE_DIR=compiled) as bot:
        if asked.play >= 0:
            await until(lambda: "play" in standin.commands, 60)
            await asyncio.sleep(asked.play)
            started, (before, _) = time.monotonic(), cost(bot)
            await User(standin).play_out(board=asked.board, level="medium")
        strong = re.compile(f"{asked.board} (passed|is strong)")
        while not strong.search(bot.log) and time.monotonic() - started < asked.seconds:
            await asyncio.sleep(0.2)
        report(
            board=asked.board,
            strong=bool(strong.search(bot.log)),
            seconds=round(time.monotonic() - started),
            cpu_seconds=round(cost(bot)[0] - before),
        )


def train_every_board(tinkertoe, asked):
    if asked.data:
        shutil.copytree(asked.data, tinkertoe.data)
    for board, games in {} if asked.data else (TRAINING | {"connect4": 2_000_000}).items():
        train(tinkertoe, board, seed=1, games=games)


async def idle(tinkertoe, standin, asked):
    train_every_board(tinkertoe, asked)
    async with Bot(standin, tinkertoe, (asked.command, "run")) as bot:
        await until(lambda: "play" in standin.commands, 60)
        await asyncio.sleep(5)
        before = cost(bot)
        await asyncio.sleep(asked.seconds)
        seconds, megabytes = (cost(bot) - before) / asked.seconds
        report(percent_of_a_core=100 * seconds, mb_an_hour=megabytes * HOUR)


async def main():
    asked = options(
        __doc__, runs=["fresh"], board="connect4", play=-1, seconds=180, data="", command=TINKERTOE
    )
    for name in asked.runs:
        with installation(SELF_PLAY_CPU="") as tinkertoe:
            async with StandIn() as standin:
                run = {"fresh": fresh, "idle": idle}[name]
                await run(tinkertoe, standin, asked)


if __name__ == "__main__":
    asyncio.run(main())
