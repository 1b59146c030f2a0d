"""A person's right to delete their data."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from bot.db.database import Writer
from bot.errors import RefusedError
from bot.features.privacy.store import erase_portion, erase_the_rest
from bot.games.game import Game
from bot.games.service import GameService, OutOfDateError
from bot.games.store import games_since, open_games_of
from bot.players import deletions
from bot.players.person import DELETED, Person
from bot.runtime.clock import Clock

# Brings a game's message up to date.
Show = Callable[[Game], Awaitable[object]]


async def begin_deletion(service: GameService, player: str) -> None:
    """From here on it will be done, whatever happens to this process."""
    async with service.database.transaction() as transaction:
        await deletions.note_deletion(transaction, player, service.clock(), done=False)


async def finish_deletion(service: GameService, player: str, show: Show | None = None) -> None:
    """Leaves the person's open games, and erases them. It can be cut short and called again."""
    database = service.database
    tombstone = (await deletions.load_tombstones(database, [player])).get(player)
    if not tombstone or not tombstone.erasing:
        return
    for game in await open_games_of(database, player):
        with suppress(OutOfDateError, RefusedError):
            await service.resign(game.id, Person(player, ""))
    if show:  # now, since erasing a game also erases where its message is
        ended = await games_since(database, player, tombstone.deleted_at or 0)
        await asyncio.gather(*(show(_without(player, game)) for game in ended))
    await _erase(database, player, service.clock)
    await database.scrub()


def _without(player: str, game: Game) -> Game:
    side = game.side_of(player)
    assert side
    return game.seated(side, Person(DELETED, ""))._replace(shown=-1)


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
            await erase_the_rest(transaction, player, tombstone.alias, clock())
            await deletions.note_deletion(transaction, player, clock(), done=True)
