"""A person's right to delete their data."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from bot.erasure.service import erase, update_ledger
from bot.erasure.store import forget_messages, hold_latest_games, leave_games
from bot.errors import RefusedError
from bot.features.privacy.store import owe_roles
from bot.games.game import Game
from bot.games.service import GameService, OutOfDateError
from bot.games.store import games_since, open_games_of
from bot.players import deletions
from bot.players.person import DELETED, Person
from bot.runtime.clock import SECOND

# A deletion that began this long ago is taken up by any process.
LEFT_UNFINISHED = 5 * SECOND

# Brings a game's message up to date.
Show = Callable[[Game], Awaitable[object]]


async def begin_deletion(service: GameService, player: str) -> None:
    """From here on it will be done, whatever happens to this process."""
    now = service.clock()
    async with service.database.transaction() as transaction:
        await deletions.note_deletion(transaction, player, now, done=False)
        await owe_roles(transaction, player, now, due_at=now + LEFT_UNFINISHED)
    await update_ledger(service.database)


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
    await erase(database, player, service.clock)
    await update_ledger(database)
    await database.scrub()
