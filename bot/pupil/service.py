"""Teaching and testing the pupils: load one, let a worker change it, and store it.

A change is stored only if the pupil is still the one that was loaded, and its games are still in
the queue. So any process can do this work, and be killed at it, and each game is learned once.
"""

from collections.abc import Sequence

from bot.db.database import Database
from bot.pupil import jobs, store
from bot.pupil.news import MilestonesTold, News, annotate
from bot.pupil.notes import LESSON, Notes
from bot.pupil.record import BEGINNER, RIVALS, PupilRecord
from bot.pupil.store import PackedPupil, PupilKey
from bot.ratings.glicko import Rating
from bot.ratings.standings import Ladder
from bot.ratings.store import load_standings
from bot.runtime.workers import Runner, SharedRunner
from bot.training.in_play import WeightsInPlay
from bot.training.network_runner import NetworkRunner
from bot.training.queue import Learner, QueuedGame, dequeue, load_queue
from bot.training.store import OvertakenError
from learner.agents.levels import Level
from learner.game.rules import Rules

# The most games in one job. A game that has just ended may have to wait for that long.
BATCH = 20


class Pupils:
    def __init__(
        self, database: Database, in_play: WeightsInPlay, learner: Runner, painter: SharedRunner
    ) -> None:
        self._database = database
        self._in_play = in_play
        self._learner = learner
        self._painter = painter

    async def learn_live(self, key: PupilKey, game_ids: list[str]) -> list[News]:
        """Learns games that have just ended, ahead of any others that wait."""
        loaded = await store.load_pupil(self._database, key)
        games = await store.load_live_games(self._database, game_ids[:BATCH])
        return await self._learn(key, loaded, games)

    async def work_on(self, key: PupilKey) -> list[News]:
        """Does one job: a test if one is due, or else the games that have waited longest."""
        loaded = await store.load_pupil(self._database, key)
        games = await load_queue(self._database, Learner.PUPIL, BATCH, key.board, key.server)
        due = self._rivals_due(loaded, in_backlog=bool(games))
        if due:
            return await self._save(key, loaded, *await self._test(loaded, due[0]))
        if games:
            return await self._learn(key, loaded, games)
        # It was marked for a test, against a rival that is not ready.
        return await self._save(key, loaded, loaded, {})

    async def catch_up(self, server: int) -> None:
        """Returns once this server's pupils have learned all that waits, and taken their tests."""
        await self._in_play.refresh(self._database)
        for rules in self._in_play.boards:
            key = PupilKey(server, rules.name)
            while await store.has_work(self._database, key):
                await self.work_on(key)

    async def warm_up(self) -> None:
        """Keeps the worker ready while people play a pupil, since it is slow to start."""
        for rules in await store.boards_in_play(self._database):
            await self._learner(jobs.warm_up, rules)

    async def record(self, key: PupilKey) -> PupilRecord:
        """With its skills, even if it has yet to learn or be tested."""
        record = await store.load_record(self._database, key)
        if record.skills:
            return record
        run = self._painter.on_behalf_of(f"pupil/{key.server}")
        return await run(jobs.assess, await store.load_pupil(self._database, key))

    async def tested_now(self, key: PupilKey) -> PupilRecord:
        """Its record, with matches that are played on the spot where its last are out of date."""
        packed = await store.load_pupil(self._database, key)
        for rival in self._rivals(key.rules):
            matches = packed.record.matches.get(rival)
            if not matches or matches[-1].games < packed.record.games:
                packed, _ = await self._test(packed, rival)
        return packed.record if packed.record.skills else await self.record(key)

    def _rivals(self, rules: Rules) -> list[str]:
        """To catch up with a level that has not finished its own training would prove nothing."""
        return [
            rival
            for rival in RIVALS
            if rival == BEGINNER or not self._in_play.still_learning(rules, Level(rival))
        ]

    def _rivals_due(self, packed: PackedPupil, in_backlog: bool = False) -> list[str]:
        if packed.record.games and not packed.record.skills:  # as an earlier release stored it
            return [BEGINNER]
        rivals = self._rivals(packed.rules)
        return [rival for rival in rivals if packed.record.is_match_due(rival, in_backlog)]

    async def _test(self, packed: PackedPupil, rival: str) -> tuple[PackedPupil, Notes]:
        if rival == BEGINNER:
            return await self._learner(jobs.take_test, packed, rival)
        with_network = NetworkRunner(self._learner, self._in_play)
        return await with_network(packed.rules, jobs.take_test, packed, rival)

    async def _learn(
        self, key: PupilKey, loaded: PackedPupil, games: list[QueuedGame]
    ) -> list[News]:
        ratings = await self._opponents_ratings(key, games)
        changed, notes = await self._learner(jobs.learn, loaded, games, ratings)
        return await self._save(key, loaded, changed, notes, games)

    async def _opponents_ratings(self, key: PupilKey, games: list[QueuedGame]) -> dict[str, Rating]:
        its_own = [queued.game for queued in games if queued.game.level is Level.PUPIL]
        people = {person.id for game in its_own for _, person in game.people()}
        if not people:
            return {}
        standings = await load_standings(self._database, people, [Ladder(key.server)])
        return {player: standing.rating for (player, _), standing in standings.items()}

    async def _save(
        self,
        key: PupilKey,
        loaded: PackedPupil,
        changed: PackedPupil,
        notes: Notes,
        learned: Sequence[QueuedGame] = (),
    ) -> list[News]:
        """If another process came first, nothing is stored, and what is left waits its turn."""
        games = [queued.game for queued in learned]
        # Nobody is looking at a game that was imported, or that waited for an upgrade.
        unseen = {queued.game.id for queued in learned if not queued.live}
        seen = {game_id: note for game_id, note in notes.items() if game_id not in unseen}
        told = MilestonesTold(self._database.ledger, key, changed.record.first_at)
        # A set position may be won already, and can be played again and again.
        lessons = [game for game in games if LESSON in notes.get(game.id, {}) and not game.set_up]
        try:
            async with self._database.transaction() as transaction:
                # This comes first, since everyone locks games before pupils.
                news = await annotate(transaction, told.left_out_of(seen))
                await store.lock(transaction, key)
                if await store.load_record(transaction, key) != loaded.record:
                    raise OvertakenError
                test_due = bool(self._rivals_due(changed))
                if not games:
                    await store.save_record(transaction, key, changed.record, test_due)
                elif await dequeue(transaction, Learner.PUPIL, games):
                    await store.save_pupil(transaction, key, changed, test_due)
                    await store.credit_lessons(transaction, lessons)
                    await store.trim_teachers(transaction, key)
                else:
                    raise OvertakenError
        except OvertakenError:
            return []
        told.add(news)
        return news
