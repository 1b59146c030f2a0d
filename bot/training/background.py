"""Learning while the bot runs. Every process has a learner, and the one with the lease works."""

import logging
import time
from contextlib import suppress

import numpy as np

from bot.db.database import Lease
from bot.runtime.workers import Runner
from bot.training.in_play import WeightsInPlay
from bot.training.queue import BATCH, learn_waiting_games
from bot.training.queue_store import count_drills
from bot.training.scheduler import BoardSchedule, next_board
from bot.training.steps import CLASSIC_ENOUGH, TrainingSteps
from bot.training.store import Kind, OvertakenError, newest_versions
from learner.board import Rules
from learner.schedule import classic_rounds, next_round
from learner.variants import VARIANTS, variant_of

log = logging.getLogger(__name__)

CLASSIC_ROUND = 500
# People can teach `classic` bad play. It is checked for that at most once in so many seconds.
CHECK_EVERY = 15.0


class BackgroundLearner:
    """Self-play serves the boards of `in_play`. People's games are learned on every board."""

    def __init__(self, lease: Lease, run: Runner, in_play: WeightsInPlay, self_play: bool) -> None:
        self.leading = False
        self._lease = lease
        self._in_play = in_play
        self._training = TrainingSteps(lease, run, np.random.default_rng())
        self._boards = in_play.boards if self_play else []
        self._schedules = [
            BoardSchedule(variant) for variant in map(variant_of, self._boards) if variant
        ]
        self._next_check = dict.fromkeys(self._boards, 0.0)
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
        """Does the short jobs that are owed, and one round. Says whether to go on at once."""
        if not self.leading:
            return False
        with suppress(OvertakenError):
            await self._rehearse()
            await self._in_play.refresh(self._lease)
            trained = [await self._train_classic(rules) for rules in self._boards]
            if board := await self._next_board():
                await self._play_round(board)
            return any(trained) or board is not None
        return False

    async def _rehearse(self) -> None:
        versions = await newest_versions(self._lease)
        for rules in VARIANTS:
            inputs = tuple(versions.get((rules.name, kind)) for kind in (Kind.SAFE, Kind.HABITS))
            if inputs != self._rehearsed.get(rules):
                await self._training.rehearse(rules)
                self._rehearsed[rules] = inputs

    async def _train_classic(self, rules: Rules) -> bool:
        """Where there are other levels, it waits until people or self-play have begun."""
        metadata = self._in_play.classic(rules).metadata
        if metadata.trained < CLASSIC_ENOUGH:
            begun = metadata.lessons or not variant_of(rules) or self._in_play.safe(rules).version
            if begun:
                games = next(classic_rounds(metadata.trained, CLASSIC_ROUND))
                await self._training.train_classic(rules, games)
            return bool(begun)
        if (
            metadata.lessons > metadata.lessons_checked
            and time.monotonic() >= self._next_check[rules]
        ):
            await self._training.mend_classic(rules, CLASSIC_ROUND)
            self._next_check[rules] = time.monotonic() + CHECK_EVERY
        return False

    async def _next_board(self) -> BoardSchedule | None:
        drills = await count_drills(self._lease)
        for board in self._schedules:
            rules = board.variant.rules
            played = self._in_play.classic(rules).metadata.lessons > 0
            board.update(self._in_play.safe(rules).metadata, played, drills.get(rules.name, 0))
        return next_board(self._schedules, time.monotonic())

    async def _play_round(self, board: BoardSchedule) -> None:
        rules, started = board.variant.rules, time.monotonic()
        trained = await self._training.games_trained(rules, Kind.DRAFT)
        after = (await self._training.train_patterns(rules, next_round(rules, trained))).metadata
        if after.is_strong and not board.safe.is_strong:
            event = "passed its audit with no holes" if board.variant.adversary else "is strong"
            log.info("%s %s, after %d games", rules.name, event, after.trained)
        drills, now = (await count_drills(self._lease)).get(rules.name, 0), time.monotonic()
        board.note_round(after, drills, now - started, now)
