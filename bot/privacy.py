"""A person's right to see and to delete their data."""

import gzip
import json
from contextlib import suppress

from bot.game import Game, Person
from bot.game_lines import game_to_json
from bot.games import GameService, OutOfDateError
from bot.storage.database import Reader
from bot.storage.games import all_games_of, open_games_of
from bot.storage.privacy import erase_person, personal_rows


async def data_file(reader: Reader, player: str, largest: int) -> tuple[str, bytes]:
    """A file's name and contents. It is compressed if it would be larger than `largest`."""
    games = [
        game_to_json(game) | {"status": game.status, "server": str(game.place.server)}
        for game in await all_games_of(reader, player)
    ]
    everything = {"id": player, **await personal_rows(reader, player), "games": games}
    data = json.dumps(everything, ensure_ascii=False, indent=1).encode()
    name = "tinkertoe-data.json"
    return (name, data) if len(data) <= largest else (name + ".gz", gzip.compress(data))


async def forget(service: GameService, person: Person) -> list[Game]:
    """Leaves the person's open games, and erases them. Returns those games, without them."""
    games = await open_games_of(service.database, person.id)
    for game in games:
        with suppress(OutOfDateError):
            await service.leave(game, person)
    await erase_person(service.database, person.id, service.clock())
    return [(await service.load(game.id))._replace(place=game.place) for game in games]
