"""Reading and writing games.

A person's games are asked for once as X and once as O, because each side has its own index. Those
indexes leave out the bot, and a query must say `<> 'bot'` to be allowed to use them.
"""

from collections.abc import AsyncIterator, Sequence
from typing import NamedTuple

from bot.db.database import Reader, Row, Transaction, join_numbers, placeholders, split_numbers
from bot.games.eligibility import Eligibility
from bot.games.game import Game, Place, Series, Status
from bot.players.person import EVERYWHERE, Person
from learner.agents.levels import Level
from learner.game.rules import BOARDS, Outcome, Rules, Side, Termination, rules_named

PAGE = 1000
# How many of a person's latest games on each side are searched for those of one server.
LOOKED_THROUGH = 1000
# Whether a row belongs to one of the shards $2, out of $1. A terminal's game goes with shard 0.
ON_SHARDS = "(CASE WHEN route < 0 THEN 0 ELSE route END) % $1 = ANY($2)"


class GameRow(NamedTuple):
    """A row of the table `games`."""

    id: str
    # A move changes these.
    moves: str
    deadline: int
    revision: int
    hurried: int
    channel: int
    message: int
    private: int
    x_name: str
    o_name: str
    annotations: str
    # An acceptance or an ending changes these too.
    x: str
    x_account: str
    o: str
    o_account: str
    status: str
    result: str | None
    ended: str | None
    finished_at: int | None
    rated: int
    locale: str
    stakes: str
    # Saving a game never changes these.
    board: str
    level: str | None
    starter: str
    still_learning: int
    server: int
    route: int
    starter_locale: str
    move_time: int
    shown: int
    started_at: int
    series: str
    strength: int | None
    set_up: int


COLUMNS = ", ".join(GameRow._fields)
INSERT = f"INSERT INTO games ({COLUMNS}) VALUES ({placeholders(len(GameRow._fields))})"
# Both updates take the first columns of a `GameRow`. A move names no indexed one, which is quicker.
MOVE_COLUMNS, STATUS_COLUMNS = 11, 22
UPDATE_MOVE = """
    UPDATE games SET moves = $2, deadline = $3, revision = $4, hurried = $5, channel = $6,
        message = $7, private = $8, x_name = $9, o_name = $10, annotations = $11
    WHERE id = $1"""
UPDATE_STATUS = """
    UPDATE games SET moves = $2, deadline = $3, revision = $4, hurried = $5, channel = $6,
        message = $7, private = $8, x_name = $9, o_name = $10, annotations = $11,
        x = $12, x_account = $13, o = $14, o_account = $15, status = $16, result = $17,
        ended = $18, finished_at = $19, rated = $20, locale = $21, stakes = $22
    WHERE id = $1"""


def game_from(values: Row) -> Game:
    """Reads the values of `COLUMNS`."""
    row = GameRow(*values)
    outcome = None
    if row.ended:
        winner = None if row.result in (None, "draw") else Side(row.result or "")
        outcome = Outcome(winner, Termination(row.ended))
    place = Place(
        server=row.server,
        route=row.route,
        channel=row.channel,
        message=row.message,
        locale=row.locale,
        starter_locale=row.starter_locale,
        private=bool(row.private),
    )
    return Game(
        id=row.id,
        rules=rules_named(row.board),
        level=Level(row.level) if row.level else None,
        x=Person(row.x, row.x_name, row.x_account),
        o=Person(row.o, row.o_name, row.o_account),
        status=Status(row.status),
        moves=split_numbers(row.moves),
        outcome=outcome,
        starter=Side(row.starter),
        rated=bool(row.rated),
        still_learning=bool(row.still_learning),
        place=place,
        move_time=row.move_time,
        deadline=row.deadline,
        revision=row.revision,
        shown=row.shown,
        started_at=row.started_at,
        finished_at=row.finished_at,
        series=Series(*split_numbers(row.series)),
        hurried=bool(row.hurried),
        eligibility=Eligibility.from_text(row.stakes),
        strength=row.strength,
        annotations=row.annotations,
        set_up=row.set_up,
    )


