"""Everything about one person, a row at a time: it may be too much to hold."""

from collections.abc import AsyncIterator

from bot.domain.game import Game
from bot.storage.database import Transaction
from bot.storage.games import COLUMNS, game_from
from learner.board import Side


async def stream_rows(
    snapshot: Transaction, table: str, key: str, player: str
) -> AsyncIterator[dict[str, object]]:
    columns = [name for name in await snapshot.column_names(table) if name != key] or [key]
    query = f"SELECT {', '.join(columns)} FROM {table} WHERE {key} = $1"
    async for row in snapshot.stream(query, player):
        yield dict(zip(columns, row, strict=True))


async def stream_games(snapshot: Transaction, player: str) -> AsyncIterator[Game]:
    """The newest first, merged from the index of each side."""
    halves = (f"SELECT {COLUMNS} FROM games WHERE {side} = $1 AND {side} <> 'bot'" for side in Side)
    query = f"{' UNION ALL '.join(halves)} ORDER BY finished_at DESC"
    async for row in snapshot.stream(query, player):
        yield game_from(row)
