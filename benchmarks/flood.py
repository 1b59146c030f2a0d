"""One simulated person with a long history floods each expensive command in turn.

Meanwhile 50 others play, and one of them asks for a review or a chart every half second. Their
clicks' 99th percentile is compared with that of the calm spells before and after.
"""

import asyncio
import gc
import itertools
import time

import numpy as np
import psutil

from benchmarks.common import installation, options, report
from benchmarks.load import megabytes
from bot.chat.buttons import ButtonId
from bot.domain.game import THE_BOT, Game, Person, Place, Status
from bot.runtime.clock import DAY, wall_clock
from bot.storage.games import insert_games
from learner.board import BOARDS, Position
from learner.brain import Level
from learner.opponents import blocker
from tests.support.crowd import Crowd
from tests.support.faults import opened
from tests.support.people import User, answer_to
from tests.support.processes import Bot
from tests.support.standin import OTHER_GUILD, StandIn

PLAYERS = 50
THINK = 0.4


def finals(board, count, rng):
    for _ in range(count):
        position = Position(BOARDS[board])
        while not position.outcome:
            position = position.play(blocker(position, rng))
        yield position


async def give_history(tinkertoe, user, count):
    """On another server, so that nothing here finds them quickly. The first 200 are on 5x5."""
    rng, person = np.random.default_rng(0), Person(str(user.id), user.name, user.name)
    positions = itertools.chain(finals("5x5", 200, rng), itertools.cycle(finals("3x3", 500, rng)))
    start = wall_clock() - DAY
    games = [
        Game(
            f"old{n}", final.rules, Level.MEDIUM, *(person, THE_BOT)[:: 1 if n % 2 else -1],
            Status.FINISHED, final.moves, final.outcome, place=Place(OTHER_GUILD),
            started_at=start - 60_000 * n, finished_at=start - 60_000 * n,
        )
        for n, final in zip(range(count), positions, strict=False)
    ]  # fmt: skip
    async with opened(tinkertoe) as database, database.transaction() as transaction:
        await insert_games(transaction, games)


def floods(user, message):
    """Each gives the sending of the nth request."""

    def press(*key):
        return user.send_click(message, str(ButtonId(*key)))

    def on_each_board(command):
        return lambda n: user.send_command(command, board=list(BOARDS)[n % len(BOARDS)])

    return {
        "one-review": lambda n: press("review", "old0"),
        "reviews": lambda n: press("review", f"old{n % 200}"),
        "download": lambda n: press("download"),
        "winrate": on_each_board("winrate"),
        "brain": on_each_board("brain"),
        "coach": on_each_board("coach"),
        "practise": lambda n: press("practise", "5x5"),
        "stats": lambda n: user.send_command("stats"),
        "leaderboard": lambda n: user.send_command("leaderboard"),
        "puzzle": lambda n: user.send_command("puzzle"),
        "delete": lambda n: press("erase"),
    }


async def picture_seconds(sending):
    started = time.monotonic()
    message = await answer_to(await sending, 60)
    assert message.files, message.text
    return time.monotonic() - started


async def spell(crowd, askers, seconds, flood=None, presses=0, burst=False):
    """Returns the clicks' times, the pictures' times, and the flood's interactions."""

    async def press_away():
        sent = []
        for n in range(presses):
            sent.append(await flood(n))
            await asyncio.sleep(0 if burst else seconds / presses)
        return sent

    crowd.reset_counts()
    pressing, pictures = asyncio.create_task(press_away()), []
    for _ in range(2 * seconds):
        user, command = next(askers)
        pictures.append(asyncio.create_task(picture_seconds(user.send_command(command))))
        await asyncio.sleep(0.5)
        crowd.forget_finished()
    waits, sent = await asyncio.gather(*pictures), await pressing
    answers = [await answer_to(pending, 60) for pending in sent]
    assert not crowd.counts["unanswered"], crowd.counts
    return crowd.click_seconds, waits, answers


async def measure(tinkertoe, standin, asked):
    greedy = User(standin, "Greedy")
    await give_history(tinkertoe, greedy, asked.games)
    gc.collect()
    gc.disable()  # the stand-in's own pauses would count against the bot
    async with Bot(standin, tinkertoe) as bot, Crowd(standin, PLAYERS, think=THINK) as crowd:
        for user in crowd.users:
            await user.play_out(board="3x3")
        askers = zip(
            itertools.cycle(crowd.users), itertools.cycle(("review", "winrate", "review", "brain"))
        )
        every = floods(greedy, await greedy.play_out(board="5x5", level="easy"))
        for flood in ("one-review", "puzzle"):  # starts the workers, and compiles the solver
            await answer_to(await every[flood](0), 120)
        await spell(crowd, askers, 2)
        before, calm_waits, _ = await spell(crowd, askers, asked.seconds)
        results = {}
        for name in asked.floods or every:
            clicks, waits, answers = await spell(
                crowd, askers, asked.seconds, every[name], asked.presses, asked.burst
            )
            memory = megabytes(psutil.Process(bot.process.pid), with_children=False)
            results[name] = clicks, max(waits), sum(bool(m.files) for m in answers), memory
        after, *_ = await spell(crowd, askers, asked.seconds)
    usual = np.percentile(before + after, 99)
    report(flood="none", p99_ms=round(1000 * usual, 1), slowest_picture_s=max(calm_waits))
    for name, (clicks, slowest, files, memory) in results.items():
        p99 = np.percentile(clicks, 99)
        report(
            flood=name, p99_ms=round(1000 * p99, 1), ratio=round(p99 / usual, 2),
            slowest_click_ms=round(1000 * max(clicks)), slowest_picture_s=slowest,
            files_sent=files, bot_mb=round(memory),
        )  # fmt: skip


async def main():
    asked = options(__doc__, games=100_000, presses=150, seconds=8, burst=0, floods=[""])
    asked.floods = list(filter(None, asked.floods))
    with installation() as tinkertoe:
        async with StandIn(check_shapes=False) as standin:
            await measure(tinkertoe, standin, asked)


if __name__ == "__main__":
    asyncio.run(main())
