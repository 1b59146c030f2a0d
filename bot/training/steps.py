"""One step of training: load the weights, work on them, and store them. Also rollback and reset."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

from numpy.random import Generator

from bot.db.database import Writer
from bot.errors import UsageError
from bot.runtime.workers import Runner
from bot.training import rounds
from bot.training.checkpoints import (
    ChampionMetadata,
    ClassicMetadata,
    ResponseMetadata,
    TrainedMetadata,
)
from bot.training.peoples_games import beat_master, dequeue_board, dequeue_games, load_next_games
from bot.training.store import (
    Kind,
    OvertakenError,
    Stored,
    blank,
    kinds_of,
    load_versions,
    load_weights,
    newest_versions,
    peek_metadata,
    save_weights,
)
from learner.agents.levels import Level
from learner.game.rules import Rules
from learner.textbook.opponents import OPPONENTS, teacher_for
from learner.training.rounds import Progress, ignore_progress, round_sizes
from learner.variants import variant_of
from learner.variants.square import SquareVariant

# More games than these make `classic` no better.
CLASSIC_ENOUGH = 2000
# Games against the opponent model: for each game with a person; at first, since a half-trained
# response is worse than none; and at most at once.
RESPONSE_GAMES, FIRST_RESPONSE_GAMES, MOST_RESPONSE_GAMES = 50, 5000, 100_000

Result = TypeVar("Result")


def classic_rounds(trained: int, games: int) -> Iterator[int]:
    return round_sizes(trained, games, first=20, full=5000)


async def until_stored(step: Callable[[], Awaitable[Result]]) -> Result:
    """Takes a step, and takes it again if a running bot has stored work of its own first."""
    while True:
        with suppress(OvertakenError):
            return await step()


class TrainingSteps:
    """The steps. Each raises `OvertakenError`, and stores nothing, if another process was first.

    `against` is `self`, or one of the exercise's opponents.
    """

    def __init__(self, database: Writer, run: Runner, rng: Generator) -> None:
        self._database = database
        self._run = run
        self._rng = rng

    def _seed(self) -> int:
        return int(self._rng.integers(2**63))

    async def games_trained(self, rules: Rules, kind: Kind) -> int:
        return (await peek_metadata(self._database, rules, kind, TrainedMetadata)).trained

    async def train_classic(
        self, rules: Rules, games: int, against: str | None = None, mend: bool = False
    ) -> None:
        opponent = OPPONENTS.get(against) if against else teacher_for(rules)
        before = await load_weights(self._database, rules, Kind.CLASSIC)
        job = rounds.mend_classic if mend else rounds.train_classic
        after = await self._run(job, before, rounds.Assignment(games, opponent, self._seed()))
        async with self._database.transaction() as transaction:
            await transaction.wait_for_turn("weights")
            now = await load_weights(transaction, rules, Kind.CLASSIC)
            if replace(now.metadata, people_games=before.metadata.people_games) != before.metadata:
                raise OvertakenError
            # Only people's games were learned meanwhile, if anything. The change is added to those.
            metadata = replace(
                after.metadata,
                people_games=now.metadata.people_games,
                people_games_checked=before.metadata.people_games,
            )
            vector = now.vector + (after.vector - before.vector)
            await save_weights(transaction, now._replace(vector=vector, metadata=metadata))

    async def train_network(
        self, rules: Rules, games: int, against: str = "self", progress: Progress = ignore_progress
    ) -> Stored[ChampionMetadata]:
        """Plays one round, which learns from the games that wait. Returns the weights in play.

        The games leave the queue as the candidate is stored, whether or not it passed the gate.
        They are loaded after it, so a round that took them first has also overtaken this one.
        """
        candidate = await load_weights(self._database, rules, Kind.CANDIDATE)
        champion = await load_weights(self._database, rules, Kind.CHAMPION)
        ids, finished = await load_next_games(self._database, rules)
        work = rounds.Assignment(
            games,
            OPPONENTS.get(against),
            self._seed(),
            people_games=[game.moves for game in finished],
            lost_games=[game.moves for game in finished if beat_master(game)],
        )
        candidate, promoted = await self._run(
            rounds.train_network, candidate, champion, work, progress
        )
        async with self._database.transaction() as transaction:
            await save_weights(transaction, candidate)
            await dequeue_games(transaction, ids)
            if promoted:
                await save_weights(transaction, promoted)
        return promoted._replace(version=promoted.version + 1) if promoted else champion

    async def complete_curve(self, rules: Rules) -> None:
        """Adds the losses to a curve from format 3, which recorded only wins."""
        curve = (await peek_metadata(self._database, rules, Kind.CANDIDATE, TrainedMetadata)).curve
        if curve and not curve[0].lost:
            candidate = await load_weights(self._database, rules, Kind.CANDIDATE)
            champion = await load_weights(self._database, rules, Kind.CHAMPION)
            curve = await self._run(rounds.measure_ends, candidate.metadata.curve, champion)
            metadata = replace(candidate.metadata, curves={Level.MASTER: curve})
            await _save(self._database, candidate._replace(metadata=metadata))

    async def train_response(self, rules: Rules) -> None:
        """Plays what is owed: for people's new games, or for all if the champion is new."""
        variant, database = variant_of(rules), self._database
        version = (await newest_versions(database)).get((rules.name, Kind.CHAMPION))
        if not (version and isinstance(variant, SquareVariant)):
            return
        response = await load_weights(database, rules, Kind.RESPONSE)
        people = await load_weights(database, rules, Kind.OPPONENT_MODEL)
        is_current = response.metadata.champion_version == version
        done = response.metadata.people_games if is_current else 0
        if done >= people.metadata.people_games:
            return
        champion = await load_weights(database, rules, Kind.CHAMPION)
        if not champion.metadata.trained:
            return
        due = max(RESPONSE_GAMES * people.metadata.people_games, FIRST_RESPONSE_GAMES)
        owed = due - RESPONSE_GAMES * done
        vector = await self._run(
            rounds.train_response,
            variant.network(response.vector),
            variant.network(champion.vector),
            variant.opponent_model(people.vector),
            min(owed, MOST_RESPONSE_GAMES),
            self._seed(),
        )
        metadata = ResponseMetadata(champion.version, people_games=people.metadata.people_games)
        await _save(database, response._replace(vector=vector, metadata=metadata))


