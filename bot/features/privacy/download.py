"""A person's data, as a file. It is written by a worker, on a connection of its own."""

import asyncio
import gzip
import io
import json
from collections.abc import AsyncIterator

from bot.db.database import Location, Transaction
from bot.db.schema import connect_to
from bot.erasure.store import personal_tables
from bot.games.game import Game, game_to_json
from bot.games.store import stream_games

NAME = "tinkertoe-data.json"
MEGABYTE = 2**20
LARGEST_UNCOMPRESSED = 10 * MEGABYTE

_to_json = json.JSONEncoder(ensure_ascii=False, default=bytes.hex).encode


# A name, and the contents.
DataFile = tuple[str, bytes]


def data_file(location: Location, player: str, largest: int) -> DataFile | None:
    """None if it would be over `largest` bytes even when compressed."""
    return asyncio.run(_pack(location, player, largest))


async def _pack(location: Location, player: str, largest: int) -> DataFile | None:
    packed, size = io.BytesIO(), 0
    async with connect_to(location) as database, database.transaction(read_only=True) as snapshot:
        with gzip.GzipFile(fileobj=packed, mode="wb", compresslevel=6) as file:
            async for text in _document(snapshot, player):
                size += file.write(text.encode())
                if packed.tell() > largest:
                    break
    if size <= min(largest, LARGEST_UNCOMPRESSED):
        return NAME, gzip.decompress(packed.getvalue())
    return (f"{NAME}.gz", packed.getvalue()) if packed.tell() <= largest else None


async def _document(snapshot: Transaction, player: str) -> AsyncIterator[str]:
    """One JSON object, in pieces: a list for each table, with a row to a line."""
    lists = {
        table: _own_rows(snapshot, table, key, player)
        for table, key in (await personal_tables(snapshot)).items()
    }
    lists["games"] = (_own_game(game, player) async for game in stream_games(snapshot, player))
    yield f'{{"id": {_to_json(player)}'
    for name, rows in lists.items():
        yield f',\n"{name}": ['
        separator = "\n "
        async for row in rows:
            yield separator + _to_json(row)
            separator = ",\n "
        yield "\n]"
    yield "}\n"


async def _own_rows(
    snapshot: Transaction, table: str, key: str, player: str
) -> AsyncIterator[dict[str, object]]:
    names = await snapshot.column_names(table)
    # An alias there is someone else's.
    columns = [name for name in names if name != key and not name.endswith("alias")] or [key]
    query = f"SELECT {', '.join(columns)} FROM {table} WHERE {key} = $1"
    async for row in snapshot.stream(query, player):
        yield dict(zip(columns, row, strict=True))


def _own_game(game: Game, player: str) -> dict[str, object]:
    name = game.x.name if game.x.id == player else game.o.name
    own = {"status": game.status, "server": str(game.place.server), "name": name}
    return game_to_json(game) | own