def _row_of(game: Game) -> GameRow:
    place, outcome = game.place, game.outcome
    return GameRow(
        id=game.id,
        moves=join_numbers(game.moves),
        deadline=game.deadline,
        revision=game.revision,
        hurried=int(game.hurried),
        channel=place.channel,
        message=place.message,
        private=int(place.private),
        x_name=game.x.name,
        o_name=game.o.name,
        annotations=game.annotations,
        x=game.x.id,
        x_account=game.x.account,
        o=game.o.id,
        o_account=game.o.account,
        status=game.status,
        result=(outcome.winner or "draw") if outcome else None,
        ended=outcome.termination if outcome else None,
        finished_at=game.finished_at,
        rated=int(game.rated),
        locale=place.locale,
        stakes=game.eligibility.to_text(),
        board=game.rules.name,
        level=game.level,
        starter=game.starter,
        still_learning=int(game.still_learning),
        server=place.server,
        route=place.route,
        starter_locale=place.starter_locale,
        move_time=game.move_time,
        shown=game.shown,
        started_at=game.started_at,
        series=join_numbers(game.series) if any(game.series) else "",
        strength=game.strength,
        set_up=game.set_up,
    )


class Claim(NamedTuple):
    """A game that may be written, and the status that is stored for it: None if it is new."""

    game: Game
    old_status: Status | None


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
    """Stores games as they are, without the steps that follow from a result."""
    await transaction.execute_many(INSERT, map(_row_of, games))


async def write_games(transaction: Transaction, claims: Sequence[Claim]) -> None:
    rows: dict[str, list[Row]] = {INSERT: [], UPDATE_MOVE: [], UPDATE_STATUS: []}
    for game, old_status in claims:
        row = _row_of(game)
        if old_status is None:
            rows[INSERT].append(row)
        elif old_status is game.status:
            rows[UPDATE_MOVE].append(row[:MOVE_COLUMNS])
        else:
            rows[UPDATE_STATUS].append(row[:STATUS_COLUMNS])
    for statement, values in rows.items():
        if values:
            await transaction.execute_many(statement, values)


async def _fetch_games(reader: Reader, query: str, *values: object) -> list[Game]:
    return [game_from(row) for row in await reader.fetch(query, *values)]


def _newest_first(games: list[Game]) -> list[Game]:
    return sorted(games, key=lambda game: (game.finished_at or 0, game.started_at), reverse=True)


async def load_games(reader: Reader, ids: list[str]) -> list[Game | None]:
    games = await _fetch_games(reader, f"SELECT {COLUMNS} FROM games WHERE id = ANY($1)", ids)
    found = {game.id: game for game in games}
    return [found.get(key) for key in ids]


async def open_games_of(reader: Reader, player: str) -> list[Game]:
    """A person's running games and challenges, the newest first."""
    query = f"""
        SELECT {COLUMNS} FROM games WHERE x = $1 AND x <> 'bot' AND finished_at IS NULL
        UNION ALL
        SELECT {COLUMNS} FROM games WHERE o = $1 AND o <> 'bot' AND finished_at IS NULL"""
    return _newest_first(await _fetch_games(reader, query, player))


async def games_since(reader: Reader, player: str, moment: int) -> list[Game]:
    """A person's games that are open, or have ended since that moment."""
    query = f"""
        SELECT {COLUMNS} FROM games WHERE x = $1 AND x <> 'bot' AND finished_at >= $2
        UNION ALL
        SELECT {COLUMNS} FROM games WHERE o = $1 AND o <> 'bot' AND finished_at >= $2"""
    # The open ones are read first, so that a game which ends in between is not missed.
    still_open = await open_games_of(reader, player)
    return still_open + _newest_first(await _fetch_games(reader, query, player, moment))


async def recent_games_of(reader: Reader, player: str, server: int, count: int) -> list[Game]:
    """A person's latest games with a result, the newest first.

    No index goes by server, so only their latest games anywhere are looked through.
    """
    ids = []
    for side in Side:
        query = f"""
            SELECT id FROM (
                SELECT id, server, status, finished_at FROM games
                WHERE {side} = $1 AND {side} <> 'bot' AND finished_at IS NOT NULL
                ORDER BY finished_at DESC LIMIT {LOOKED_THROUGH}
            ) AS latest
            WHERE status = 'finished' AND ($2 = CAST({EVERYWHERE} AS BIGINT) OR server = $2)
            ORDER BY finished_at DESC LIMIT $3"""
        ids += [key for (key,) in await reader.fetch(query, player, server, count)]
    games = [game for game in await load_games(reader, ids) if game]
    return _newest_first(games)[:count]


