"""What the core hands to a feature, and what a feature can add to the core."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bot.db.database import Database, Reader
from bot.games.game import Game
from bot.games.results import Results, Step
from bot.games.service import GameService
from bot.integrity.formats import TableFormat
from bot.locales.translator import Translator
from bot.players.person import EVERYWHERE
from bot.pupil import text as pupil_text
from bot.pupil.service import Pupils
from bot.runtime.clock import Clock
from bot.runtime.workers import Runner, SharedRunner
from bot.training.in_play import WeightsInPlay
from bot.training.learners import catch_up_classic
from bot.training.memories import teach_player_models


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
    # For a server's recap, given the server and the times from and until which.
    recap_lines: Callable[[Translator, Reader, int, int, int], Awaitable[list[str]]] | None = None
    # Run every few seconds, by one process.
    tidy: Callable[[Context], Awaitable[None]] | None = None
    # What the rows of its tables must look like, by table.
    tables: Mapping[str, TableFormat] = {}


@dataclass(frozen=True, eq=False)
class Context:
    """It hashes by identity, so a feature keeps its own state in a cached function of it."""

    features: Sequence[Feature]
    database: Database
    clock: Clock
    games: GameService
    results: Results
    in_play: WeightsInPlay
    pupils: Pupils
    solver: SharedRunner
    painter: SharedRunner
    packer: Runner

    async def tidy(self) -> None:
        for feature in self.features:
            if feature.tidy:
                await feature.tidy(self)

    async def catch_up(self, server: int = EVERYWHERE) -> None:
        """Learns the games that wait, for a command that must not return before then."""
        await catch_up_classic(self.database)
        while await teach_player_models(self.database, self.in_play):
            pass
        await self.pupils.catch_up(server)

    async def recap_lines(self, tr: Translator, server: int, since: int, until: int) -> list[str]:
        lines = await pupil_text.recap_lines(tr, self.database, server, since, until)
        for feature in self.features:
            if feature.recap_lines:
                lines += await feature.recap_lines(tr, self.database, server, since, until)
        return lines


def game_lines(features: Sequence[Feature], tr: Translator, game: Game) -> list[str]:
    lines = []
    for feature in features:
        if feature.game_lines:
            lines += feature.game_lines(tr, game)
    return lines + pupil_text.game_lines(tr, game)
