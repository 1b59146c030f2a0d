"""Reading and writing games."""

from collections.abc import AsyncIterator, Sequence
from typing import NamedTuple

from bot.game import EVERYWHERE, NO_ROUTE, Game, Person, Place, Status
from bot.storage.database import (
    Reader,
    Row,
    Transaction,
    Writer,
    join_numbers,
    placeholders,
    split_numbers,
)
from learner.board import Outcome, Side, Termination, rules_named
from learner.brain import Level

COLUMNS = (
    "id, board, level, starter, rated, still_learning, server, route, channel, message, locale, "
    "move_time, shown, started_at, x, x_name, o, o_name, status, result, ended, finished_at, "
    "moves, deadline, revision"
)
PAGE = 1000


class Shards(NamedTuple):
    total: int = 1
    ids: Sequence[int] = (0,)


def game_from(row: Row) -> Game:
    (
        key, board, level, starter, rated, still_learning, server, route, channel, message, locale,
        move_time, shown, started_at, x, x_name, o, o_name, status, result, ended, finished_at,
        moves, deadline, revision,
    ) = row  # fmt: skip
    winner = None if result in (None, "draw") else Side(result)
    return Game(
        id=key,
        rules=rules_named(board),
        level=level and Level(level),
        x=Person(x, x_name),
        o=Person(o, o_name),
        status=Status(status),
        moves=split_numbers(moves),
        outcome=ended and Outcome(winner, Termination(ended)),
        starter=Side(starter),
        rated=bool(rated),
        still_learning=bool(still_learning),
        place=Place(server, route, channel, message, locale),
        move_time=move_time,
        deadline=deadline,
        revision=revision,
        shown=shown,
        started_at=started_at,
        finished_at=finished_at,
    )


def _state(game: Game) -> Row:
    """The columns that a move leaves alone, but an acceptance or an ending changes."""
    outcome = game.outcome
    result, ended = (outcome.winner or "draw", outcome.termination) if outcome else (None, None)
    return *game.x, *game.o, game.status, result, ended, game.finished_at


def _progress(game: Game) -> Row:
    return join_numbers(game.moves), game.deadline, game.revision


async def insert_games(transaction: Transaction, games: Sequence[Game]) -> None:
    await transaction.execute_many(
        f"INSERT INTO games ({COLUMNS}) VALUES ({placeholders(25)})",
        (
            (
                game.id, game.rules.name, game.level, game.starter, int(game.rated),
                int(game.still_learning), *game.place, game.move_time, game.shown,
                game.started_at, *_state(game), *_progress(game),
            )
            for game in games
        ),
    )  # fmt: skip


async def write_games(transaction: Transaction, games: Sequence[Game]) -> list[bool]:
    """Stores each game that is new or follows the stored revision, and says which were."""
    rows = await transaction.fetch(
        "SELECT id, revision, status FROM games WHERE id = ANY($1) ORDER BY id FOR UPDATE",
        [game.id for game in games],
    )
    stored = {key: (revision, status) for key, revision, status in rows}
    accepted, new, moved, changed = [], [], [], []
    taken: set[str] = set()
    for game in games:
        revision, status = stored.get(game.id, (-1, None))
        accepted.append(game.revision == revision + 1 and game.id not in taken)
        if not accepted[-1]:
            continue
        taken.add(game.id)
        if status is None:
            new.append(game)
        elif status == game.status:
            moved.append((game.id, *_progress(game)))
        else:
            changed.append((game.id, *_progress(game), *_state(game)))
    await insert_games(transaction, new)
    # A plain move names no indexed column, which spares the indexes.
    update = "UPDATE games SET moves = $2, deadline = $3, revision = $4"
    await transaction.execute_many(f"{update} WHERE id = $1", moved)
    await transaction.execute_many(
        f"{update}, x = $5, x_name = $6, o = $7, o_name = $8, status = $9, result = $10, "
        "ended = $11, finished_at = $12 WHERE id = $1",
        changed,
    )
    return accepted


async def _select(reader: Reader, rest: str, *values: object) -> list[Game]:
    rows = await reader.fetch(f"SELECT {COLUMNS} FROM games WHERE {rest}", *values)
    return [game_from(row) for row in rows]


