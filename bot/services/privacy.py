"""A person's right to delete their data."""

from contextlib import suppress

from bot.domain.game import Game, Person
from bot.services.playing import GameService, OutOfDateError
from bot.storage.games import open_games_of
from bot.storage.privacy import erase_person


async def forget(service: GameService, person: Person) -> list[Game]:
    """Leaves the person's open games, and erases them. Returns those games, without them."""
    games = await open_games_of(service.database, person.id)
    for game in games:
        with suppress(OutOfDateError):
            await service.resign(game.id, person)
    await erase_person(service.database, person.id, service.clock())
    return [(await service.load(game.id))._replace(place=game.place) for game in games]
