"""How the weights in play score against simulated players, now and as they trained."""

import asyncio
import time
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bot.db.database import Reader
from bot.runtime.workers import Runner
from bot.training.checkpoints import DraftMetadata
from bot.training.in_play import WeightsInPlay
from bot.training.rounds import BEGINNER
from bot.training.store import Kind, peek_metadata
from learner.brain import Brain, Level
from learner.game.rules import Rules
from learner.measure import PRECISION, Estimate, Point, is_exact, refine
from learner.variants import variant_for

# `even` follows each person, so it has no strength of its own to measure.
FIXED_LEVELS = Level.MASTER, Level.HARD, Level.MEDIUM, Level.EASY, Level.CLASSIC
# Seconds of measuring after which a rougher figure will do.
PATIENCE = 2.0


class Matchup(NamedTuple):
    level: Level
    yardstick: str = BEGINNER
    knows_people: bool = True


class PracticeRecord(NamedTuple):
    """`curve` is the share won after so many games, and `won` is `level`'s share now."""

    level: Level
    trained: int
    yardstick: str
    curve: list[tuple[int, float]]
    won: float
    error: float

    @property
    def is_held_back(self) -> bool:
        """These levels play with `master`'s weights, so the curve is not their own."""
        return self.level not in (Level.MASTER, Level.CLASSIC)


def leaves_out_search(rules: Rules) -> bool:
    """A game that is too large to audit is too large to measure with its search."""
    variant = variant_for(rules)
    return variant.searches(Level.MASTER) and not variant.adversary


def measure(
    rules: Rules, brain: Brain, matchups: Collection[Matchup], patience: float
) -> dict[Matchup, Estimate]:
    """Always works on the roughest estimate, and gives each at least a few games."""
    end, effort = time.monotonic() + patience, 0 if leaves_out_search(rules) else 1
    alone = replace(brain, appeal=np.zeros_like(brain.appeal))
    estimates = dict.fromkeys(matchups, Estimate())
    while True:
        matchup, roughest = max(estimates.items(), key=lambda item: item[1].error)
        if roughest.error <= PRECISION or (roughest.games and time.monotonic() > end):
            return estimates
        player = brain if matchup.knows_people else alone
        opponent = variant_for(rules).yardsticks[matchup.yardstick]
        estimates[matchup] = refine(roughest, rules, player, matchup.level, opponent, effort)


async def load_curve(
    reader: Reader, in_play: WeightsInPlay, rules: Rules, level: Level
) -> list[Point]:
    """As training recorded it. It ends at the weights in play, also after a rollback."""
    if level is Level.CLASSIC:
        return in_play.classic(rules).metadata.curves.get(level, [])
    draft = await peek_metadata(reader, rules, Kind.DRAFT, DraftMetadata)
    safe = in_play.safe(rules).metadata
    earlier = [point for point in draft.curves.get(Level.MASTER, []) if point[0] < safe.trained]
    return [*earlier, (safe.trained, dict(safe.won))] if safe.won else []


class Measurement(NamedTuple):
    versions: tuple[int, ...]
    estimates: asyncio.Future[dict[Matchup, Estimate]]

    def serves(self, versions: tuple[int, ...]) -> bool:
        """One that is still running serves newer weights too, or busy boards would queue up."""
        running = not self.estimates.done()
        return running or (self.versions == versions and not self.estimates.exception())


class Scoreboard:
    """Measures only what training has not recorded, and once, however many people ask."""

    def __init__(self, in_play: WeightsInPlay, run: Runner, patience: float = PATIENCE) -> None:
        self._in_play = in_play
        self._run = run
        self._patience = patience
        self._latest: dict[tuple[Rules, Level], Measurement] = {}

    async def record(self, reader: Reader, rules: Rules, asked: Level | None) -> PracticeRecord:
        level = asked if asked and asked in FIXED_LEVELS else Level.MASTER
        points = await load_curve(reader, self._in_play, rules, level)
        weights = self._in_play.classic if level is Level.CLASSIC else self._in_play.safe
        trained = weights(rules).metadata.trained
        if points and self._curve_ends_now(rules, level):
            # A game brings a yardstick of its own where the beginner soon loses every time.
            yardstick = next((name for name in points[-1][1] if name != BEGINNER), BEGINNER)
            won, error = points[-1][1][yardstick], 0.0
        else:
            now = await self._measured(rules, level)
            yardstick, won, error = BEGINNER, now.score.won, now.error
        curve = [(games, shares[yardstick]) for games, shares in points if yardstick in shares]
        return PracticeRecord(level, trained, yardstick, curve, won, error)

    def _curve_ends_now(self, rules: Rules, level: Level) -> bool:
        """What people add to `master` is a few points, which only an exact figure can show."""
        if level is Level.CLASSIC:
            classic = self._in_play.classic(rules).metadata
            return classic.lessons == classic.lessons_at_reset
        taught = is_exact(rules) and self._in_play.appeal(rules).metadata.games_rehearsed
        return level is Level.MASTER and not taught

    async def _measured(self, rules: Rules, level: Level) -> Estimate:
        kinds = (Kind.CLASSIC,) if level is Level.CLASSIC else (Kind.SAFE, Kind.APPEAL)
        versions = tuple(self._in_play.version(rules, kind) for kind in kinds)
        latest, matchup = self._latest.get((rules, level)), Matchup(level)
        if not (latest and latest.serves(versions)):
            job = self._run(measure, rules, self._in_play.brain(rules), [matchup], self._patience)
            latest = self._latest[rules, level] = Measurement(versions, asyncio.create_task(job))
        return (await asyncio.shield(latest.estimates))[matchup]
