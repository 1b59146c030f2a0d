"""When a pupil learns. A game is learned as it ends, so that its card can tell what it taught.

A history, an import, and the games of a busy spell wait in a queue instead, for a worker. So do
the tests. Whoever saves a pupil holds it, and checks that it is still the one that they loaded.
"""

import asyncio
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from numpy.random import Generator

from bot.context import Context, Guest, PupilProgress
from bot.db.database import Reader, Transaction
from bot.features.pupil import store
from bot.features.pupil.rules import MILESTONES, Notes, PupilRecord, curve_point, examine, teach
from bot.features.pupil.store import PupilKey, pupil_of
from bot.games.game import Game
from bot.games.service import Reply
from bot.games.store import load_games
from bot.ratings.glicko import Rating
from bot.ratings.standings import Ladder
from bot.ratings.store import load_standings
from bot.runtime.clock import SECOND
from bot.training.in_play import WeightsInPlay
from learner.agents.agent import Agent
from learner.agents.levels import Level
from learner.game.rules import BOARDS, Rules

# The bot is busy once so many games have ended in so long.
BUSY_GAMES, BUSY_SPAN = 60, 5 * SECOND
# The most games in one job for the worker, which reviews are waiting for too.
BATCH = 40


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


async def learn_or_queue(transaction: Transaction, games: list[Game], now: int) -> list[Game]:
    due, notes = [game for game in games if game.rules.name in BOARDS], Notes()
    if (live := [game for game in due if game.revision]) and not await is_busy(transaction, now):
        await store.hold(transaction, *map(pupil_of, live))
        for game in live:
            notes |= await _learn_now(transaction, game)
    await store.enqueue(transaction, (game for game in due if game.id not in notes))
    await store.credit_teachers(transaction, due, now)
    return [_annotated(game, notes) for game in games]


async def _learn_now(transaction: Transaction, game: Game) -> Notes:
    """Not ahead of games that wait, nor so far ahead of its tests that the curve has a gap."""
    if await store.count_waiting(transaction, key := pupil_of(game), most=1):
        return {}
    schooling = await store.load_schooling(transaction, key)
    if schooling.record.games_to_test(tests_ahead=3) <= 0:
        return {}
    schooling, notes = teach(schooling, [game], await _ratings(transaction, key, [game]))
    await store.save_schooling(transaction, key, schooling)
    return notes


async def work_on(context: Context, key: PupilKey) -> list[Game]:
    """Learns some games that wait, or takes a test that is due. Returns the games with news."""
    async with _one_at_a_time(context):
        return await _work_on(context, key)


@cache
def _one_at_a_time(context: Context) -> asyncio.Lock:
    return asyncio.Lock()


async def _work_on(context: Context, key: PupilKey) -> list[Game]:
    database, games = context.database, []
    loaded = await store.load_schooling(database, key)
    if (count := loaded.record.games_to_test()) > 0:
        games = await store.next_games(database, key, min(count, BATCH))
        ratings = await _ratings(database, key, games)
        schooling, notes = await context.measurer(teach, loaded, games, ratings)
    else:
        rivals = _rivals(context.in_play, key.rules, loaded.record)
        schooling, notes = await context.measurer(examine, loaded, rivals)
    async with database.brief.transaction() as transaction:
        # Games are always locked before pupils.
        locking = "SELECT 1 FROM games WHERE id = ANY($1) ORDER BY id FOR UPDATE"
        await transaction.execute(locking, list(notes))
        await store.hold(transaction, key)
        _, stored = await store.load_schooling(transaction, key)
        if stored != loaded.record or not await store.dequeue(transaction, key, games):
            return []
        await store.save_schooling(transaction, key, schooling)
        await store.trim_teachers(transaction, key)
        return await _annotate_late(transaction, notes)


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


async def catch_up(context: Context, server: int) -> None:
    keys = {PupilKey(server, rules.name) for rules in context.in_play.boards}
    while due := keys.intersection(await store.pupils_with_work(context.database)):
        await context.in_play.refresh(context.database)
        await work_on(context, min(due))


async def progress(context: Context, server: int, rules: Rules) -> PupilProgress:
    """Games since its last test call for another, so that the curve ends with it as it plays."""
    key, run = PupilKey(server, rules.name), context.painter.on_behalf_of(f"pupil/{server}")
    pupil, record = await store.load_schooling(context.database, key)
    curve = [(games, won, drawn, lost) for games, won, drawn, lost in record.curve]
    if not curve and pupil.games:
        curve.append(await run(curve_point, pupil.blank(rules)))
    if not curve or curve[-1][0] < pupil.games:
        curve.append(await run(curve_point, pupil))
    milestones = {name: games for name, (games, _) in record.milestones.items()}
    waiting = await store.count_waiting(context.database, key)
    return PupilProgress(pupil.games, waiting, curve, milestones, await run(pupil.skills))


async def guests(reader: Reader, server: int, rules: Rules | None) -> list[Guest]:
    """Of all boards, the pupil that has played most stands for the rest."""
    found = [
        Guest(Level.PUPIL, board, Rating(*record.rating), *record.results)
        for board, record in (await store.load_records(reader, server)).items()
        if rules in (None, board) and any(record.results)
    ]
    return sorted(found, key=lambda guest: guest.won + guest.drawn + guest.lost)[-1:]
