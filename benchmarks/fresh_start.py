"""Seconds from `tinkertoe run`, with default settings and nothing compiled, to strong boards."""

import asyncio
import re
import time

import psutil

from benchmarks.common import installation, options, report
from tests.support.processes import Bot
from tests.support.standin import StandIn


async def measure(boards, limit):
    with installation(SELF_PLAY_CPU="") as tinkertoe:
        started, waiting, peak = time.monotonic(), set(boards), 0
        async with (
            StandIn() as standin,
            Bot(standin, tinkertoe, NUMBA_CACHE_DIR=tinkertoe.directory) as bot,
        ):
            while waiting and (seconds := time.monotonic() - started) < limit:
                await asyncio.sleep(0.5)
                trainer = next(iter(bot.children()), psutil.Process(bot.process.pid))
                peak = max(peak, trainer.memory_info().rss)
                for board in [
                    board for board in waiting if re.search(f"{board} (passed|is strong)", bot.log)
                ]:
                    waiting.remove(board)
                    share = sum(trainer.cpu_times()[:2]) / seconds
                    report(
                        board=board,
                        seconds=round(seconds),
                        share_of_a_core=share,
                        trainer_peak_mb=peak // 10**6,
                    )
        report(not_strong_in_time=sorted(waiting))


if __name__ == "__main__":
    asked = options(__doc__, boards=["3x3", "vanishing", "4x4", "5x5"], limit=1200)
    asyncio.run(measure(asked.boards, asked.limit))
