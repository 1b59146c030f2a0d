"""A person's right to delete their data."""

import asyncio
import time
from contextlib import suppress

from bot.db.database import Writer
from bot.errors import RefusedError
from bot.features.privacy.store import drop_expired_tombstones, erase_portion, erase_the_rest
from bot.games.game import Game
from bot.games.service import GameService, OutOfDateError
from bot.games.store import open_games_of
from bot.players import deletions
from bot.players.person import Person
from bot.runtime.clock import MINUTE, Clock


async def forget(service: GameService, person: Person) -> list[Game]:
    """Leaves the person's open games, and erases them. Returns those games, without them."""
    async with service.database.transaction() as transaction:
        await deletions.note_deletion(transaction, person.id, service.clock(), done=False)
    games = await open_games_of(service.database, person.id)
    for game in games:
        with suppress(OutOfDateError, RefusedError):
            await service.resign(game.id, person)
    await _erase(service.database, person.id, service.clock)
    await service.database.scrub()
    return [(await service.load(game.id))._replace(place=game.place) for game in games]


async def _erase(database: Writer, player: str, clock: Clock) -> None:
    """Each step first checks that another press has not finished the job, and they begun afresh."""
    more = True
    while more:
        async with database.transaction() as transaction:
            started = time.perf_counter()
            tombstones = await deletions.load_tombstones(transaction, [player])
            more = tombstones[player].erasing and await erase_portion(transaction, player, clock())
        # Other writers get the database for twice as long as this had it.
        await asyncio.sleep(2 * more * (time.perf_counter() - started))
    async with database.transaction() as transaction:
        tombstone = (await deletions.hold_people(transaction, [player]))[player]
        if tombstone.erasing:
            await erase_the_rest(transaction, player, tombstone.alias)
            await deletions.note_deletion(transaction, player, clock(), done=True)


async def tidy_deletions(service: GameService) -> None:
    """Finishes those that a crash cut short, and forgets those of long ago."""
    for player in await deletions.being_erased(service.database, service.clock() - MINUTE):
        await forget(service, Person(player, ""))
    await drop_expired_tombstones(service.database, service.clock())
