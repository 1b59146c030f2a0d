"""`tinkertoe demo` in a real browser at a phone's width, with self-play on.

First as after an install, with nothing compiled: how long each press waits, and how long it does so
without saying why. Then how long a move takes to show, in a channel of 5 messages and one of 200.
"""

import asyncio
import random
import re
import time
from statistics import median

from benchmarks.common import installation, options, report
from bot.runtime.config import Settings
from tests.support.browser import free_cells, open_tab
from tests.support.demos import DemoProcess, cells, visit

# Runs in the page, so that the driver's own delays do not count. A press waits until the frame
# after its answer, and is silent while neither a notice nor a rising count of games is on show.
STOPWATCH = """() => {
    window.broken = 0;
    addEventListener("error", ({ target }) => (broken += target.tagName === "IMG"), true);
    const frame = () => new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
    window.watch = async (began) => {
        let told = began, silence = 0, count = 0;
        do {
            await frame();
            const now = performance.now(), games = document.querySelector("progress").value;
            silence = Math.max(silence, now - told);
            if (!document.querySelector("#slow").hidden || games !== count) told = now;
            count = games;
        } while (document.body.ariaBusy === "true");
        return [(performance.now() - began) / 1000, silence / 1000];
    };
    addEventListener("click", ({ timeStamp }) => (window.timing = watch(timeStamp)), true);
}"""
REPORTS = "Simulate 50 games", "Chart", "Skills", "Leaderboard", "Review", "Puzzle"


def shortcut(tab, label):
    return tab.page.locator("nav").get_by_role("button", name=label, include_hidden=True)


async def timed(tab, button):
    """The seconds that it waits, and the longest of them in silence."""
    await tab.reach(button)
    await button.click()  # not `tab.press`, whose search for the answer would slow the page
    return await tab.page.evaluate("timing")


async def play_out(tab, board, chance):
    timings = []
    while free := await free_cells(board).count():
        timings.append(await timed(tab, free_cells(board).nth(chance.randrange(free))))
    return timings


async def report_faults(tab, demo):
    errors = await tab.problems() + re.findall("(?m)^.* (?:WARNING|ERROR) .*", demo.log)
    report(broken_pictures=await tab.page.evaluate("broken"), errors=errors)


async def first_visit(tinkertoe, chance):
    began = time.monotonic()
    async with DemoProcess(tinkertoe) as demo:
        report(address_after_s=time.monotonic() - began)
        async with open_tab(demo.address) as tab:
            await tab.page.evaluate(STOPWATCH)
            timings = {"3x3, a move": await play_out(tab, await tab.newest(), chance)}
            for board, level in (("5x5", "master"), ("connect4", "master"), ("connect4", "pupil")):
                await tab.pick("board", f"board:{board}")
                await tab.pick("opponent", f"level:{level}")
                timings[f"{board} against {level}, a move"] = [
                    await timed(tab, shortcut(tab, "Play")),
                    *await play_out(tab, await tab.newest(), chance),
                ]
            for label in REPORTS:
                timings[label] = [await timed(tab, shortcut(tab, label))]
            for press, each in timings.items():
                waits, silences = zip(*each, strict=True)
                report(press=press, longest_wait_s=max(waits), in_silence_s=max(silences))
            await report_faults(tab, demo)


async def fill(address, messages):
    """Every other one is a finished game of Connect Four, which has the most pictures."""
    async with visit(address) as visitor:
        while len(visitor.messages) < messages:
            await visitor.type("help")
            if len(visitor.messages) == messages:
                break
            await visitor.type("play", "Guest", board="connect4", level="easy")
            while free := cells(visitor.newest):
                await visitor.press(visitor.newest, free[0], "Guest")


async def median_move(tab, moves, chance):
    """Each rematch takes over the message, so the channel stays as full as it is."""
    board, timings = await tab.type("/play board:connect4 level:medium"), []
    while len(timings) < moves:
        timings += await play_out(tab, board, chance)
        await tab.press(board.get_by_text("Rematch"))
    return median(wait for wait, _ in timings)


async def as_the_channel_fills(tinkertoe, moves, chance):
    async with DemoProcess(tinkertoe) as demo, open_tab(demo.address) as tab:
        await tab.page.evaluate(STOPWATCH)
        medians = []
        for messages in (5, 200):
            await fill(demo.address, messages - 1)
            medians.append(await median_move(tab, moves, chance))
            report(messages=await tab.messages.count(), median_move_s=medians[-1])
        await report_faults(tab, demo)
        await tab.page.reload()
        await tab.page.evaluate(STOPWATCH)
        reload, _ = await tab.page.evaluate("watch(0)")
        report(ratio=medians[1] / medians[0], reload_s=reload)


def main():
    asked = options(__doc__, moves=40, seed=0)
    chance = random.Random(asked.seed)
    with installation(SELF_PLAY_CPU=Settings.self_play_cpu) as tinkertoe:
        tinkertoe.settings["NUMBA_CACHE_DIR"] = tinkertoe.directory / "compiled"
        asyncio.run(first_visit(tinkertoe, chance))
        asyncio.run(as_the_channel_fills(tinkertoe, asked.moves, chance))


if __name__ == "__main__":
    main()
