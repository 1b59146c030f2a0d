"""What the core hands to a feature, and what a feature can add to the core."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bot.db.database import Database, Reader
from bot.games.game import Game
from bot.games.results import Results, Step
from bot.games.service import GameService
from bot.locales.translator import Translator
from bot.runtime.clock import Clock
from bot.runtime.queues import PersonLimiter
from bot.runtime.workers import Runner, SharedRunner
from bot.training.in_play import WeightsInPlay


class Feature(NamedTuple):
    """A feature's `__init__` may set `FEATURE`. Its Discord side is `commands.EXTENSION`."""

    # Run in the transaction that changes a game's status, after the ratings.
    steps: Sequence[Step] = ()
    # For a game's message, from what is stored with the game.
    game_lines: Callable[[Translator, Game], list[str]] | None = None
    # Under a game that has a result: each button's action, and the key of its label.
    result_buttons: Mapping[str, str] = {}
    # For /stats, given a person's id and the time.
    stats_lines: Callable[[Translator, Reader, str, int], Awaitable[list[str]]] | None = None
    # Run every few seconds, by one process.
    tidy: Callable[[Context], Awaitable[None]] | None = None


@dataclass(frozen=True, eq=False)
class Context:
    """It hashes by identity, so a feature keeps its own state in a cached function of it."""

    features: Sequence[Feature]
    database: Database
    clock: Clock
    games: GameService
    results: Results
    in_play: WeightsInPlay
    reading: PersonLimiter
    solver: SharedRunner
    painter: SharedRunner
    measurer: Runner
    packer: Runner

    async def tidy(self) -> None:
        for feature in self.features:
            if feature.tidy:
                await feature.tidy(self)


def game_lines(features: Sequence[Feature], tr: Translator, game: Game) -> list[str]:
    return [line for each in features if each.game_lines for line in each.game_lines(tr, game)]
