"""The learner of a running bot: its weights, its workers and its periodic work."""

from contextlib import AsyncExitStack

from bot.learning.background import BackgroundLearner
from bot.learning.in_play import WeightsInPlay
from bot.runtime.config import Settings
from bot.runtime.periodic import Task, repeat
from bot.runtime.workers import Worker
from bot.storage.database import Database

# Rehearsal is learning from people, so it gets this share of a core when self-play is off.
REHEARSAL_SHARE = 0.25


class Learning:
    def __init__(self, settings: Settings, database: Database, stack: AsyncExitStack) -> None:
        share = settings.self_play_cpu or REHEARSAL_SHARE
        trainer = Worker("trainer", timeout=900, share=share, nice=10)
        lease = database.lease("trainer")
        stack.push_async_callback(lease.release)
        self.in_play = WeightsInPlay()
        self.search = Worker("searcher", timeout=20)
        self.background = BackgroundLearner(lease, trainer, self_play=settings.self_play_cpu > 0)
        self.workers = trainer, self.search
        self._database = database

    async def load(self) -> None:
        await self.in_play.refresh(self._database)

    def tasks(self) -> list[Task]:
        return [
            repeat("Loading weights", self.load, 1),
            repeat("Learning from games", self.background.learn_from_people, 0.5),
            repeat("Self-play", self.background.practise, 1, longest_rest=30),
        ]
