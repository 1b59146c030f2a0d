"""Learning while the bot runs. Every process has a learner, and the one with the lease works."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress

from numpy.random import Generator

from bot.db.database import Lease
from bot.games.store import open_boards
from bot.runtime.clock import Clock, wall_clock
from bot.runtime.workers import Arguments, Result, Runner
from bot.training.checkpoints import CandidateMetadata
from bot.training.in_play import WeightsInPlay
from bot.training.peoples_games import is_round_due
from bot.training.scheduler import BoardSchedule, first_in_line
from bot.training.steps import CLASSIC_ENOUGH, TrainingSteps, classic_rounds
from bot.training.store import Kind, OvertakenError, newest_versions, peek_metadata
from bot.training.text import describe_champion
from learner.game.rules import Rules
from learner.variants import VARIANTS, variant_of

log = logging.getLogger(__name__)

CLASSIC_ROUND = 500
# A round is the first of so many full ones, so that it is never cut short as the last.
PLANNED_ROUNDS = 6
# People can teach `classic` bad play. It is checked for that at most once in so many seconds.
CHECK_EVERY = 15.0
# Seconds between two looks, during a job, for a board that cannot wait for its end.
LOOK_EVERY = 1.0


class GaveWayError(Exception):
    """A job was dropped for a board that people are waiting on."""


class BackgroundLearner:
    """Self-play on the boards of `in_play`, and the best response on every board."""

    def __init__(
        self,
        lease: Lease,
        run: Runner,
        in_play: WeightsInPlay,
        self_play: bool,
        rng: Generator,
        clock: Clock = wall_clock,
    ) -> None:
        self.leading = False
        self._lease = lease
        self._in_play = in_play
        self._run = run
        self._clock = clock
        self._training = TrainingSteps(lease, self._run_or_give_way, rng)
        self._boards = in_play.boards if self_play else []
        self._schedules = [
            BoardSchedule(VARIANTS[rules]) for rules in self._boards if rules in VARIANTS
        ]
        # The board that people were waiting on when the job in hand began.
        self._awaited: BoardSchedule | None = None
        self._next_check = dict.fromkeys(self._boards, 0.0)
        self._candidate_versions: dict[Rules, int] = {}
        # The versions of the champion and the opponent model that were last followed up.
        self._followed: dict[Rules, tuple[int | None, ...]] = {}

    async def hold_lease(self) -> None:
        was_leading = self.leading
        try:
            self.leading = await self._lease.hold()
        except BaseException:
            self.leading = False
            raise
        if self.leading and not was_leading:
            log.info("This process trains the learner")

    async def practise(self) -> bool:
        """Does the short jobs that are owed, and one round. Says whether to go on at once."""
        if not self.leading:
            return False
        with suppress(OvertakenError, GaveWayError):
            await self._update_schedules()
            self._awaited = self._first_if_awaited()
            if self._awaited:  # whatever nobody is waiting for can wait
                boards = [board.variant.rules for board in self._schedules if board.played]
            else:
                boards = self._boards
                await self._follow_up()
            trained = [await self._train_classic(rules) for rules in boards]
            board = first_in_line(self._schedules, time.monotonic())
            if board:
                await self._play_round(board)
            return any(trained) or board is not None
        return False

    def _first_if_awaited(self) -> BoardSchedule | None:
        board = first_in_line(self._schedules, time.monotonic())
        return board if board and board.awaited else None

    async def _update_schedules(self) -> None:
        await self._in_play.refresh(self._lease)
        boards, versions = self._schedules, await newest_versions(self._lease)
        for board in boards:
            rules = board.variant.rules
            games_due = await is_round_due(self._lease, rules, self._clock())
            board.update(self._in_play.champion(rules).metadata, games_due)
            board.played |= self._in_play.classic(rules).metadata.people_games > 0
            version = versions.get((rules.name, Kind.CANDIDATE), 0)
            if version != self._candidate_versions.get(rules):
                board.candidate = await peek_metadata(
                    self._lease, rules, Kind.CANDIDATE, CandidateMetadata
                )
                self._candidate_versions[rules] = version
        if not all(board.champion.is_strong for board in boards):
            being_played = await open_boards(self._lease)
            for board in boards:
                board.played |= board.variant.name in being_played

    async def _run_or_give_way(
        self, job: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        """Runs a job, or drops it for another board's first players: a round can take minutes."""
        running = asyncio.ensure_future(self._run(job, *args, **kwargs))
        try:
            while True:
                await asyncio.wait([running], timeout=LOOK_EVERY)
                if running.done():
                    return running.result()
                await self._update_schedules()
                awaited = self._first_if_awaited()
                if awaited and awaited is not self._awaited:
                    raise GaveWayError
        finally:
            running.cancel()
            await asyncio.wait([running])

    async def _follow_up(self) -> None:
        """The work that follows from a new champion, or from more games with people."""
        versions = await newest_versions(self._lease)
        for rules in VARIANTS:
            inputs = tuple(
                versions.get((rules.name, kind)) for kind in (Kind.CHAMPION, Kind.OPPONENT_MODEL)
            )
            if inputs != self._followed.get(rules):
                await self._training.train_response(rules)
                if rules in self._boards:
                    await self._training.complete_curve(rules)
                self._followed[rules] = inputs

    async def _train_classic(self, rules: Rules) -> bool:
        """Trains it, or checks it for harm. Says whether it may need more training."""
        metadata = self._in_play.classic(rules).metadata
        if metadata.trained < CLASSIC_ENOUGH:
            # Where there are other levels, it waits until people or self-play have begun.
            waits = variant_of(rules) and not self._in_play.champion(rules).version
            if waits and not metadata.people_games:
                return False
            games = next(classic_rounds(metadata.trained, CLASSIC_ROUND))
            await self._training.train_classic(rules, games)
            return True
        unchecked = metadata.people_games > metadata.people_games_checked
        if unchecked and time.monotonic() >= self._next_check[rules]:
            # Measuring a board of the user's own would take longer than training it.
            await self._training.train_classic(rules, CLASSIC_ROUND, mend=bool(variant_of(rules)))
            self._next_check[rules] = time.monotonic() + CHECK_EVERY
        return False

    async def _play_round(self, board: BoardSchedule) -> None:
        rules = board.variant.rules
        trained = await self._training.games_trained(rules, Kind.CANDIDATE)
        games = next(board.variant.rounds(trained, PLANNED_ROUNDS * board.variant.round_games))
        after = (await self._training.train_network(rules, games)).metadata
        if after.is_strong and not board.champion.is_strong:
            log.info("%s is strong: %s", rules.name, describe_champion(after))
        board.note_round(after, time.monotonic())
