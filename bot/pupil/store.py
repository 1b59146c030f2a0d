"""Each server's pupils, the games that wait for them, and who has taught them."""

from collections.abc import Iterable
from typing import NamedTuple

from bot.db.database import Reader, Transaction, Writer
from bot.games.game import Game
from bot.games.store import load_games
from bot.players.person import Person
from bot.pupil.record import PupilRecord, record_from_json
from bot.runtime.clock import DAY
from bot.training.queue import QueuedGame
from learner.game.rules import BOARDS, Position, Rules
from learner.pupil.encoding import OLD_SCHEME, SCHEME, decode, decode_old
from learner.pupil.learning import Pupil

MOST_TEACHERS = 150


class PupilKey(NamedTuple):
    server: int
    board: str

    @property
    def rules(self) -> Rules:
        return BOARDS[self.board]


def pupil_of(game: Game) -> PupilKey:
    return PupilKey(game.place.server, game.rules.name)


class PackedPupil(NamedTuple):
    """A pupil with its weights as they are stored, which is cheap to pass to a worker."""

    rules: Rules
    record: PupilRecord = PupilRecord()
    # A blank pupil has no scheme. Only the old one has a `replay` apart from its weights.
    scheme: str | None = None
    weights: bytes = b""
    replay: bytes = b""

    def unpack(self) -> Pupil:
        if self.scheme is None:
            return Pupil.blank(self.rules)
        if self.scheme == SCHEME:
            return decode(self.rules, self.weights)
        if self.scheme == OLD_SCHEME:
            return decode_old(self.rules, self.record.games, self.weights, self.replay)
        raise ValueError(f"{self.scheme!r} is no scheme of a pupil's weights")


def decode_pupil(board: str, scheme: str, record: str, weights: bytes, replay: bytes) -> Pupil:
    """Reads all of a row of `pupils`. Raises ValueError, TypeError or KeyError if it is damaged."""
    packed = PackedPupil(BOARDS[board], record_from_json(record), scheme, weights, replay)
    if loss := packed.record.last_loss:
        Position(packed.rules, loss.moves)
    return packed.unpack()


async def load_pupil(reader: Reader, key: PupilKey) -> PackedPupil:
    """One that has no row is blank."""
    rows = await reader.fetch(
        "SELECT record, scheme, weights, replay FROM pupils WHERE server = $1 AND board = $2", *key
    )
    if not rows:
        return PackedPupil(key.rules)
    record, scheme, weights, replay = rows[0]
    return PackedPupil(key.rules, record_from_json(record), scheme, weights, replay)


async def load_record(reader: Reader, key: PupilKey) -> PupilRecord:
    rows = await reader.fetch("SELECT record FROM pupils WHERE server = $1 AND board = $2", *key)
    return record_from_json(rows[0][0]) if rows else PupilRecord()


async def load_records(reader: Reader, server: int) -> dict[Rules, PupilRecord]:
    rows = await reader.fetch(
        "SELECT board, record FROM pupils WHERE server = $1 AND board = ANY($2) ORDER BY board",
        server,
        list(BOARDS),
    )
    return {BOARDS[board]: record_from_json(text) for board, text in rows}


async def lock(transaction: Transaction, key: PupilKey) -> None:
    await transaction.wait_for_turn(f"pupil/{key.server}/{key.board}")


async def save_pupil(
    transaction: Transaction, key: PupilKey, packed: PackedPupil, test_due: bool
) -> None:
    await transaction.execute(
        "INSERT INTO pupils (server, board, test_due, scheme, record, weights, replay) "
        "VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (server, board) "
        "DO UPDATE SET test_due = $3, scheme = $4, record = $5, weights = $6, replay = $7",
        *key,
        int(test_due),
        packed.scheme,
        packed.record.to_json(),
        packed.weights,
        packed.replay,
    )


async def save_record(
    transaction: Transaction, key: PupilKey, record: PupilRecord, test_due: bool
) -> None:
    await transaction.execute(
        "UPDATE pupils SET record = $3, test_due = $4 WHERE server = $1 AND board = $2",
        *key,
        record.to_json(),
        int(test_due),
    )


async def start_afresh(database: Writer, key: PupilKey, now: int) -> None:
    async with database.transaction() as transaction:
        await _erase(transaction, key)
        await transaction.execute(
            "DELETE FROM pupil_teachers WHERE server = $1 AND board = $2", *key
        )
        await transaction.execute(
            "INSERT INTO pupil_starts VALUES ($1, $2, $3) "
            "ON CONFLICT (server, board) DO UPDATE SET started_at = $3",
            *key,
            now,
        )


async def rebuild(transaction: Transaction, key: PupilKey) -> None:
    """Makes a pupil blank, and queues its server's games since it was last started afresh."""
    await _erase(transaction, key)
    await transaction.execute(
        "UPDATE pupil_teachers SET lessons = 0 WHERE server = $1 AND board = $2", *key
    )
    await transaction.execute(
        "INSERT INTO learning_queue "
        "SELECT 'pupil', id, server, board, finished_at, 0, '' FROM games "
        "WHERE server = $1 AND board = $2 AND status = 'finished' AND finished_at > $3 "
        "ON CONFLICT DO NOTHING",
        *key,
        await load_start(transaction, key),
    )


async def _erase(transaction: Transaction, key: PupilKey) -> None:
    await lock(transaction, key)
    await transaction.execute("DELETE FROM pupils WHERE server = $1 AND board = $2", *key)
    await transaction.execute(
        "DELETE FROM learning_queue WHERE learner = 'pupil' AND server = $1 AND board = $2", *key
    )


