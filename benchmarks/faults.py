"""The long fault runs: `kill -9` under load; and two shards on PostgreSQL, broken in turn."""

import asyncio
import signal
import time

import numpy as np

from benchmarks.common import installation, options, report
from bot.runtime.workers import run_here
from bot.training.steps import TrainingSteps
from learner.game.rules import BOARDS
from tests.support.faults import LEADS, break_shards_in_turn, kill_repeatedly, opened
from tests.support.gateway import until
from tests.support.people import User
from tests.support.postgres import Postgres
from tests.support.processes import Bot
from tests.support.standin import GUILD, OTHER_GUILD, StandIn


async def seconds_until(condition):
    started = time.monotonic()
    await until(condition, 60)
    return time.monotonic() - started


async def handovers(tinkertoe):
    """How soon every shard plays new weights, and how soon a dead or frozen trainer is replaced."""
    async with StandIn(check_shapes=False) as standin:
        standin.login_concurrency = 2
        first, second = (Bot(standin, tinkertoe, SHARD_COUNT=2, SHARD_IDS=ids) for ids in "01")

        async def both_are_strong():
            boards = [await User(standin, guild=g).command("play") for g in (GUILD, OTHER_GUILD)]
            return not any("still learning" in board.text for board in boards)

        async with first, second:
            async with opened(tinkertoe) as database:
                await TrainingSteps(database, run_here, np.random.default_rng(1)).train_network(
                    BOARDS["3x3"], 20_000
                )
            new_weights = await seconds_until(both_are_strong)
            first.process.send_signal(signal.SIGKILL)
            after_death = await seconds_until(lambda: LEADS in second.log)
            await first.exit_status()
            await first.start()
            second.process.send_signal(signal.SIGSTOP)
            after_freeze = await seconds_until(lambda: first.log.count(LEADS) == 2)
    report(new_weights_s=new_weights, after_death_s=after_death, after_freeze_s=after_freeze)


def main():
    asked = options(
        __doc__, runs=["kills", "shards", "handovers"], kills=200, cycles=10, players=50, seed=1
    )
    if "kills" in asked.runs:
        with installation() as tinkertoe:
            report(
                kills=asked.kills,
                **asyncio.run(kill_repeatedly(tinkertoe, asked.kills, asked.players, asked.seed)),
            )
    if "shards" in asked.runs:
        with (
            Postgres() as postgres,
            installation(DATABASE_URL=postgres.new_database()) as tinkertoe,
        ):
            run = break_shards_in_turn(tinkertoe, postgres, asked.cycles, asked.players, asked.seed)
            report(cycles=asked.cycles, **asyncio.run(run))
    if "handovers" in asked.runs:
        with (
            Postgres() as postgres,
            installation(DATABASE_URL=postgres.new_database()) as tinkertoe,
        ):
            asyncio.run(handovers(tinkertoe))


if __name__ == "__main__":
    main()
