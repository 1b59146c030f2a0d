"""What a backlog costs the running bot: many servers, each with games that its pupil has to learn.

The CPU time is that of the bot and all its workers, from its start until no pupil has work left,
and `minutes_for_200_servers` scales it. Meanwhile someone plays the pupil, and the wait for each
card's lesson is timed. `--data` names a trained DATA_DIR to copy, so that the levels are tested.
"""

import asyncio
import shutil
import time
from contextlib import suppress

import numpy as np
import psutil

from benchmarks.common import installation, options, report
from benchmarks.endings import seconds_until_lesson
from bot.games.game import Game, Place, Status
from bot.players.person import THE_BOT, Person
from bot.pupil.store import pupils_with_work
from learner.agents.levels import Level
from learner.game.match import blocker, play_match
from learner.game.rules import BOARDS
from tests.support.faults import opened
from tests.support.people import User
from tests.support.processes import Bot
from tests.support.standin import StandIn
from tests.support.table import Table

LONG_AGO = 1_700_000_000_000


async def store_backlog(database, asked):
    """Only the pupils are left to learn it, as after an upgrade."""
    rules, rng, results = (
        BOARDS[asked.board],
        np.random.default_rng(0),
        Table(database).context.results,
    )
    for server in range(1, asked.servers + 1):
        games = []
        for _, final, outcome in play_match(rules, blocker, blocker, asked.games, rng):
            person, place = Person(f"{server}-{len(games) % 10}", "Someone"), Place(server << 22)
            game = Game(
                f"{server}-{len(games)}", rules, Level.PUPIL, person, THE_BOT, Status.RUNNING
            )
            game = game._replace(moves=final.moves, place=place, rated=False)
            games.append(game.closed(Status.FINISHED, LONG_AGO + len(games), outcome))
        await results.save(games)
    async with database.transaction() as transaction:
        await transaction.execute("DELETE FROM learning_queue WHERE learner <> 'pupil'")


def cpu_seconds(bot, by_process):
    """Workers come and go, so `by_process` keeps the last reading of each."""
    for process in (psutil.Process(bot.process.pid), *bot.children()):
        with suppress(psutil.Error):
            by_process[process.pid] = sum(process.cpu_times()[:2])
    return sum(by_process.values())


async def measure(asked):
    with installation() as tinkertoe:
        if asked.data:
            shutil.copytree(asked.data, tinkertoe.data)
        async with opened(tinkertoe) as database, StandIn() as standin:
            await store_backlog(database, asked)
            async with Bot(standin, tinkertoe) as bot:
                by_process, began, user = {}, time.monotonic(), User(standin)
                at_start = cpu_seconds(bot, by_process)
                waits = [await seconds_until_lesson(user, asked.board) for _ in range(asked.live)]
                while await pupils_with_work(database):
                    cpu_seconds(bot, by_process)
                    await asyncio.sleep(1)
                cpu, wall = cpu_seconds(bot, by_process) - at_start, time.monotonic() - began
    return {
        "cpu_seconds": round(cpu, 1),
        "ms_for_each_game": round(1000 * cpu / (asked.servers * asked.games), 1),
        "minutes_for_200_servers": round(cpu / asked.servers * 200 / 60, 1),
        "share_of_a_core": round(cpu / wall, 2),
        "seconds_until_lesson": waits,
    }


if __name__ == "__main__":
    asked = options(__doc__, servers=20, games=100, board="connect4", live=3, data="")
    report(**asyncio.run(measure(asked)))