async def last_board(reader: Reader, player: str) -> Rules | None:
    """Of the boards in the menus, the one that they last moved on. Opening one is not playing."""
    query = f"""
        SELECT {COLUMNS} FROM games WHERE x = $1 AND x <> 'bot' AND finished_at IS NULL
        UNION ALL
        SELECT {COLUMNS} FROM games WHERE o = $1 AND o <> 'bot' AND finished_at IS NULL
        UNION ALL
        SELECT * FROM (
            SELECT {COLUMNS} FROM games
            WHERE x = $1 AND x <> 'bot' AND finished_at IS NOT NULL AND status = 'finished'
            ORDER BY finished_at DESC LIMIT 1
        ) AS last_as_x
        UNION ALL
        SELECT * FROM (
            SELECT {COLUMNS} FROM games
            WHERE o = $1 AND o <> 'bot' AND finished_at IS NOT NULL AND status = 'finished'
            ORDER BY finished_at DESC LIMIT 1
        ) AS last_as_o"""
    played = [
        game
        for game in await _fetch_games(reader, query, player)
        if game.has_moved(game.side_of(player) or Side.X) and game.rules.name in BOARDS
    ]
    return max(played, key=_last_moved_at).rules if played else None


def _last_moved_at(game: Game) -> int:
    return game.finished_at or game.deadline - game.move_time


async def count_open_games(reader: Reader, players: list[str]) -> dict[str, int]:
    """By person. A challenge counts for the one who made it, so it never blocks its target."""
    query = """
        SELECT player, COUNT(*) FROM (
            SELECT x AS player FROM games WHERE x = ANY($1) AND x <> 'bot'
                AND finished_at IS NULL AND (status = 'running' OR starter = 'x')
            UNION ALL
            SELECT o AS player FROM games WHERE o = ANY($1) AND o <> 'bot'
                AND finished_at IS NULL AND (status = 'running' OR starter = 'o')
        ) AS seats GROUP BY player"""
    return {player: int(count) for player, count in await reader.fetch(query, players)}


async def latest_games(reader: Reader, count: int) -> list[Game]:
    """Anyone's latest games with a result, the newest first."""
    query = f"""
        SELECT {COLUMNS} FROM games WHERE finished_at > 0 AND status = 'finished'
        ORDER BY finished_at DESC LIMIT $1"""
    return await _fetch_games(reader, query, count)


async def finished_games(reader: Reader) -> AsyncIterator[Game]:
    """Every game with a result, the oldest first, with one page in memory at a time."""
    query = f"""
        SELECT {COLUMNS} FROM games WHERE (finished_at, id) > ($1, $2) AND status = 'finished'
        ORDER BY finished_at, id LIMIT {PAGE}"""
    page = await _fetch_games(reader, query, -1, "")
    while page:
        for game in page:
            yield game
        page = await _fetch_games(reader, query, page[-1].finished_at, page[-1].id)


async def open_boards(reader: Reader) -> set[str]:
    """The boards that have a game under way, in any process."""
    rows = await reader.fetch("SELECT DISTINCT board FROM games WHERE finished_at IS NULL")
    return {board for (board,) in rows}


async def count_finished(reader: Reader, since: int, until: int) -> int:
    query = """
        SELECT COUNT(*) FROM games
        WHERE finished_at >= $1 AND finished_at < $2 AND status = 'finished'"""
    rows = await reader.fetch(query, since, until)
    return int(rows[0][0])


async def stream_games(snapshot: Transaction, player: str) -> AsyncIterator[Game]:
    """All of a person's games, the newest first, with few in memory at a time."""
    query = f"""
        SELECT {COLUMNS} FROM games WHERE x = $1 AND x <> 'bot'
        UNION ALL
        SELECT {COLUMNS} FROM games WHERE o = $1 AND o <> 'bot'
        ORDER BY finished_at DESC"""
    async for row in snapshot.stream(query, player):
        yield game_from(row)
