"""Each server's pupils, the games that wait for them, and who has taught them."""

import json
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from bot.db.database import Reader, Transaction, Writer
from bot.games.game import Game
from bot.players.person import Person
from bot.pupil.rules import PupilRecord, Schooling
from bot.runtime.clock import DAY
from bot.training import queue
from bot.training.queue import Learner
from learner.game.rules import BOARDS, Rules
from learner.pupil.features import SCHEME
from learner.pupil.learning import Pupil

MOST_TEACHERS = 150
ITS = "server = $1 AND board = $2"
WEIGHT, BETWEEN_GAMES = np.dtype("<f4"), b"\xff"


class PupilKey(NamedTuple):
    server: int
    board: str

    @property
    def rules(self) -> Rules:
        return BOARDS[self.board]


def pupil_of(game: Game) -> PupilKey:
    return PupilKey(game.place.server, game.rules.name)


async def hold(transaction: Transaction, *keys: PupilKey) -> None:
    await transaction.wait_for_turn(*(f"pupil/{server}/{board}" for server, board in keys))


async def load_schooling(reader: Reader, key: PupilKey) -> Schooling:
    """Weights that were stored for other features mean nothing, so it then starts afresh."""
    blank = Pupil.blank(key.rules)
    query = f"SELECT record, weights, replay FROM pupils WHERE {ITS} AND scheme = $3"
    for text, data, replay in await reader.fetch(query, *key, SCHEME):
        if len(data) == 2 * blank.weights.nbytes:
            record, (weights, latest) = _record(text), np.frombuffer(data, WEIGHT).reshape(2, -1)
            games = tuple(replay.split(BETWEEN_GAMES))
            return Schooling(Pupil(key.rules, weights, latest, record.games, games), record)
    return Schooling(blank)


async def save_schooling(transaction: Transaction, key: PupilKey, schooling: Schooling) -> None:
    pupil, record = schooling
    if not pupil.games:
        await transaction.execute(f"DELETE FROM pupils WHERE {ITS}", *key)
        return
    await transaction.execute(
        "INSERT INTO pupils VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (server, board) "
        "DO UPDATE SET test_due = $3, scheme = $4, record = $5, weights = $6, replay = $7",
        *key,
        int(record.games_to_test() <= 0),
        SCHEME,
        json.dumps(record._asdict(), separators=(",", ":")),
        np.array([pupil.weights, pupil.latest], WEIGHT).tobytes(),
        BETWEEN_GAMES.join(pupil.replay),
    )


async def load_records(reader: Reader, server: int) -> dict[Rules, PupilRecord]:
    query = "SELECT board, record FROM pupils WHERE server = $1 AND board = ANY($2) ORDER BY board"
    rows = await reader.fetch(query, server, list(BOARDS))
    return {BOARDS[board]: _record(text) for board, text in rows}


def _record(text: str) -> PupilRecord:
    return PupilRecord(**json.loads(text))


async def forget(database: Writer, key: PupilKey) -> None:
    async with database.transaction() as transaction:
        await hold(transaction, key)
        for table in "pupils", "pupil_teachers":
            await transaction.execute(f"DELETE FROM {table} WHERE {ITS}", *key)
        waiting = f"DELETE FROM learning_queue WHERE learner = 'pupil' AND {ITS}"
        await transaction.execute(waiting, *key)


async def count_waiting(reader: Reader, key: PupilKey) -> int:
    return await queue.count_waiting(reader, Learner.PUPIL, key.board, key.server)


async def next_games(reader: Reader, key: PupilKey, count: int) -> list[Game]:
    waiting = await queue.load_queue(reader, Learner.PUPIL, count, key.board, key.server)
    return [queued.game for queued in waiting]


async def pupils_with_work(reader: Reader) -> list[PupilKey]:
    rows = await reader.fetch(
        "SELECT server, board FROM learning_queue WHERE learner = 'pupil' "
        "UNION SELECT server, board FROM pupils WHERE test_due = 1"
    )
    return [PupilKey(*row) for row in rows if row[1] in BOARDS]


async def count_games(reader: Reader, key: PupilKey, since: int, until: int) -> int:
    ((count,),) = await reader.fetch(
        f"SELECT COUNT(*) FROM games WHERE {ITS} AND status = 'finished' "
        "AND finished_at >= $3 AND finished_at < $4",
        *key, since, until,
    )  # fmt: skip
    return int(count)


async def credit_teachers(transaction: Transaction, games: Iterable[Game], now: int) -> None:
    await transaction.execute_many(
        "INSERT INTO pupil_teachers VALUES ($1, $2, $3, 1, $4) ON CONFLICT (player, server, board) "
        "DO UPDATE SET games = pupil_teachers.games + 1, taught_at = $4",
        sorted((person.id, *pupil_of(game), now) for game in games for _, person in game.people()),
    )


async def trim_teachers(transaction: Transaction, key: PupilKey) -> None:
    """Those who played least and longest ago go first: a game is worth a week."""
    await transaction.execute(
        f"DELETE FROM pupil_teachers WHERE {ITS} AND player NOT IN ("
        f"SELECT player FROM pupil_teachers WHERE {ITS} "
        f"ORDER BY games + taught_at / {7 * DAY} DESC, taught_at DESC LIMIT {MOST_TEACHERS})",
        *key,
    )


async def load_teachers(reader: Reader, key: PupilKey) -> dict[Person, int]:
    """Their games, the most first. Someone whom the server's managers removed has no name."""
    rows = await reader.fetch(
        "SELECT player, CASE WHEN listed = 1 OR t.server = 0 THEN name ELSE '' END, account, games "
        "FROM pupil_teachers t JOIN players p ON p.id = t.player AND p.server = t.server "
        "WHERE t.server = $1 AND board = $2 ORDER BY games DESC, taught_at, player",
        *key,
    )
    return {Person(*person): games for *person, games in rows}
