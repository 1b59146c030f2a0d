"""Reading and writing games."""

from collections.abc import AsyncIterator, Iterable, Sequence
from typing import NamedTuple

from bot.db.database import Reader, Row, Transaction, join_numbers, placeholders, split_numbers
from bot.games.eligibility import Eligibility
from bot.games.game import Game, Place, Series, Status
from bot.players.person import EVERYWHERE, Person
from learner.agents.levels import Level
from learner.game.rules import BOARDS, Outcome, Rules, Side, Termination, rules_named

# The columns that a move changes, those that an acceptance or an ending changes, and the rest.
MOVE = "moves, deadline, revision, hurried, channel, message, private, x_name, o_name, annotations"
STATE = "x, x_account, o, o_account, status, result, ended, finished_at, rated, locale, stakes"
FIXED = (
    "board, level, starter, still_learning, server, route, starter_locale, move_time, shown, "
    "started_at, series, strength"
)
COLUMNS = f"id, {MOVE}, {STATE}, {FIXED}"
PAGE = 1000
LOOKED_THROUGH = 1000


class Claim(NamedTuple):
    """A game that may be written, and its status so far: None if it is new."""

    game: Game
    old_status: Status | None


def game_from(row: Row) -> Game:
    (
        key, moves, deadline, revision, hurried, channel, message, private, x_name, o_name,
        annotations, x, x_account, o, o_account, status, result, ended, finished_at, rated, locale,
        eligibility, board, level, starter, still_learning, server, route, starter_locale,
        move_time, shown, started_at, series, strength,
    ) = row  # fmt: skip
    winner = None if result in (None, "draw") else Side(result)
    return Game(
        id=key,
        rules=rules_named(board),
        level=level and Level(level),
        x=Person(x, x_name, x_account),
        o=Person(o, o_name, o_account),
        status=Status(status),
        moves=split_numbers(moves),
        outcome=ended and Outcome(winner, Termination(ended)),
        starter=Side(starter),
        rated=bool(rated),
        still_learning=bool(still_learning),
        place=Place(server, route, channel, message, locale, starter_locale, bool(private)),
        move_time=move_time,
        deadline=deadline,
        revision=revision,
        shown=shown,
        started_at=started_at,
        finished_at=finished_at,
        series=Series(*split_numbers(series)),
        hurried=bool(hurried),
        eligibility=Eligibility.from_text(eligibility),
        strength=strength,
        annotations=annotations,
    )


def _move(game: Game) -> Row:
    place = game.place
    return (
        game.id, join_numbers(game.moves), game.deadline, game.revision, int(game.hurried),
        place.channel, place.message, int(place.private), game.x.name, game.o.name,
        game.annotations,
    )  # fmt: skip


def _state(game: Game) -> Row:
    outcome = game.outcome
    result, ended = (outcome.winner or "draw", outcome.termination) if outcome else (None, None)
    return (
        game.x.id, game.x.account, game.o.id, game.o.account, game.status, result, ended,
        game.finished_at, int(game.rated), game.place.locale, game.eligibility.to_text(),
    )  # fmt: skip


def _fixed(game: Game) -> Row:
    place = game.place
    return (
        game.rules.name, game.level, game.starter, int(game.still_learning), place.server,
        place.route, place.starter_locale, game.move_time, game.shown, game.started_at,
        join_numbers(game.series) if any(game.series) else "", game.strength,
    )  # fmt: skip


def _update(columns: str) -> str:
    changes = (f"{name} = ${number}" for number, name in enumerate(columns.split(", "), 2))
    return f"UPDATE games SET {', '.join(changes)} WHERE id = $1"


INSERT = f"INSERT INTO games ({COLUMNS}) VALUES ({placeholders(COLUMNS.count(',') + 1)})"
# A plain move names no indexed column, which spares the indexes.
UPDATE_MOVE, UPDATE_STATE = _update(MOVE), _update(f"{MOVE}, {STATE}")


