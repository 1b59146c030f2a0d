"""Background learning. Every process has a trainer, and the one that holds the lease works."""

import logging
import time
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from bot.learning.in_play import is_strong
from bot.learning.lessons import BATCH, learn_waiting_games
from bot.learning.steps import TrainingSteps
from bot.runtime.workers import Runner
from bot.storage.database import Lease
from bot.storage.weights import Kind, OvertakenError, load_drills, load_weights, newest_versions
from learner.board import BOARDS, Rules
from learner.schedule import classic_rounds, next_round

log = logging.getLogger(__name__)

CLASSIC_GAMES = 500
# Seconds that a board rests after a round that improved nothing. It doubles each time.
FIRST_REST, LONGEST_REST = 120.0, 6 * 3600.0
# Rounds that a board with holes may go without progress before it, too, rests.
PATIENCE = 8


@dataclass
class BoardProgress:
    """How a board's self-play has gone in this process."""

    rules: Rules
    spent: float = 0.0
    idle_rounds: int = 0
    due: float = 0.0
    drills: int = 0
    strong: bool = False

    @property
    def priority(self) -> tuple[bool, bool, float]:
        """The lowest goes first. Time counts for more on a large board, so small ones finish."""
        return (
            not self.drills or not self.strong,
            self.strong,
            (self.spent + 5) * self.rules.cells**6,
        )


class BackgroundLearner:
    def __init__(self, lease: Lease, run: Runner, self_play: bool) -> None:
        self.leading = False
        self._lease = lease
        self._training = TrainingSteps(lease, run, np.random.default_rng())
        self._needs = [BoardProgress(rules) for rules in BOARDS.values()] if self_play else []
        self._rehearsed: dict[Rules, tuple[int | None, ...]] = {}

    async def learn_from_people(self) -> bool:
        """Also keeps the lease. Says whether more games wait."""
        was_leading = self.leading
        try:
            self.leading = await self._lease.hold()
        except BaseException:
            self.leading = False
            raise
        if self.leading and not was_leading:
            log.info("This process trains the learner")
        return self.leading and await learn_waiting_games(self._lease) == BATCH

    async def practise(self) -> bool:
        """Rehearses, then plays one round on the board that needs it most. Says whether it did."""
        if not self.leading:
            return False
        with suppress(OvertakenError):
            await self._rehearse()
            if need := await self._neediest():
                await self._play_round(need)
                return True
        return False

    async def _rehearse(self) -> None:
        versions = await newest_versions(self._lease)
        for rules in BOARDS.values():
            inputs = tuple(versions.get((rules.name, kind)) for kind in (Kind.SAFE, Kind.HABITS))
            if inputs != self._rehearsed.get(rules):
                await self._training.rehearse(rules)
                self._rehearsed[rules] = inputs

    async def _neediest(self) -> BoardProgress | None:
        """A board that was just beaten; then one with holes; then any that has rested."""
        for need in self._needs:
            drills = len(await load_drills(self._lease, need.rules))
            if drills > need.drills:
                need.idle_rounds, need.due = 0, 0
            need.drills = drills
        due = [need for need in self._needs if need.due <= time.monotonic()]
        return min(due, key=lambda need: need.priority, default=None)

    async def _play_round(self, need: BoardProgress) -> None:
        rules, started = need.rules, time.monotonic()
        before = await load_weights(self._lease, rules, Kind.SAFE)
        trained = await self._training.games_trained(rules, Kind.DRAFT)
        after = await self._training.train_patterns(rules, next_round(rules, trained))
        trained = await self._training.games_trained(rules, Kind.CLASSIC)
        await self._training.train_classic(
            rules, next(classic_rounds(trained, CLASSIC_GAMES)), "fixed"
        )
        need.spent += time.monotonic() - started
        need.drills = len(await load_drills(self._lease, rules))
        if is_strong(after) and not is_strong(before):
            log.info(
                "%s passed its audit with no holes, after %d games",
                rules.name,
                after.notes["trained"],
            )
            need.idle_rounds = 0
        need.strong = is_strong(after)
        improved = after.notes["holes"] < before.notes.get("holes", float("inf"))
        need.idle_rounds = 0 if improved and not need.strong else need.idle_rounds + 1
        rests = need.idle_rounds - (0 if need.strong and not need.drills else PATIENCE)
        if rests > 0:
            need.due = time.monotonic() + min(FIRST_REST * 2 ** min(rests - 1, 20), LONGEST_REST)