async def load_games(reader: Reader, ids: list[str]) -> list[Game | None]:
    found = {game.id: game for game in await _select(reader, "id = ANY($1)", ids)}
    return [found.get(key) for key in ids]


async def _games_of(reader: Reader, player: str, rest: str, *values: object) -> list[Game]:
    """One query for each side, since each has its index."""
    halves = (
        f"SELECT * FROM (SELECT {COLUMNS} FROM games "
        f"WHERE {side} = $1 AND {side} <> 'bot' {rest}) AS as_{side}"
        for side in Side
    )
    games = map(game_from, await reader.fetch(" UNION ALL ".join(halves), player, *values))
    return sorted(games, key=lambda game: (game.finished_at or 0, game.started_at), reverse=True)


async def all_games_of(reader: Reader, player: str) -> list[Game]:
    return await _games_of(reader, player, "")


async def open_games_of(reader: Reader, player: str) -> list[Game]:
    """The newest first."""
    return await _games_of(reader, player, "AND finished_at IS NULL")


async def recent_games_of(reader: Reader, player: str, server: int, count: int) -> list[Game]:
    rest = (
        f"AND status = 'finished' AND ($2 = CAST({EVERYWHERE} AS BIGINT) OR server = $2) "
        "ORDER BY finished_at DESC LIMIT $3"
    )
    return (await _games_of(reader, player, rest, server, count))[:count]


async def count_open_games(reader: Reader, players: list[str]) -> dict[str, int]:
    """A challenge counts for the one who made it, so it never blocks its target."""
    halves = (
        f"SELECT {side} AS player FROM games WHERE {side} = ANY($1) AND {side} <> 'bot' "
        f"AND finished_at IS NULL AND (status = 'running' OR starter = '{side}')"
        for side in Side
    )
    rows = await reader.fetch(
        f"SELECT player, COUNT(*) FROM ({' UNION ALL '.join(halves)}) AS seats GROUP BY player",
        players,
    )
    return {player: int(count) for player, count in rows}


async def latest_games(reader: Reader, count: int) -> list[Game]:
    rest = "finished_at > 0 AND status = 'finished' ORDER BY finished_at DESC LIMIT $1"
    return await _select(reader, rest, count)


async def finished_games(reader: Reader) -> AsyncIterator[Game]:
    """Every one, the oldest first, a page in memory at a time."""
    after: tuple[int | None, str] = -1, ""
    rest = (
        "(finished_at, id) > ($1, $2) AND status = 'finished' "
        f"ORDER BY finished_at, id LIMIT {PAGE}"
    )
    while page := await _select(reader, rest, *after):
        for game in page:
            yield game
        after = page[-1].finished_at, page[-1].id


OPEN_ON_SHARDS = f"finished_at IS NULL AND route <> {NO_ROUTE} AND route % $1 = ANY($2)"


async def overdue_games(reader: Reader, shards: Shards, now: int, count: int) -> list[Game]:
    """Terminal games whose process died go with shard 0."""
    rest = (
        "finished_at IS NULL AND deadline <= $3 "
        "AND (CASE WHEN route < 0 THEN 0 ELSE route END) % $1 = ANY($2) ORDER BY deadline LIMIT $4"
    )
    return await _select(reader, rest, shards.total, list(shards.ids), now, count)


async def restart_clocks(database: Writer, shards: Shards, now: int) -> None:
    async with database.transaction() as transaction:
        await transaction.execute(
            "UPDATE games SET deadline = $3 + move_time WHERE id IN "
            f"(SELECT id FROM games WHERE {OPEN_ON_SHARDS} ORDER BY id FOR UPDATE)",
            shards.total,
            list(shards.ids),
            now,
        )


async def mark_shown(database: Writer, games: Sequence[Game]) -> None:
    """Notes that these revisions reached their messages, with the deadlines that they showed."""
    async with database.transaction() as transaction:
        await transaction.execute_many(
            "UPDATE games SET shown = $2, channel = $3, message = $4, "
            "deadline = CASE WHEN revision = $2 AND deadline < $5 THEN $5 ELSE deadline END "
            "WHERE id = $1 AND shown <= $2 AND finished_at IS NULL",
            sorted(
                (game.id, game.revision, game.place.channel, game.place.message, game.deadline)
                for game in games
            ),
        )
