"""When a pupil learns: its games wait in the learning queue, and a worker takes them.

Whoever saves a pupil holds it, and checks that it is still the one that they loaded.
"""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from numpy.random import Generator

from bot.db.database import Database, Reader, Transaction
from bot.games.game import Game
from bot.games.service import Reply
from bot.games.store import load_games
from bot.pupil import store
from bot.pupil.rules import MILESTONES, Notes, PupilRecord, curve_point, examine, teach
from bot.pupil.store import PupilKey, pupil_of
from bot.ratings.glicko import Rating
from bot.ratings.standings import Ladder
from bot.ratings.store import load_standings
from bot.runtime.clock import SECOND
from bot.runtime.workers import Runner, SharedRunner
from bot.training.in_play import WeightsInPlay
from bot.training.queue import Learner, dequeue
from bot.training.store import OvertakenError
from learner.agents.agent import Agent
from learner.agents.levels import Level
from learner.game.rules import BOARDS, Rules

# The bot is busy once so many games have ended in so long.
BUSY_GAMES, BUSY_SPAN = 60, 5 * SECOND
# The most games in one job for the worker, which reviews are waiting for too.
BATCH = 40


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


class PupilPlayer(NamedTuple):
    reader: Reader
    rng: Generator

    async def sit_down(self, game: Game) -> Game:
        return game

    async def reply(self, game: Game) -> Reply:
        pupil, _ = await store.load_schooling(self.reader, pupil_of(game))
        return Reply(pupil(game.position, self.rng))


async def is_busy(reader: Reader, now: int) -> bool:
    recent = f"SELECT 1 FROM games WHERE finished_at > $1 AND finished_at <= $2 LIMIT {BUSY_GAMES}"
    return len(await reader.fetch(recent, now - BUSY_SPAN, now)) == BUSY_GAMES


async def credit_teachers(transaction: Transaction, games: list[Game], now: int) -> list[Game]:
    await store.credit_teachers(transaction, [g for g in games if g.rules.name in BOARDS], now)
    return games


class Pupils:
    def __init__(
        self, database: Database, in_play: WeightsInPlay, learner: Runner, painter: SharedRunner
    ) -> None:
        self._database = database
        self._in_play = in_play
        self._learner = learner
        self._painter = painter
        self._one_at_a_time = asyncio.Lock()

    async def work_on(self, key: PupilKey) -> list[Game]:
        """Learns some games that wait, or takes a test that is due. Returns the games with news."""
        async with self._one_at_a_time:
            with suppress(OvertakenError):
                return await self._work_on(key)
        return []

    async def _work_on(self, key: PupilKey) -> list[Game]:
        database, games = self._database, []
        loaded = await store.load_schooling(database, key)
        if (count := loaded.record.games_to_test()) > 0:
            games = await store.next_games(database, key, min(count, BATCH))
            ratings = await _ratings(database, key, games)
            schooling, notes = await self._learner(teach, loaded, games, ratings)
        else:
            rivals = _rivals(self._in_play, key.rules, loaded.record)
            schooling, notes = await self._learner(examine, loaded, rivals)
        async with database.transaction() as transaction:
            # Games are always locked before pupils.
            locking = "SELECT 1 FROM games WHERE id = ANY($1) ORDER BY id FOR UPDATE"
            await transaction.execute(locking, list(notes))
            await store.hold(transaction, key)
            _, stored = await store.load_schooling(transaction, key)
            if stored != loaded.record or not await dequeue(transaction, Learner.PUPIL, games):
                raise OvertakenError
            await store.save_schooling(transaction, key, schooling)
            await store.trim_teachers(transaction, key)
            return await _annotate_late(transaction, notes)

    async def catch_up(self, server: int) -> None:
        keys = {PupilKey(server, rules.name) for rules in self._in_play.boards}
        while due := keys.intersection(await store.pupils_with_work(self._database)):
            await self._in_play.refresh(self._database)
            await self.work_on(min(due))

    async def progress(self, server: int, rules: Rules) -> PupilProgress:
        """Games since its last test call for another, so the curve ends with it as it plays."""
        key, run = PupilKey(server, rules.name), self._painter.on_behalf_of(f"pupil/{server}")
        pupil, record = await store.load_schooling(self._database, key)
        curve = [(games, won, drawn, lost) for games, won, drawn, lost in record.curve]
        if not curve and pupil.games:
            curve.append(await run(curve_point, pupil.blank(rules)))
        if not curve or curve[-1][0] < pupil.games:
            curve.append(await run(curve_point, pupil))
        milestones = {name: games for name, (games, _) in record.milestones.items()}
        waiting = await store.count_waiting(self._database, key)
        return PupilProgress(pupil.games, waiting, curve, milestones, await run(pupil.skills))


def _rivals(in_play: WeightsInPlay, rules: Rules, record: PupilRecord) -> dict[str, Agent]:
    """Beating a level that has not finished its own training would prove nothing."""
    return {
        level: in_play.player(rules, level)
        for level in (Level.EASY, Level.MEDIUM, Level.HARD)
        if level not in record.milestones and not in_play.still_learning(rules, level)
    }


async def _annotate_late(transaction: Transaction, notes: Notes) -> list[Game]:
    """A card that now has more to say gets a new revision, which is then owed to its message."""
    games, news = [], []
    for game in await load_games(transaction, list(notes)):
        if game and game.revision:
            if MILESTONES in notes[game.id] or game.level is Level.PUPIL:
                game = game._replace(revision=game.revision + 1)
                news.append(_annotated(game, notes))
            games.append(_annotated(game, notes))
    await transaction.execute_many(
        "UPDATE games SET annotations = $2, revision = $3 WHERE id = $1",
        ((game.id, game.annotations, game.revision) for game in games),
    )
    return news


def _annotated(game: Game, notes: Notes) -> Game:
    for name, value in notes.get(game.id, {}).items():
        game = game.annotated(name, [*(game.annotation(name) or ()), *value])
    return game


async def _ratings(reader: Reader, key: PupilKey, games: Sequence[Game]) -> dict[str, Rating]:
    people = {p.id for game in games if game.level is Level.PUPIL for _, p in game.people()}
    standings = await load_standings(reader, people, [Ladder(key.server)]) if people else {}
    return {player: standing.rating for (player, _), standing in standings.items()}


async def guests(reader: Reader, server: int, rules: Rules | None) -> list[Guest]:
    """Of all boards, the pupil that has played most stands for the rest."""
    found = [
        Guest(Level.PUPIL, board, Rating(*record.rating), *record.results)
        for board, record in (await store.load_records(reader, server)).items()
        if rules in (None, board) and any(record.results)
    ]
    return sorted(found, key=lambda guest: guest.won + guest.drawn + guest.lost)[-1:]
