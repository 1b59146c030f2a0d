"""The learner of a running bot or a terminal game: its weights, workers and periodic work."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager

from bot.db.database import Database
from bot.runtime.clock import Task, repeat
from bot.runtime.config import Settings
from bot.runtime.workers import Worker
from bot.training.background import BackgroundLearner
from bot.training.in_play import WeightsInPlay
from learner.board import BOARDS, Rules

# Rehearsal is learning from people, so it gets this share of a core when self-play is off.
REHEARSAL_SHARE = 0.25


class Learning:
    def __init__(
        self,
        settings: Settings,
        database: Database,
        stack: AsyncExitStack,
        boards: Iterable[Rules] = BOARDS.values(),
    ) -> None:
        share = settings.self_play_cpu or REHEARSAL_SHARE
        trainer = Worker("trainer", timeout=900, share=share, nice=10)
        lease = database.lease("trainer")
        stack.push_async_callback(lease.release)
        self.in_play = WeightsInPlay(boards)
        # Its first call may have to compile the search.
        self.search = Worker("searcher", timeout=180)
        self.measure = Worker("measurer", timeout=300, nice=5)
        self.background = BackgroundLearner(
            lease, trainer, self.in_play, self_play=settings.self_play_cpu > 0
        )
        self.workers = trainer, self.search, self.measure
        self._database = database

    async def load(self) -> None:
        await self.in_play.refresh(self._database)

    def tasks(self) -> list[Task]:
        return [
            repeat("Loading weights", self.load, 1),
            repeat("Learning from games", self.background.learn_from_people, 0.5),
            repeat("Self-play", self.background.practise, 1, longest_rest=30),
        ]


@asynccontextmanager
async def learning_meanwhile(
    settings: Settings, database: Database, rules: Rules
) -> AsyncIterator[Learning]:
    """Self-play on one board, in silence, for as long as the block leaves the event loop free.

    Beside a running bot it only follows that bot's weights.
    """
    logging.getLogger("bot.learning").setLevel(logging.WARNING)
    async with AsyncExitStack() as stack:
        learning = Learning(settings, database, stack, [rules])
        for worker in learning.workers:
            stack.push_async_callback(worker.close)
        await learning.load()
        tasks = [asyncio.create_task(task) for task in learning.tasks()]
        try:
            yield learning
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
