"""A person's right to delete their data."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from bot.db.database import Writer
from bot.errors import RefusedError
from bot.features.privacy.store import (
    erase_portion,
    erase_the_rest,
    forget_messages,
    hold_latest_games,
    leave_games,
    stored_people,
)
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
    # The name leaves these games before their boards, so that no later click can show it again.
    since = tombstone.deleted_at or 0
    async with database.transaction() as transaction:
        latest = await hold_latest_games(transaction, player, since)
        if (await deletions.hold_people(transaction, [player]))[player].erasing:
            await leave_games(transaction, player, latest, service.clock())
    ended = await games_since(database, DELETED, since)
    if show:
        await asyncio.gather(*map(show, ended))
    await forget_messages(database, [game.id for game in ended])
    await _erase(database, player, service.clock)
    await database.scrub()


async def repeat_deletions(service: GameService, known: deletions.Register) -> int:
    """In an older copy of the database that `known` is from. Returns how many people that was."""
    database, theirs = service.database, await deletions.load_register(service.database)
    due = {
        player: moment
        for player in await stored_people(database)
        if (moment := known.when(player)) > theirs.when(player)
    }
    await deletions.adopt_register(database, known)
    for player, moment in due.items():
        await begin_deletion(service, player)
        await finish_deletion(service, player)
        async with database.transaction() as transaction:
            await deletions.note_deletion(transaction, player, moment, done=True)
    return len(due)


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
