"""Which revision of each game its players have seen, and in which message."""

from collections.abc import Sequence

from bot.db.database import Reader, Writer
from bot.games.game import Game
from bot.games.store import ON_SHARDS, games_since, load_games
from bot.players.servers import Shards


class Receipts:
    """Notes of the boards that reached their messages.

    They are saved late and in bulk, since losing one only gives a player more time.
    """

    def __init__(self, database: Writer) -> None:
        self._database = database
        self._unsaved: dict[str, Game] = {}

    def note(self, game: Game) -> None:
        earlier = self._unsaved.get(game.id)
        if earlier is None or earlier.revision <= game.revision:
            self._unsaved[game.id] = game

    async def load(self, game: Game) -> Game:
        """What this game's message should show now: its latest revision, or its rematch."""
        (stored,) = await load_games(self._database, [game.id])
        latest = (stored or game)._replace(place=game.place)
        return await replacement_of(self._database, latest) or latest

    async def save(self) -> None:
        games = list(self._unsaved.values())
        if not games:
            return
        await _mark_shown(self._database, games)
        for game in games:
            if self._unsaved.get(game.id) is game:  # else a newer one was noted meanwhile
                del self._unsaved[game.id]


async def _mark_shown(database: Writer, games: Sequence[Game]) -> None:
    """Stores that these revisions reached their messages, with the deadlines that they showed."""
    # A finished game keeps its place as stored, which a deletion may have just cleared.
    statement = """
        UPDATE games SET shown = $2,
            channel = CASE WHEN finished_at IS NULL THEN $3 ELSE channel END,
            message = CASE WHEN finished_at IS NULL THEN $4 ELSE message END,
            private = $5,
            deadline = CASE WHEN revision = $2 AND deadline < $6 THEN $6 ELSE deadline END
        WHERE id = $1 AND shown <= $2"""
    rows = []
    for game in games:
        place = game.place
        rows.append(
            (
                game.id,
                game.revision,
                place.channel,
                place.message,
                int(place.private),
                game.deadline,
            )
        )
    async with database.transaction() as transaction:
        await transaction.execute_many(statement, sorted(rows))  # in the order of all locks


async def unshown_games(reader: Reader, shards: Shards, since: int) -> list[Game]:
    """The games whose public message is behind, if they are open or have ended since then."""
    query = f"""
        SELECT id FROM games
        WHERE finished_at IS NULL AND {ON_SHARDS} AND shown < revision AND message <> 0
        UNION ALL
        SELECT id FROM games
        WHERE finished_at >= $3 AND {ON_SHARDS} AND shown < revision AND message <> 0"""
    rows = await reader.fetch(query, shards.total, list(shards.ids), since)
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
