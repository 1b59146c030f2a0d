"""What the core hands to a feature, and what a feature can add to the core."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from numpy.random import Generator

from bot.db.database import Database, Reader
from bot.games.game import Game
from bot.games.results import Results, Step
from bot.games.service import BotPlayer, GameService
from bot.locales.translator import Translator
from bot.players.person import EVERYWHERE
from bot.ratings.glicko import Rating
from bot.runtime.clock import Clock
from bot.runtime.queues import PersonLimiter
from bot.runtime.workers import Runner, SharedRunner
from bot.training.in_play import WeightsInPlay
from learner.agents.levels import Level
from learner.game.rules import Rules


class Guest(NamedTuple):
    """A level that stands among a server's people, by its games with them, and takes no place."""

    level: Level
    rules: Rules
    rating: Rating
    won: int
    drawn: int
    lost: int


class PupilProgress(NamedTuple):
    """What a server's games have taught its pupil on one board."""

    games: int = 0
    # Games that are stored, and not yet learned.
    waiting: int = 0
    # Games seen, and the shares that it then won, drew and lost against the blocker.
    curve: Sequence[tuple[int, float, float, float]] = ()
    # The games that it had seen when it reached each. `milestone.NAME` is in the catalogues.
    milestones: Mapping[str, int] = {}
    # Each skill's share of right answers.
    skills: Mapping[str, float] = {}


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
    # Levels that it plays itself.
    levels: Mapping[Level, Callable[[Reader, Generator], BotPlayer]] = {}
    # For a server's leaderboard of one board, or of all.
    guests: Callable[[Reader, int, Rules | None], Awaitable[list[Guest]]] | None = None
    # For a server's recap, given the server and the times from and until which.
    recap_lines: Callable[[Translator, Reader, int, int, int], Awaitable[list[str]]] | None = None
    # For a server's chart.
    progress: Callable[[Context, int, Rules], Awaitable[PupilProgress]] | None = None
    # Finishes what its steps have left for later on one server, before a command returns.
    catch_up: Callable[[Context, int], Awaitable[None]] | None = None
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
    # The solver's worker, for the pupil's own work, which nobody has asked for or can share.
    measurer: Runner
    packer: Runner

    async def tidy(self) -> None:
        for feature in self.features:
            if feature.tidy:
                await feature.tidy(self)

    async def catch_up(self, server: int = EVERYWHERE) -> None:
        for feature in self.features:
            if feature.catch_up:
                await feature.catch_up(self, server)

    async def guests(self, server: int, rules: Rules | None) -> list[Guest]:
        hooks = (each.guests for each in self.features if each.guests)
        return [guest for hook in hooks for guest in await hook(self.database, server, rules)]

    async def recap_lines(self, tr: Translator, server: int, since: int, until: int) -> list[str]:
        hooks = (each.recap_lines for each in self.features if each.recap_lines)
        found = [await hook(tr, self.database, server, since, until) for hook in hooks]
        return [line for lines in found for line in lines]

    async def progress(self, server: int, rules: Rules) -> PupilProgress:
        hook = next((each.progress for each in self.features if each.progress), None)
        return await hook(self, server, rules) if hook else PupilProgress()


def game_lines(features: Sequence[Feature], tr: Translator, game: Game) -> list[str]:
    return [line for each in features if each.game_lines for line in each.game_lines(tr, game)]
