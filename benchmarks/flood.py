"""One simulated person with a long history floods each expensive command in turn.

Meanwhile 50 others play, and one of them asks for a review or a chart every half second. Their
clicks' 99th percentile is compared with that of a calm spell before. The presses are spread over
the spell, or with `--burst 1` sent all at once. The replays come from as many people as presses.
"""

import asyncio
import gc
import itertools
import math
import time
from contextlib import suppress

import numpy as np
import psutil

from benchmarks.common import installation, options, report
from bot.chat.layouts import ButtonId
from bot.games.game import Game, Place, Status
from bot.games.store import insert_games
from bot.players.person import THE_BOT, Person
from bot.runtime.clock import DAY, wall_clock
from learner.agents.levels import Level
from learner.game.match import blocker
from learner.game.rules import BOARDS, Position
from tests.support.crowd import Crowd
from tests.support.faults import opened
from tests.support.people import User, answer_to
from tests.support.processes import Bot
from tests.support.standin import OTHER_GUILD, StandIn

WARM_UP = 5
LONGEST_WAIT = 120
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
        "replays": lambda n: User(user.standin).send_click(
            message, str(ButtonId("replay", f"old{n % 200}"))
        ),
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
    """Infinite if no picture comes."""
    started = time.monotonic()
    with suppress(TimeoutError):
        if (await answer_to(await sending, LONGEST_WAIT)).files:
            return time.monotonic() - started
    return math.inf


class Spells:
    """Stretches of play by the crowd, with or without a flood."""

    def __init__(self, bot, crowd, asked):
        self._process, self._crowd, self._asked = psutil.Process(bot.process.pid), crowd, asked
        commands = itertools.cycle(("review", "winrate", "review", "brain"))
        self._askers = zip(itertools.cycle(crowd.users), commands)

    async def _press_away(self, flood, seconds):
        sent = []
        for n in range(self._asked.presses):
            sent.append(await flood(n))
            await asyncio.sleep(0 if self._asked.burst else seconds / self._asked.presses)
        await asyncio.wait([pending.answer for pending in sent], timeout=LONGEST_WAIT)
        answers = [pending.answer.result() for pending in sent if pending.answer.done()]
        return {"answered": len(answers), "with_a_file": sum(bool(m.files) for m in answers)}

    async def run(self, seconds, flood=None):
        crowd, pictures = self._crowd, []
        started, cpu = crowd.reset_counts(), sum(self._process.cpu_times()[:2])
        pressing = flood and asyncio.create_task(self._press_away(flood, seconds))
        for _ in range(2 * seconds):
            user, command = next(self._askers)
            pictures.append(asyncio.create_task(picture_seconds(user.send_command(command))))
            await asyncio.sleep(0.5)
            crowd.forget_finished()
        waits, answers = await asyncio.gather(*pictures), await pressing if pressing else {}
        return {
            "p99_ms": round(1000 * np.percentile(crowd.click_seconds, 99), 1),
            "slowest_ms": round(1000 * max(crowd.click_seconds)),
            "missed": crowd.counts["unanswered"],
            "slowest_picture_s": max(waits),
            "bot_cpu": (sum(self._process.cpu_times()[:2]) - cpu) / (time.monotonic() - started),
        } | answers


async def measure(tinkertoe, standin, asked):
    greedy = User(standin, "Greedy")
    await give_history(tinkertoe, greedy, asked.games)
    gc.collect()
    gc.disable()  # the stand-in's own pauses would count against the bot
    async with Bot(standin, tinkertoe) as bot:
        crowd = Crowd(standin, asked.players, think=THINK)
        for user in crowd.users:
            await user.play_out(board="3x3")
        every = floods(greedy, await greedy.command("privacy"))
        for name in ("one-review", "puzzle"):  # the first use compiles the solver
            await answer_to(await every[name](0), 120)
        async with crowd:
            spells = Spells(bot, crowd, asked)
            await spells.run(WARM_UP)
            report(flood="none", **(usual := await spells.run(2 * asked.seconds)))
            for name in asked.floods:
                figures = await spells.run(asked.seconds, every[name])
                report(flood=name, ratio=round(figures["p99_ms"] / usual["p99_ms"], 2), **figures)


async def main():
    asked = options(
        __doc__,
        games=100_000,
        players=50,
        presses=150,
        seconds=6,
        burst=0,
        floods=list(floods(None, None)),
    )
    with installation() as tinkertoe:
        async with StandIn(check_shapes=False) as standin:
            await measure(tinkertoe, standin, asked)


if __name__ == "__main__":
    asyncio.run(main())
