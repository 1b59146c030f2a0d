"""How the weights in play score. They are measured when someone asks, if they have changed."""

import asyncio
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bot.runtime.workers import Runner
from bot.training.checkpoints import ClassicMetadata, DraftMetadata, SafeMetadata
from bot.training.in_play import WeightsInPlay
from learner.board import Rules
from learner.brain import Brain, Level
from learner.match import Score
from learner.measure import PRECISION, Estimate, Point, is_exact, refine
from learner.variants import variant_for

# Every game changes some weights. So that measuring does not take all the time, new weights are
# taken up only after this many times as long as the last ones took, or after so many seconds.
STANDS_FOR, LONGEST_STAND = 5, 45.0
# Seconds that a board measures before another has its turn, and until a rough answer will do.
SLICE, PATIENCE = 0.25, 10.0

# By the name of the opponent.
ByYardstick = Mapping[str, Score]


class Scores(NamedTuple):
    levels: Mapping[Level, ByYardstick]
    # What `master` would score with self-play alone, knowing nothing about people.
    master_alone: ByYardstick
    # That of the roughest score.
    error: float
    safe: SafeMetadata
    classic: ClassicMetadata
    games_rehearsed: int

    @property
    def own_yardsticks(self) -> list[str]:
        """The game's own opponents, which only a round of training can measure against."""
        return [name for name in self.safe.won if name not in self.master_alone]

    def master_curve(self, draft: DraftMetadata) -> list[Point]:
        """It ends at the weights in play, also after a rollback."""
        earlier = [p for p in draft.curves.get(Level.MASTER, []) if p[0] < self.safe.trained]
        now = self.safe.won or {name: score.won for name, score in self.master_alone.items()}
        return [*earlier, (self.safe.trained, dict(now))]

    def classic_curve(self) -> list[Point]:
        return self.classic.curves.get(Level.CLASSIC, [])


def leaves_out_search(rules: Rules) -> bool:
    """A game that is too large to audit is too large to measure with its search."""
    variant = variant_for(rules)
    return variant.searches(Level.MASTER) and not variant.adversary


class Match(NamedTuple):
    """`versions` are those of the weights that decide it."""

    level: Level
    yardstick: str
    knows_people: bool
    versions: tuple[int, ...]


def _refine(rules: Rules, brain: Brain, estimates: dict[Match, Estimate]) -> dict[Match, Estimate]:
    """Works for a slice of time, always on the roughest estimate."""
    end, effort = time.monotonic() + SLICE, 0 if leaves_out_search(rules) else 1
    alone = replace(brain, appeal=np.zeros_like(brain.appeal))
    while is_exact(rules) or time.monotonic() < end:
        match = max(estimates, key=lambda match: estimates[match].error)
        if estimates[match].error <= PRECISION:
            break
        player = brain if match.knows_people else alone
        opponent = variant_for(rules).yardsticks[match.yardstick]
        estimates[match] = refine(estimates[match], rules, player, match.level, opponent, effort)
    return estimates


class Snapshot:
    """One board's weights at one moment, with the estimates that still hold for them."""

    def __init__(self, in_play: WeightsInPlay, rules: Rules, known: dict[Match, Estimate]) -> None:
        self.brain = in_play.brain(rules)
        self._classic, self.safe = in_play.classic(rules), in_play.safe(rules)
        self._appeal, self._yardsticks = in_play.appeal(rules), variant_for(rules).yardsticks
        players = [(Level.MASTER, False), *((level, True) for level in Level)]
        matches = [self._match(*player, name) for player in players for name in self._yardsticks]
        self.estimates = {match: known.get(match, Estimate()) for match in matches}

    def _match(self, level: Level, knows_people: bool, yardstick: str) -> Match:
        if level is Level.CLASSIC:
            return Match(level, yardstick, False, (self._classic.version,))
        if knows_people and self._appeal.metadata.games_rehearsed:
            return Match(level, yardstick, True, (self.safe.version, self._appeal.version))
        return Match(level, yardstick, False, (self.safe.version,))

    @property
    def error(self) -> float:
        return max(estimate.error for estimate in self.estimates.values())

    def scores(self) -> Scores:
        def of(level: Level, knows_people: bool) -> ByYardstick:
            matches = (self._match(level, knows_people, name) for name in self._yardsticks)
            return {match.yardstick: self.estimates[match].score for match in matches}

        return Scores(
            levels={level: of(level, knows_people=True) for level in Level},
            master_alone=of(Level.MASTER, knows_people=False),
            error=self.error,
            safe=self.safe.metadata,
            classic=self._classic.metadata,
            games_rehearsed=self._appeal.metadata.games_rehearsed,
        )


class Scoreboard:
    """A board has one slice in the worker's queue at a time, however many people ask."""

    def __init__(
        self, in_play: WeightsInPlay, run: Runner, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._in_play = in_play
        self._run = run
        self._clock = clock
        self._snapshots: dict[Rules, Snapshot] = {}
        self._stands_until: dict[Rules, float] = {}
        self._measuring: dict[Rules, asyncio.Task[None]] = {}

    async def scores(self, rules: Rules, patience: float = PATIENCE) -> Scores:
        """If they take longer than `patience`, they are rough, and measuring goes on."""
        self._take_up_new_weights(rules)
        if self._snapshots[rules].error <= PRECISION:
            return self._snapshots[rules].scores()
        if rules not in self._measuring or self._measuring[rules].done():
            self._measuring[rules] = asyncio.create_task(self._measure(rules))
            # If it fails when nobody waits any more, the next to ask starts it again.
            self._measuring[rules].add_done_callback(lambda t: t.cancelled() or t.exception())
        measuring = self._measuring[rules]
        await asyncio.wait([measuring], timeout=patience)
        while not measuring.done() and self._snapshots[rules].error == Estimate().error:
            await asyncio.wait([measuring], timeout=SLICE)
        if measuring.done():
            measuring.result()
        return self._snapshots[rules].scores()

    def _take_up_new_weights(self, rules: Rules) -> None:
        """At once after training, a rollback or a reset, since those are rare and change much."""
        old = self._snapshots.get(rules)
        same_safe = old and old.safe.version == self._in_play.safe(rules).version
        if same_safe and self._clock() < self._stands_until[rules]:
            return
        new = self._snapshots[rules] = Snapshot(self._in_play, rules, old.estimates if old else {})
        self._stands_until[rules] = self._clock() + (LONGEST_STAND if new.error > PRECISION else 0)

    async def _measure(self, rules: Rules) -> None:
        started = self._clock()
        while (snapshot := self._snapshots[rules]).error > PRECISION:
            snapshot.estimates = await self._run(_refine, rules, snapshot.brain, snapshot.estimates)
            await asyncio.sleep(0)
        stand = STANDS_FOR * (self._clock() - started)
        self._stands_until[rules] = min(self._stands_until[rules], started + stand)
