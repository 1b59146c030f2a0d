"""The memory of the bot with all its workers: the peak of their proportional set sizes, summed.

That counts each page once, however many of them share it. Run nothing else in Python meanwhile,
since it would take over a share of the libraries.

In `busy`, with the default settings, people play every board and level, and ask for reviews,
charts and the rest. The baseline is a bot that only edits the message. `--data` names a DATA_DIR
to start from a copy of, and `--cold 1` has the workers compile their code. `idle` is the bot once
its workers have ended, and `growth` plays 50,000 games.
"""

import asyncio
import shutil
import time
from contextlib import asynccontextmanager, suppress

import psutil

from benchmarks.common import installation, options, report
from benchmarks.load import EDITOR, run_for
from learner import BOARDS, Level
from tests.support.crowd import Crowd
from tests.support.gateway import until
from tests.support.processes import Bot
from tests.support.standin import StandIn

# After a game, the chance that its player asks for each.
EXTRAS = {"review": 0.3, "winrate": 0.2} | dict.fromkeys(
    ("brain", "leaderboard", "stats", "coach", "puzzle"), 0.05
)


def megabytes(bot):
    """By process: the bot, and each worker under its name."""
    sizes = {}
    for process in (psutil.Process(bot.process.pid), *bot.children()):
        with suppress(psutil.Error, IndexError):
            name = "bot" if process.pid == bot.process.pid else process.cmdline()[-3]
            sizes[name] = sizes.get(name, 0) + round(process.memory_full_info().pss / 1e6)
    return sizes


async def peak_during(seconds, bot, crowd):
    peak, end = {}, time.monotonic() + seconds
    while time.monotonic() < end:
        await run_for(0.1, crowd)
        peak = max(peak, megabytes(bot), key=lambda sizes: sum(sizes.values()))
    return peak


@asynccontextmanager
async def serving(asked, **settings):
    with installation() as tinkertoe:
        if asked.data:
            shutil.copytree(asked.data, tinkertoe.data)
        if asked.cold:
            settings["NUMBA_CACHE_DIR"] = tinkertoe.directory / "compiled"
        async with (
            StandIn(check_shapes=False, check_limits=False) as standin,
            Bot(standin, tinkertoe, **settings) as bot,
        ):
            yield bot


def crowd_of(bot, asked, extras=()):
    levels = [level.value for level in Level]
    return Crowd(bot.standin, asked.players, 0, tuple(BOARDS), levels, extras, asked.think, 60)


async def busy(asked):
    async with serving(asked, command=EDITOR) as bot, crowd_of(bot, asked) as crowd:
        baseline = sum((await peak_during(5, bot, crowd)).values())
    async with serving(asked, SELF_PLAY_CPU="", BACKUP_HOURS="") as bot:
        await until(lambda: bot.standin.commands)
        async with crowd_of(bot, asked, EXTRAS.items()) as crowd:
            peak = await peak_during(asked.seconds, bot, crowd)
        assert "Traceback" not in bot.log, bot.log
    report(**{kind: count for kind, count in crowd.counts.items() if len(kind) < 20})
    report(**peak)
    report(peak_mb=(total := sum(peak.values())), baseline_mb=baseline, ratio=total / baseline)


async def idle(asked):
    async with serving(asked) as bot:
        async with crowd_of(bot, asked) as crowd:
            await run_for(10, crowd)
        await until(lambda: not bot.children(), 180)
        report(idle_mb=sum(megabytes(bot).values()))


async def growth(asked):
    async with serving(asked) as bot, Crowd(bot.standin, asked.players, patience=30) as crowd:
        sizes = []
        for games in (5000, 50_000):
            while crowd.counts["games"] < games:
                await run_for(0.25, crowd)
            sizes.append(megabytes(bot)["bot"])
        report(mb_at_5000=sizes[0], mb_at_50000=sizes[1], growth=sizes[1] - sizes[0])


if __name__ == "__main__":
    runs = {"busy": busy, "idle": idle, "growth": growth}
    asked = options(__doc__, runs=["busy"], players=50, think=1.0, seconds=90, data="", cold=0)
    for name in asked.runs:
        asyncio.run(runs[name](asked))
