"""What remembering people adds to the CPU time of a click, beside the same bot with that off.

A veteran's memory is full, which is as large as any number of games can make it.
"""

import asyncio
import gc
import sys
from statistics import median

import numpy as np
import psutil

from benchmarks.common import installation, options, report, stored_brain, train
from benchmarks.load import run_for
from bot.training.memories import MemoryKey, save_memories
from learner.board import BOARDS
from learner.match import play_match
from learner.opponents import random_player
from learner.personal import MOST_BOARDS, Memory
from tests.support.crowd import Crowd
from tests.support.faults import opened
from tests.support.processes import Bot
from tests.support.standin import StandIn

FORGETFUL = """
from bot.__main__ import main
from bot.learning.opponent import Memory, Opponent
from bot.training import memories

async def nobody(self, game): return Memory()
async def nothing(in_play, transaction, games, now): return games

Opponent._recall, memories.remember_games = nobody, nothing
raise SystemExit(main(["run"]))
"""


def full_memory(rules, brain):
    memory, rng = Memory(), np.random.default_rng(0)
    for side, final, _ in play_match(rules, random_player, random_player, 100_000, rng):
        memory.learn(brain, final, side)
        if len(memory.traces) == MOST_BOARDS:
            break
    return memory


async def cpu_a_click(tinkertoe, asked, board, memory, **bot_options):
    """In milliseconds, with the starts and ends of games shared out among their clicks."""
    async with (
        StandIn(check_shapes=False, check_limits=False) as standin,
        Bot(standin, tinkertoe, **bot_options) as bot,
    ):
        crowd = Crowd(standin, asked.players, boards=[board], levels=["master"], patience=30)
        async with opened(tinkertoe) as database, database.transaction() as transaction:
            keys = [MemoryKey(str(user.id), board) for user in crowd.users]
            await save_memories(transaction, dict.fromkeys(keys, memory))
        async with crowd:
            process = psutil.Process(bot.process.pid)
            await run_for(1, crowd, process)
            crowd.reset_counts()
            before = sum(process.cpu_times()[:2])
            await run_for(asked.seconds, crowd, process)
            return 1000 * (sum(process.cpu_times()[:2]) - before) / crowd.counts["clicks"]


def main():
    asked = options(__doc__, boards=["3x3", "4x4"], players=50, seconds=3, rounds=3)
    gc.set_threshold(50_000)
    for board in asked.boards:
        with installation() as tinkertoe:
            train(tinkertoe, board, seed=1)
            rules = BOARDS[board]
            runs = {
                "off": (Memory(), {"command": (sys.executable, "-c", FORGETFUL)}),
                "newcomers": (Memory(), {}),
                "veterans": (full_memory(rules, stored_brain(tinkertoe, rules)), {}),
            }
            costs = {name: [] for name in runs}
            for _ in range(asked.rounds):
                for name, (memory, how) in runs.items():
                    cost = asyncio.run(cpu_a_click(tinkertoe, asked, board, memory, **how))
                    costs[name].append(cost)
            for name, each in costs.items():
                ratio = median(each) / median(costs["off"])
                report(board=board, memory=name, cpu_ms_a_click=median(each), ratio=ratio)


if __name__ == "__main__":
    main()
