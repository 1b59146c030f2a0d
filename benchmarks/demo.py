"""`tinkertoe demo` from nothing, with self-play on, in a real browser: its start, and random use.

Then the wait for an answer that leaves a timer behind, beside the same wait in plain SimCord.
"""

import asyncio
import random
import re
import time
from collections import Counter
from contextlib import nullcontext
from statistics import median
from unittest.mock import patch

import psutil
from tqdm import tqdm

from benchmarks.common import installation, options, report
from benchmarks.load import megabytes
from bot.runtime.config import Settings
from learner.game.rules import BOARDS
from tests.support.browser import buttons, free_cells, open_tab
from tests.support.demos import DemoProcess, demo_here

REPORTS = ("winrate", "leaderboard", "stats", "brain", "puzzle", "coach", "review", "help")
# Seconds after which an action counts as a hang.
HANG = 30


class Visitor:
    """Mostly plays, and now and then presses another button, asks for a report or changes seat."""

    def __init__(self, tab, seed):
        self._tab, self._chance, self._seats = tab, random.Random(seed), ["Host", "Guest"]

    async def act(self):
        tab, chance = self._tab, self._chance
        message, roll = await tab.newest(), chance.random()
        playing = await free_cells(message).count()
        if playing and roll < 0.96:
            return await self._press("move", free_cells(message))
        if roll < 0.35 and await buttons(message).count():
            return await self._press("button", buttons(message))
        if roll < 0.45:
            self._seats.reverse()
            await tab.sit(self._seats[0])
            return "seat"
        if roll < 0.8:
            await tab.command(chance.choice(REPORTS))
        else:
            await tab.command("play", board=chance.choice(list(BOARDS)))
        return "command"

    async def _press(self, kind, among):
        await self._tab.click(among.nth(self._chance.randrange(await among.count())))
        return kind


async def first_minute(tinkertoe):
    """As after an install: nothing is compiled yet."""
    began = time.monotonic()
    async with DemoProcess(tinkertoe, NUMBA_CACHE_DIR=tinkertoe.directory / "compiled") as demo:
        process = psutil.Process(demo.process.pid)
        report(address_after_s=time.monotonic() - began, MB=round(megabytes(process)))
        async with open_tab(demo.address) as tab:
            while "up from" not in (chart := await (await tab.command("winrate")).inner_text()):
                await asyncio.sleep(5)
            report(rising_after_s=time.monotonic() - began, says=re.search(".*up from.*", chart)[0])


async def browse(tinkertoe, actions, seed):
    kinds, waits, most = Counter(), [], 0
    async with DemoProcess(tinkertoe) as demo:
        process = psutil.Process(demo.process.pid)
        async with open_tab(demo.address) as tab:
            visitor = Visitor(tab, seed)
            for number in tqdm(range(actions), mininterval=10):
                began = time.monotonic()
                try:
                    kinds[await visitor.act()] += 1
                except Exception as failure:
                    failure.add_note(f"{await tab.problems()}\n{demo.log}")
                    raise
                waits.append(time.monotonic() - began)
                if number % 5 == 0:
                    most = max(most, megabytes(process))
            problems = await tab.problems()
    problems += re.findall("(?m)^.* (?:WARNING|ERROR) .*", demo.log)
    report(**kinds, median_s=median(waits), slowest_s=max(waits), most_MB=round(most))
    report(hangs=sum(wait > HANG for wait in waits), errors=len(problems))
    print(*problems, sep="\n", end="")


async def chart_then_game(tinkertoe, plain):
    """The bot keeps a picture for a minute, and a timer then drops it."""
    with patch("bot.app.simulation._task_on_real_time", None) if plain else nullcontext():
        async with demo_here(Settings(tinkertoe.data, self_play_cpu=0)) as demo:
            began = time.time()
            for command in ("winrate", "play"):
                await demo.host.slash(demo.channel, command)
            return time.time() - began


def main():
    asked = options(__doc__, actions=500, seed=0)
    with installation(SELF_PLAY_CPU=Settings.self_play_cpu) as tinkertoe:
        asyncio.run(first_minute(tinkertoe))
    with installation(SELF_PLAY_CPU=Settings.self_play_cpu) as tinkertoe:
        asyncio.run(browse(tinkertoe, asked.actions, asked.seed))
        ours, plain = (asyncio.run(chart_then_game(tinkertoe, plain)) for plain in (False, True))
    report(chart_then_game_s=ours, in_plain_SimCord_s=plain)


if __name__ == "__main__":
    main()
