"""The list of features, and the context and the learner that either front end is built on."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.random import Generator

from bot.context import Context, Feature
from bot.db.database import Database, Lease
from bot.db.leases import TRAINER, StandbyLease
from bot.games.game import Game
from bot.games.results import Results, Step, begun, finished, note_play
from bot.games.service import BotPlayer, GameService, Reply
from bot.integrity.formats import TableFormat
from bot.integrity.inspector import inspecting
from bot.integrity.tables import core_formats
from bot.pupil.player import PupilPlayer
from bot.pupil.service import Pupils
from bot.pupil.store import credit_teachers
from bot.ratings import service as ratings
from bot.runtime.clock import Clock, Task, cancel_all, repeat, wall_clock
from bot.runtime.config import Settings
from bot.runtime.workers import Runner, SharedRunner, Worker, run_here, run_in_thread
from bot.training.background import BackgroundLearner
from bot.training.in_play import WeightsInPlay
from bot.training.learners import teach_classic
from bot.training.memories import estimate_strengths, teach_player_models
from bot.training.opponent import Opponent
from bot.training.queue import BATCH, queue_games
from learner.agents.levels import Level
from learner.game.rules import BOARDS, Rules

if TYPE_CHECKING:
    from bot.chat.client import Extension

# The folders of `bot/features` that have commands. Their steps and their lines come in this order.
FEATURES = [
    "play",
    "rankings",
    "events",
    "reviews",
    "coach",
    "puzzles",
    "charts",
    "brain",
    "settings",
    "privacy",
]


def load_features() -> list[Feature]:
    packages = (import_module(f"bot.features.{name}") for name in FEATURES)
    return [package.FEATURE for package in packages if hasattr(package, "FEATURE")]


def load_formats() -> dict[str, TableFormat]:
    formats = core_formats(wall_clock())
    for feature in load_features():
        formats |= feature.tables
    return formats


def load_extensions() -> list["Extension"]:
    """Separate from `load_features`, so that the terminal's commands never load discord.py."""
    return [import_module(f"bot.features.{name}.commands").EXTENSION for name in FEATURES]


def _steps(features: Sequence[Feature]) -> list[Step]:
    """All that follows from a game, in order, within the transaction that stores it."""
    return [
        Step(begun, note_play),
        *ratings.STEPS,
        Step(finished, estimate_strengths),
        *(step for feature in features for step in feature.steps),
        Step(finished, credit_teachers),
        Step(finished, queue_games),
    ]


class _ByLevel(NamedTuple):
    """A server's pupil plays its own games, and the shared weights play all the others."""

    shared: BotPlayer
    pupil: BotPlayer

    def _player(self, game: Game) -> BotPlayer:
        return self.pupil if game.level is Level.PUPIL else self.shared

    async def sit_down(self, game: Game) -> Game:
        return await self._player(game).sit_down(game)

    async def reply(self, game: Game) -> Reply:
        return await self._player(game).reply(game)


def build_context(
    database: Database,
    in_play: WeightsInPlay,
    move_time: int = 0,
    *,
    clock: Clock = wall_clock,
    rng: Generator | None = None,
    workers: Mapping[str, Runner] = {},
) -> Context:
    """Heavy work runs in this process, unless it is given workers."""
    rng, features = rng or np.random.default_rng(), load_features()
    results = Results(database, _steps(features), clock)
    opponent = _ByLevel(
        Opponent(database, in_play, workers.get("searcher", run_here), rng),
        PupilPlayer(database, rng),
    )
    painter = SharedRunner(workers.get("painter", run_here))
    return Context(
        features=features,
        database=database,
        clock=clock,
        games=GameService(database, results, opponent, move_time, clock),
        results=results,
        in_play=in_play,
        pupils=Pupils(database, in_play, workers.get("learner", run_here), painter),
        solver=SharedRunner(workers.get("solver", run_here)),
        painter=painter,
        packer=workers.get("packer", run_in_thread),
    )


# The best response is learning from people, so it gets this share of a core when self-play is off.
RESPONSE_SHARE = 0.25


class Learning:
    def __init__(
        self,
        settings: Settings,
        database: Database,
        stack: AsyncExitStack,
        boards: Iterable[Rules] = BOARDS.values(),
        lease: Lease | None = None,
    ) -> None:
        share = settings.self_play_cpu or RESPONSE_SHARE
        self.trainer = trainer = Worker("trainer", timeout=900, share=share, nice=10)
        self.learner = Worker("learner", timeout=300, nice=5)
        self._lease = lease = lease or database.lease(TRAINER)
        stack.push_async_callback(lease.release)
        self.in_play = WeightsInPlay(boards)
        self.background = BackgroundLearner(
            lease,
            trainer,
            self.in_play,
            self_play=settings.self_play_cpu > 0,
            rng=np.random.default_rng(),
        )
        self._database = database

    async def load(self) -> None:
        await self.in_play.refresh(self._database)

    async def _teach_classic(self) -> bool:
        """Says whether more games wait."""
        return self.background.leading and await teach_classic(self._lease, self.learner) == BATCH

    async def _teach_player_models(self) -> bool:
        if not self.background.leading:
            return False
        return await teach_player_models(self._lease, self.in_play, self.learner) == BATCH

    def tasks(self) -> list[Task]:
        return [
            repeat("Loading weights", self.load, 1),
            repeat("Taking the lead in training", self.background.hold_lease, 0.5),
            repeat("Learning from games", self._teach_classic, 0.5),
            repeat("Learning about players", self._teach_player_models, 0.5),
            repeat("Self-play", self.background.practise, 1, longest_rest=30),
        ]


@asynccontextmanager
async def learning_meanwhile(
    settings: Settings, database: Database, rules: Rules
) -> AsyncIterator[Learning]:
    """Self-play on one board, in silence, for as long as the block leaves the event loop free.

    Beside a running bot it only follows that bot's weights.
    """
    logging.getLogger("bot.training").setLevel(logging.WARNING)
    async with AsyncExitStack() as stack:
        await stack.enter_async_context(inspecting(database, load_formats))
        learning = Learning(settings, database, stack, [rules], StandbyLease(database))
        stack.push_async_callback(learning.trainer.close)
        stack.push_async_callback(learning.learner.close)
        await learning.load()
        stack.push_async_callback(cancel_all, list(map(asyncio.create_task, learning.tasks())))
        yield learning
