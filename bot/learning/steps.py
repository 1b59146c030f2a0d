"""One step of training: load the weights, have a job work on them, and store the result."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

from numpy.random import Generator

from bot.errors import UsageError
from bot.learning import rounds
from bot.runtime.workers import Runner
from bot.storage import weights
from bot.storage.database import Writer
from bot.storage.weights import Kind, OvertakenError, Stored, load_weights, save_weights
from learner.board import Rules
from learner.schedule import MOST_REHEARSALS, REHEARSALS_PER_GAME


async def until_stored(step: Callable[[], Awaitable[object]]) -> None:
    """A running bot may store work of its own first; then the step is taken again."""
    while True:
        with suppress(OvertakenError):
            await step()
            return


class TrainingSteps:
    """A step raises `OvertakenError`, and stores nothing, if another process trained meanwhile."""

    def __init__(self, database: Writer, run: Runner, rng: Generator) -> None:
        self._database = database
        self._run = run
        self._rng = rng

    def _seed(self) -> int:
        return int(self._rng.integers(2**63))

    async def _load(self, rules: Rules, *kinds: Kind) -> list[Stored]:
        return [await load_weights(self._database, rules, kind) for kind in kinds]

    async def games_trained(self, rules: Rules, kind: Kind) -> int:
        return int((await load_weights(self._database, rules, kind)).notes.get("trained", 0))

    async def train_classic(self, rules: Rules, games: int, against: str) -> None:
        (before,) = await self._load(rules, Kind.CLASSIC)
        copy = before._replace(vector=before.vector.copy())
        after = await self._run(rounds.train_classic, copy, games, against, self._seed())
        async with self._database.transaction() as transaction:
            # People's games may have been learned meanwhile, so the change is added to those.
            await transaction.wait_for_turn("weights")
            now = await load_weights(transaction, rules, Kind.CLASSIC)
            change = after.vector - before.vector
            now.notes.update(trained=after.notes["trained"], curves=after.notes["curves"])
            if "before" in now.notes:
                now.notes["before"] = (now.notes["before"] + change).tolist()
            await save_weights(transaction, now._replace(vector=now.vector + change))

    async def train_patterns(
        self, rules: Rules, games: int, against: str = "self", progress: rounds.Progress = int
    ) -> Stored:
        """Returns the weights in play afterwards."""
        draft, safe, appeal = await self._load(rules, Kind.DRAFT, Kind.SAFE, Kind.APPEAL)
        drills = await weights.load_drills(self._database, rules)
        draft, promoted = await self._run(
            rounds.train_patterns,
            draft,
            safe,
            appeal.vector,
            drills,
            games,
            against,
            self._seed(),
            progress,
        )
        async with self._database.transaction() as transaction:
            await save_weights(transaction, draft, *filter(None, [promoted]))
            if promoted:
                await weights.remove_drills(transaction, rules, drills)
        return promoted or safe

    async def rehearse(self, rules: Rules) -> None:
        """Plays the rehearsals that are owed: for new games, or for all if safety has changed."""
        safe, appeal, habits = await self._load(rules, Kind.SAFE, Kind.APPEAL, Kind.HABITS)
        lessons = habits.notes.get("lessons", 0)
        done = appeal.notes.get("lessons", 0) if appeal.notes.get("safe") == safe.version else 0
        games = min(REHEARSALS_PER_GAME * (lessons - done), MOST_REHEARSALS)
        if games <= 0 or not safe.version:
            return
        vector = await self._run(
            rounds.rehearse, rules, safe.vector, appeal.vector, habits.vector, games, self._seed()
        )
        notes = {"lessons": lessons, "safe": safe.version}
        async with self._database.transaction() as transaction:
            await save_weights(transaction, appeal._replace(vector=vector, notes=notes))


async def roll_back(database: Writer, rules: Rules, version: int | None) -> int:
    """Puts an earlier version back in play, as a new version. Self-play goes on from it."""
    async with database.transaction() as transaction:
        await transaction.wait_for_turn("weights")
        versions = await weights.load_versions(transaction, rules, Kind.SAFE)
        newest = max(versions, default=0)
        earlier = {n: stored for n, stored in versions.items() if stored and n < newest}
        if not earlier:
            raise UsageError(f"{rules.name} has no earlier weights to go back to")
        if (version := version or max(earlier)) not in earlier:
            kept = ", ".join(map(str, sorted(earlier)))
            raise UsageError(f"{rules.name} has no earlier version {version}; it has {kept}")
        draft = await load_weights(transaction, rules, Kind.DRAFT)
        chosen = earlier[version]
        await save_weights(
            transaction, chosen._replace(version=newest), draft._replace(vector=chosen.vector)
        )
    return version
