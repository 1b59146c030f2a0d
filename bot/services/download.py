"""A person's data, as a file."""

import gzip
import json

from bot.domain.game_json import game_to_json
from bot.storage.database import Database
from bot.storage.games import all_games_of
from bot.storage.privacy import personal_rows


async def data_file(reader: Database, player: str, largest: int) -> tuple[str, bytes]:
    """A file's name and contents. It is compressed if it would be larger than `largest`."""
    games = [
        game_to_json(game) | {"status": game.status, "server": str(game.place.server)}
        for game in await all_games_of(reader, player)
    ]
    everything = {"id": player, **await personal_rows(reader, player), "games": games}
    data = json.dumps(everything, ensure_ascii=False, indent=1, default=bytes.hex).encode()
    name = "tinkertoe-data.json"
    return (name, data) if len(data) <= largest else (name + ".gz", gzip.compress(data))
