"""How the weights in play score. They are measured when someone asks, if they have changed."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

from bot.learning.in_play import WeightsInPlay
from bot.runtime.workers import Runner
from bot.storage.notes import ClassicNotes, DraftNotes, SafeNotes
from learner.board import Rules
from learner.brain import Brain, Level
from learner.match import Score
from learner.measure import Point, score_against
from learner.variants import variant_for

# Every game changes some weights. So that measuring does not take all the time, scores stand for
# this many times as long as they took, up to so many seconds.
STANDS_FOR, LONGEST_STAND = 5, 30.0

# By the name of the opponent.
ByYardstick = Mapping[str, Score]


class Scores(NamedTuple):
    levels: Mapping[Level, ByYardstick]
    # What `master` would score with self-play alone, knowing nothing about people.
    master_alone: ByYardstick
    safe: SafeNotes
    classic: ClassicNotes
    games_rehearsed: int

    @property
    def own_yardsticks(self) -> dict[str, float]:
        """The shares won against the game's own yardsticks, which only training can measure."""
        return {name: won for name, won in self.safe.won.items() if name not in self.master_alone}

    def master_curve(self, draft: DraftNotes) -> list[Point]:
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


def _measure(rules: Rules, brain: Brain, level: Level) -> ByYardstick:
    effort = 0 if leaves_out_search(rules) else 1
    return {
        name: score_against(rules, brain, level, opponent, effort)
        for name, opponent in variant_for(rules).yardsticks.items()
    }


class Measurement(NamedTuple):
    versions: tuple[int, ...]
    scores: ByYardstick


class Scoreboard:
    def __init__(
        self, in_play: WeightsInPlay, run: Runner, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.in_play = in_play
        self._run = run
        self._clock = clock
        self._locks: dict[Rules, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._latest: dict[Rules, Scores] = {}
        self._stands_until: dict[Rules, float] = {}
        self._measured: dict[tuple[Rules, Level, bool], Measurement] = {}

    async def scores(self, rules: Rules) -> Scores:
        async with self._locks[rules]:
            started = self._clock()
            if rules not in self._latest or started >= self._stands_until[rules]:
                self._latest[rules] = await self._score_every_level(rules)
                now = self._clock()
                self._stands_until[rules] = now + min(STANDS_FOR * (now - started), LONGEST_STAND)
            return self._latest[rules]

    async def _score_every_level(self, rules: Rules) -> Scores:
        in_play, brain = self.in_play, self.in_play.brain(rules)
        classic, safe, appeal = in_play.classic(rules), in_play.safe(rules), in_play.appeal(rules)

        async def measure(level: Level, knows_people: bool, *versions: int) -> ByYardstick:
            key = rules, level, knows_people
            if key not in self._measured or self._measured[key].versions != versions:
                player = brain if knows_people else replace(brain, appeal=0 * brain.appeal)
                scores = await self._run(_measure, rules, player, level)
                self._measured[key] = Measurement(versions, scores)
            return self._measured[key].scores

        alone = await measure(Level.MASTER, False, safe.version)
        levels: dict[Level, ByYardstick] = {}
        for level in Level:
            if level is Level.CLASSIC:
                levels[level] = await measure(level, True, classic.version)
            elif level is Level.MASTER and not appeal.notes.games_rehearsed:
                levels[level] = alone
            else:
                levels[level] = await measure(level, True, safe.version, appeal.version)
        return Scores(levels, alone, safe.notes, classic.notes, appeal.notes.games_rehearsed)
