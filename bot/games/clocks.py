"""The deadlines of open games, and which of their boards the players have seen."""

from collections.abc import Sequence

from bot.db.database import Reader, Transaction, Writer, write
from bot.games.game import CHALLENGE_TIME, NO_ROUTE, Game
from bot.games.store import games_since, load_games
from bot.players.servers import Shards

# Terminal games whose process died go with shard 0.
ON_SHARDS = "(CASE WHEN route < 0 THEN 0 ELSE route END) % $1 = ANY($2)"
OPEN_ON_SHARDS = f"finished_at IS NULL AND {ON_SHARDS}"


async def overdue_games(reader: Reader, shards: Shards, now: int, count: int) -> list[str]:
    rows = await reader.fetch(
        f"SELECT id FROM games WHERE {OPEN_ON_SHARDS} AND deadline <= $3 "
        "ORDER BY deadline LIMIT $4",
        shards.total, list(shards.ids), now, count,
    )  # fmt: skip
    return [game_id for (game_id,) in rows]


async def extend_clocks(
    transaction: Transaction, shards: Shards, by: int, at_least: int, now: int
) -> None:
    """Nobody is left with less than `at_least`, or with more than `Game.time_allowed`."""
    rows = await transaction.fetch(
        f"SELECT id, deadline, CASE WHEN status = 'offered' AND move_time < {CHALLENGE_TIME} "
        f"THEN {CHALLENGE_TIME} ELSE move_time END FROM games WHERE {OPEN_ON_SHARDS} "
        f"AND route <> {NO_ROUTE} ORDER BY id FOR UPDATE",
        shards.total,
        list(shards.ids),
    )
    await transaction.execute_many(
        "UPDATE games SET deadline = $2 WHERE id = $1",
        (
            (game_id, now + min(max(deadline + by - now, at_least), allowed))
            for game_id, deadline, allowed in rows
        ),
    )


async def postpone(database: Writer, game_id: str, deadline: int) -> None:
    await write(
        database,
        "UPDATE games SET deadline = $2 WHERE id = $1 AND deadline < $2",
        game_id,
        deadline,
    )


async def unshown_games(reader: Reader, shards: Shards, since: int) -> list[Game]:
    """Those whose public message is behind, if they are open or have ended since then."""
    behind = f"SELECT id FROM games WHERE {ON_SHARDS} AND shown < revision AND message <> 0"
    rows = await reader.fetch(
        f"{behind} AND finished_at IS NULL UNION ALL {behind} AND finished_at >= $3",
        shards.total, list(shards.ids), since,
    )  # fmt: skip
    games = await load_games(reader, [game_id for (game_id,) in rows])
    public = [game for game in games if game and not game.place.private]
    return [game for game in public if await replacement_of(reader, game) is None]


async def replacement_of(reader: Reader, game: Game) -> Game | None:
    """The latest game to take over this one's message, as a rematch against the bot does."""
    if game.level is None or game.finished_at is None or not game.people():
        return None
    _, person = game.people()[0]
    later = [
        other
        for other in await games_since(reader, person.id, game.finished_at)
        if other.place.message == game.place.message and other.started_at > game.started_at
    ]
    return max(later, key=lambda other: other.started_at, default=None)


async def is_replaced(reader: Reader, game: Game) -> bool:
    return await replacement_of(reader, game) is not None


async def mark_shown(database: Writer, games: Sequence[Game]) -> None:
    """Notes that these revisions reached their messages, with the deadlines that they showed."""
    async with database.transaction() as transaction:
        await transaction.execute_many(
            "UPDATE games SET shown = $2, "
            # Deleting a player's data forgets where their games were shown.
            "channel = CASE WHEN finished_at IS NULL THEN $3 ELSE channel END, "
            "message = CASE WHEN finished_at IS NULL THEN $4 ELSE message END, private = $5, "
            "deadline = CASE WHEN revision = $2 AND deadline < $6 THEN $6 ELSE deadline END "
            "WHERE id = $1 AND shown <= $2",
            sorted(map(_receipt, games)),
        )


def _receipt(game: Game) -> tuple[str, int, int, int, int, int]:
    place = game.place
    return game.id, game.revision, place.channel, place.message, int(place.private), game.deadline


class Receipts:
    """Delivery receipts. They are saved late and in bulk: a lost one only gives a player time."""

    def __init__(self, database: Writer) -> None:
        self._database = database
        self._unsaved: dict[str, Game] = {}

    def note(self, game: Game) -> None:
        if game.revision >= self._unsaved.get(game.id, game).revision:
            self._unsaved[game.id] = game

    async def load(self, game: Game) -> Game:
        """What this game's message should show now: its latest revision, or its rematch."""
        (stored,) = await load_games(self._database, [game.id])
        latest = (stored or game)._replace(place=game.place)
        return await replacement_of(self._database, latest) or latest

    async def save(self) -> None:
        if games := list(self._unsaved.values()):
            await mark_shown(self._database, games)
            for game in games:
                if self._unsaved.get(game.id) is game:
                    del self._unsaved[game.id]
