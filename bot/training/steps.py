"""One step of training: load the weights, work on them, and store them. Also rollback and reset."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from numpy.random import Generator

from bot.db.database import Writer
from bot.errors import UsageError
from bot.runtime.workers import Runner
from bot.training import rounds
from bot.training.checkpoints import ClassicMetadata, DraftMetadata, ResponseMetadata, SafeMetadata
from bot.training.queue_store import clear_drills_and_effects, load_drills, remove_drills
from bot.training.store import (
    Kind,
    OvertakenError,
    Stored,
    blank,
    load_versions,
    load_weights,
    newest_versions,
    peek_metadata,
    save_weights,
    saving_weights,
)
from learner.definition import Progress
from learner.game.rules import Rules
from learner.schedule import MOST_REHEARSALS, REHEARSALS_PER_GAME
from learner.textbook.opponents import SPARRING, teacher_for
from learner.variants import variant_of

# More games than these make `classic` no better.
CLASSIC_ENOUGH = 2000

Result = TypeVar("Result")


async def until_stored(step: Callable[[], Awaitable[Result]]) -> Result:
    """A running bot may store work of its own first; then the step is taken again."""
    while True:
        with suppress(OvertakenError):
            return await step()


class TrainingSteps:
    """A step raises `OvertakenError`, and stores nothing, if another process trained meanwhile.

    `against` is `self`, or one of the learner's sparring partners.
    """

    def __init__(self, database: Writer, run: Runner, rng: Generator) -> None:
        self._database = database
        self._run = run
        self._rng = rng

    def _seed(self) -> int:
        return int(self._rng.integers(2**63))

    async def games_trained(self, rules: Rules, kind: Kind) -> int:
        """Both kinds that train keep their count under the same key."""
        return (await peek_metadata(self._database, rules, kind, DraftMetadata)).trained

    async def train_classic(
        self, rules: Rules, games: int, against: str | None = None, only_if_harmed: bool = False
    ) -> None:
        opponent = SPARRING.get(against) if against else teacher_for(rules)
        before = await load_weights(self._database, rules, Kind.CLASSIC)
        job = rounds.mend_classic if only_if_harmed else rounds.train_classic
        after = await self._run(job, before, rounds.Assignment(games, opponent, self._seed()))
        async with self._database.transaction() as transaction:
            await transaction.wait_for_turn("weights")
            now = await load_weights(transaction, rules, Kind.CLASSIC)
            if replace(now.metadata, lessons=before.metadata.lessons) != before.metadata:
                raise OvertakenError
            # Only people's games were learned meanwhile, if anything. The change is added to those.
            metadata = replace(
                after.metadata,
                lessons=now.metadata.lessons,
                lessons_checked=before.metadata.lessons,
            )
            vector = now.vector + (after.vector - before.vector)
            await save_weights(transaction, now._replace(vector=vector, metadata=metadata))

    async def train_patterns(
        self, rules: Rules, games: int, against: str = "self", progress: Progress = int
    ) -> Stored[SafeMetadata]:
        """Returns the weights in play afterwards."""
        draft = await load_weights(self._database, rules, Kind.DRAFT)
        safe = await load_weights(self._database, rules, Kind.SAFE)
        drills = await load_drills(self._database, rules)
        assignment = rounds.Assignment(games, SPARRING.get(against), self._seed())
        draft, promoted = await self._run(
            rounds.train_patterns, draft, safe, drills, assignment, progress
        )
        if not promoted:
            async with saving_weights(self._database, draft):
                return safe
        async with saving_weights(self._database, draft, promoted) as transaction:
            await remove_drills(transaction, rules, drills)
        return promoted._replace(version=promoted.version + 1)

    async def rehearse(self, rules: Rules) -> None:
        """Plays the rehearsals that are owed: for new games, or for all if safety has changed."""
        safe_version = (await newest_versions(self._database)).get((rules.name, Kind.SAFE))
        if not safe_version:
            return
        appeal = await load_weights(self._database, rules, Kind.APPEAL)
        habits = await load_weights(self._database, rules, Kind.HABITS)
        last = appeal.metadata
        done = last.games_rehearsed if last.safe_version == safe_version else 0
        games = min(REHEARSALS_PER_GAME * (habits.metadata.lessons - done), MOST_REHEARSALS)
        if games <= 0:
            return
        safe = await load_weights(self._database, rules, Kind.SAFE)
        if not safe.metadata.trained:
            return
        vector = await self._run(
            rounds.rehearse, rules, safe.vector, appeal.vector, habits.vector, games, self._seed()
        )
        metadata = ResponseMetadata(habits.metadata.lessons, safe.version)
        rehearsed = appeal._replace(vector=vector, metadata=metadata)
        async with saving_weights(self._database, rehearsed):
            pass


async def roll_back(database: Writer, rules: Rules, version: int | None) -> int:
    """Puts an earlier version back in play, and returns its number. Self-play goes on from it."""
    versions = await load_versions(database, rules, Kind.SAFE)
    newest = max(versions, default=0)
    earlier = {n: stored for n, stored in versions.items() if stored and n < newest}
    if not earlier:
        raise UsageError(f"{rules.name} has no earlier weights to go back to")
    if (version := version or max(earlier)) not in earlier:
        kept = ", ".join(map(str, sorted(earlier)))
        raise UsageError(f"{rules.name} has no earlier version {version}; it has {kept}")
    chosen, draft = earlier[version], await load_weights(database, rules, Kind.DRAFT)
    # After a reset, the draft has had fewer games than the weights that come back.
    metadata = replace(draft.metadata, trained=max(draft.metadata.trained, chosen.metadata.trained))
    draft = draft._replace(vector=chosen.vector, metadata=metadata)
    async with saving_weights(database, chosen._replace(version=newest), draft):
        return version


async def reset_board(database: Writer, rules: Rules) -> None:
    """Games, ratings and the record against people stay, and old games are not learned again."""
    versions = await newest_versions(database)
    kinds = (Kind.DRAFT, Kind.SAFE, Kind.APPEAL) if variant_of(rules) else ()
    blanks = [blank(rules, kind, versions.get((rules.name, kind), 0)) for kind in kinds]
    async with saving_weights(database, *blanks) as transaction:
        # Every game changes these two, so they are read only now that nobody else can write.
        classic = await load_weights(transaction, rules, Kind.CLASSIC)
        lessons = classic.metadata.lessons
        metadata = ClassicMetadata(
            lessons=lessons, lessons_checked=lessons, lessons_at_reset=lessons
        )
        await save_weights(
            transaction, blank(rules, Kind.CLASSIC, classic.version)._replace(metadata=metadata)
        )
        if variant_of(rules):
            habits = await load_weights(transaction, rules, Kind.HABITS)
            await save_weights(transaction, blank(rules, Kind.HABITS, habits.version))
        await clear_drills_and_effects(transaction, rules)