async def claim_games(transaction: Transaction, games: Sequence[Game]) -> list[Claim | None]:
    """Locks the games. One can be written if it is new, or follows the stored revision."""
    rows = await transaction.fetch(
        "SELECT id, revision, status FROM games WHERE id = ANY($1) ORDER BY id FOR UPDATE",
        [game.id for game in games],
    )
    stored = {key: (revision, Status(status)) for key, revision, status in rows}
    claims: list[Claim | None] = []
    taken: set[str] = set()
    for game in games:
        revision, status = stored.get(game.id, (-1, None))
        if game.revision == revision + 1 and game.id not in taken:
            taken.add(game.id)
            claims.append(Claim(game, status))
        else:
            claims.append(None)
    return claims


async def insert_games(transaction: Transaction, games: Sequence[Game]) -> None:
    await transaction.execute_many(INSERT, ((*_move(g), *_state(g), *_fixed(g)) for g in games))


async def write_games(transaction: Transaction, claims: Sequence[Claim]) -> None:
    await insert_games(transaction, [game for game, old in claims if old is None])
    await transaction.execute_many(
        UPDATE_MOVE, (_move(game) for game, old in claims if old is game.status)
    )
    await transaction.execute_many(
        UPDATE_STATE,
        ((*_move(game), *_state(game)) for game, old in claims if old not in (None, game.status)),
    )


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
    return _newest_first(games)


def _newest_first(games: Iterable[Game]) -> list[Game]:
    return sorted(games, key=lambda game: (game.finished_at or 0, game.started_at), reverse=True)


async def open_games_of(reader: Reader, player: str) -> list[Game]:
    """The newest first."""
    return await _games_of(reader, player, "AND finished_at IS NULL")


async def games_since(reader: Reader, player: str, moment: int) -> list[Game]:
    """Those that are open, or ended since then."""
    ended = await _games_of(reader, player, "AND finished_at >= $2", moment)
    return await open_games_of(reader, player) + ended


async def recent_games_of(reader: Reader, player: str, server: int, count: int) -> list[Game]:
    """No index goes by server, so only the person's latest games anywhere are looked through."""
    rows = await reader.fetch(
        " UNION ALL ".join(
            "SELECT * FROM (SELECT id FROM (SELECT id, server, status, finished_at FROM games "
            f"WHERE {side} = $1 AND {side} <> 'bot' AND finished_at IS NOT NULL "
            f"ORDER BY finished_at DESC LIMIT {LOOKED_THROUGH}) AS latest "
            f"WHERE status = 'finished' AND ($2 = CAST({EVERYWHERE} AS BIGINT) OR server = $2) "
            f"ORDER BY finished_at DESC LIMIT $3) AS as_{side}"
            for side in Side
        ),
        player, server, count,
    )  # fmt: skip
    return _newest_first(await _select(reader, "id = ANY($1)", [key for (key,) in rows]))[:count]


async def last_board(reader: Reader, player: str) -> Rules | None:
    """Of the boards in the menus, the one that they last moved on. Opening one is not playing."""
    latest = "AND finished_at IS NOT NULL AND status = 'finished' ORDER BY finished_at DESC LIMIT 1"
    played = [
        game
        for game in await open_games_of(reader, player) + await _games_of(reader, player, latest)
        if game.has_moved(game.side_of(player) or Side.X) and game.rules.name in BOARDS
    ]
    played.sort(key=lambda game: game.finished_at or game.deadline - game.move_time)
    return played[-1].rules if played else None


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


async def open_boards(reader: Reader) -> set[str]:
    """The boards that have a game under way, in any process."""
    rows = await reader.fetch("SELECT DISTINCT board FROM games WHERE finished_at IS NULL")
    return {board for (board,) in rows}


async def count_finished(reader: Reader, since: int, until: int) -> int:
    ((count,),) = await reader.fetch(
        "SELECT COUNT(*) FROM games "
        "WHERE finished_at >= $1 AND finished_at < $2 AND status = 'finished'",
        since,
        until,
    )
    return int(count)


async def stream_games(snapshot: Transaction, player: str) -> AsyncIterator[Game]:
    """The newest first, merged from the index of each side."""
    halves = (f"SELECT {COLUMNS} FROM games WHERE {side} = $1 AND {side} <> 'bot'" for side in Side)
    query = f"{' UNION ALL '.join(halves)} ORDER BY finished_at DESC"
    async for row in snapshot.stream(query, player):
        yield game_from(row)
