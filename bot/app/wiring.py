"""The list of features, and the context that either front end is built on."""

from collections.abc import Sequence
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

import numpy as np
from numpy.random import Generator

from bot.context import Feature, Services
from bot.db.database import Database
from bot.games.results import Results, Step, begun, finished, note_play
from bot.games.service import GameService
from bot.ratings import service as ratings
from bot.runtime.clock import Clock, wall_clock
from bot.runtime.queues import Turns
from bot.runtime.workers import Runner, SharedRunner, run_here, run_in_thread
from bot.training.in_play import WeightsInPlay
from bot.training.memories import remember_games
from bot.training.opponent import Opponent
from bot.training.queue import queue_games
from bot.training.searcher import Searcher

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
    "help",
]


def load_features() -> list[Feature]:
    packages = (import_module(f"bot.features.{name}") for name in FEATURES)
    return [package.FEATURE for package in packages if hasattr(package, "FEATURE")]


def load_extensions() -> list["Extension"]:
    """Apart from `load_features`, so that the terminal's commands never load discord.py."""
    return [import_module(f"bot.features.{name}.commands").EXTENSION for name in FEATURES]


def _steps(features: Sequence[Feature], in_play: WeightsInPlay) -> list[Step]:
    """All that follows from a game, in order, within the transaction that stores it."""
    return [
        Step(begun, note_play),
        *ratings.STEPS,
        Step(finished, partial(remember_games, in_play)),
        *(step for feature in features for step in feature.steps),
        Step(finished, queue_games),
    ]


def build_services(
    database: Database,
    in_play: WeightsInPlay,
    move_time: int = 0,
    *,
    clock: Clock = wall_clock,
    rng: Generator | None = None,
    search: Runner = run_here,
    solve: Runner = run_here,
    paint: Runner = run_here,
    measure: Runner = run_here,
    pack: Runner = run_in_thread,
) -> Services:
    """Heavy work runs in this process, unless it is given workers."""
    rng, features = rng or np.random.default_rng(), load_features()
    results = Results(database.brief, _steps(features, in_play), clock)
    opponent = Opponent(database.brief, in_play, Searcher(search, rng), rng)
    return Services(
        features=features,
        database=database,
        clock=clock,
        games=GameService(database, results, opponent, move_time, clock),
        results=results,
        in_play=in_play,
        reading=Turns(),
        solver=SharedRunner(solve),
        painter=SharedRunner(paint),
        measurer=measure,
        packer=pack,
    )