async def _save(database: Writer, *changed: Stored[Any]) -> None:
    async with database.transaction() as transaction:
        await save_weights(transaction, *changed)


async def roll_back(database: Writer, rules: Rules, version: int | None) -> int:
    """Puts an earlier version back in play, and returns its number. Self-play goes on from it."""
    versions = await load_versions(database, rules, Kind.CHAMPION)
    newest = max(versions, default=0)
    earlier = {n: stored for n, stored in versions.items() if stored and n < newest}
    if not earlier:
        raise UsageError(f"{rules.name} has no earlier weights to go back to")
    version = version or max(earlier)
    if version not in earlier:
        kept = ", ".join(map(str, sorted(earlier)))
        raise UsageError(f"{rules.name} has no earlier version {version}; it has {kept}")
    chosen, candidate = earlier[version], await load_weights(database, rules, Kind.CANDIDATE)
    metadata = replace(
        candidate.metadata,
        # After a reset, the candidate has had fewer games than the weights that come back.
        trained=max(candidate.metadata.trained, chosen.metadata.trained),
        people_games=chosen.metadata.people_games,
    )
    candidate = candidate._replace(vector=chosen.vector, metadata=metadata)
    await _save(database, chosen._replace(version=newest), candidate)
    return version


async def reset_board(database: Writer, rules: Rules) -> None:
    """Blanks a board's weights. Games and ratings stay, but old games are not learned again."""
    async with database.transaction() as transaction:
        await transaction.wait_for_turn("weights")
        versions = await newest_versions(transaction)
        count = (await load_weights(transaction, rules, Kind.CLASSIC)).metadata.people_games
        counts = ClassicMetadata(
            people_games=count, people_games_checked=count, people_games_at_reset=count
        )
        for kind in kinds_of(rules):
            fresh = blank(rules, kind, versions.get((rules.name, kind), 0))
            if kind is Kind.CLASSIC:
                fresh = fresh._replace(metadata=counts)
            await save_weights(transaction, fresh)
        await dequeue_board(transaction, rules)