async def load_start(reader: Reader, key: PupilKey) -> int:
    """When it was last started afresh, or -1."""
    rows = await reader.fetch(
        "SELECT started_at FROM pupil_starts WHERE server = $1 AND board = $2", *key
    )
    return int(rows[0][0]) if rows else -1


async def live_games(reader: Reader, since: int) -> dict[PupilKey, list[str]]:
    """The ids of the waiting games that were played here since then, the oldest first."""
    rows = await reader.fetch(
        "SELECT server, board, game FROM learning_queue "
        "WHERE learner = 'pupil' AND finished_at >= $1 AND live = 1 ORDER BY finished_at, game",
        since,
    )
    waiting: dict[PupilKey, list[str]] = {}
    for server, board, game in rows:
        waiting.setdefault(PupilKey(server, board), []).append(game)
    return waiting


async def load_live_games(reader: Reader, ids: list[str]) -> list[QueuedGame]:
    games = [game for game in await load_games(reader, ids) if game]
    if len(games) < len(ids):
        raise LookupError(f"one of the queued games {ids} is gone")
    return [QueuedGame(game, set(), live=True) for game in games]


async def pupils_with_work(reader: Reader) -> list[PupilKey]:
    rows = await reader.fetch(
        "SELECT server, board FROM learning_queue WHERE learner = 'pupil' "
        "UNION SELECT server, board FROM pupils WHERE test_due = 1"
    )
    return [PupilKey(server, board) for server, board in rows]


async def has_work(reader: Reader, key: PupilKey) -> bool:
    rows = await reader.fetch(
        "SELECT 1 FROM pupils WHERE server = $1 AND board = $2 AND test_due = 1 UNION ALL "
        "SELECT 1 FROM learning_queue WHERE learner = 'pupil' AND server = $1 AND board = $2 "
        "LIMIT 1",
        *key,
    )
    return bool(rows)


async def is_lesson_waiting(reader: Reader, key: PupilKey, player: str, since: int) -> bool:
    """Whether it has yet to learn a game that it has played against this person since then."""
    rows = await reader.fetch(
        "SELECT 1 FROM learning_queue AS waiting JOIN games ON games.id = waiting.game "
        "WHERE learner = 'pupil' AND waiting.server = $1 AND waiting.board = $2 "
        "AND waiting.finished_at >= $4 AND live = 1 AND level = 'pupil' AND $3 IN (x, o)",
        *key,
        player,
        since,
    )
    return bool(rows)


async def boards_in_play(reader: Reader) -> list[Rules]:
    """Those on which a game against a pupil is under way."""
    rows = await reader.fetch(
        "SELECT DISTINCT board FROM games WHERE finished_at IS NULL AND level = 'pupil'"
    )
    return [BOARDS[board] for (board,) in rows]


async def count_games(reader: Reader, key: PupilKey, since: int, until: int) -> int:
    ((count,),) = await reader.fetch(
        "SELECT COUNT(*) FROM games WHERE server = $1 AND board = $2 AND status = 'finished' "
        "AND finished_at >= $3 AND finished_at < $4",
        *key,
        since,
        until,
    )
    return int(count)


async def credit_teachers(transaction: Transaction, games: list[Game], now: int) -> list[Game]:
    """The step that counts a finished game for its players."""
    rows = [
        (person.id, *pupil_of(game), now)
        for game in games
        for _, person in game.people()
        if game.rules.name in BOARDS
    ]
    await transaction.execute_many(
        "INSERT INTO pupil_teachers (player, server, board, games, taught_at) "
        "VALUES ($1, $2, $3, 1, $4) ON CONFLICT (player, server, board) "
        "DO UPDATE SET games = pupil_teachers.games + 1, taught_at = $4",
        sorted(rows),
    )
    return games


async def credit_lessons(transaction: Transaction, games: Iterable[Game]) -> None:
    """It adds no row, so it cannot bring back someone who has deleted their data."""
    await transaction.execute_many(
        "UPDATE pupil_teachers SET lessons = lessons + 1 "
        "WHERE player = $1 AND server = $2 AND board = $3",
        sorted((person.id, *pupil_of(game)) for game in games for _, person in game.people()),
    )


async def trim_teachers(transaction: Transaction, key: PupilKey) -> None:
    """Those who taught least and longest ago go first. A game is worth a week, a lesson four."""
    await transaction.execute(
        "DELETE FROM pupil_teachers WHERE server = $1 AND board = $2 AND player NOT IN ("
        "SELECT player FROM pupil_teachers WHERE server = $1 AND board = $2 "
        "ORDER BY games + 4 * lessons + taught_at / $3 DESC, taught_at DESC LIMIT $4)",
        *key,
        7 * DAY,
        MOST_TEACHERS,
    )


async def load_teachers(reader: Reader, key: PupilKey) -> dict[Person, int]:
    """The lessons that each gave, the most first. Someone whom managers removed has no name."""
    rows = await reader.fetch(
        "SELECT player, CASE WHEN listed = 1 OR t.server = 0 THEN name ELSE '' END, account, "
        "lessons FROM pupil_teachers t JOIN players p ON p.id = t.player AND p.server = t.server "
        "WHERE t.server = $1 AND board = $2 ORDER BY lessons DESC, games DESC, taught_at, player",
        *key,
    )
    return {Person(player, name, account): lessons for player, name, account, lessons in rows}
