"""Erasing a person from a database, and again if it turns out to be an older copy."""

import asyncio
import logging
import time

from bot.db.database import Database, Writer
from bot.db.ledger import Deletion
from bot.db.schema import stored_format
from bot.erasure.store import began_after, erase_portion, erase_the_rest, stored_people
from bot.players import deletions
from bot.runtime.clock import Clock, wall_clock

log = logging.getLogger(__name__)

# Earlier formats noted no deletions.
FIRST_FORMAT_WITH_DELETIONS = 2


async def erase(database: Writer, player: str, clock: Clock) -> None:
    """Finishes a deletion that has begun.

    Each step first checks that it has not been finished meanwhile, and the person begun afresh.
    """
    while True:
        async with database.transaction() as transaction:
            started = time.perf_counter()
            tombstones = await deletions.load_tombstones(transaction, [player])
            more = tombstones[player].erasing and await erase_portion(transaction, player, clock())
        if not more:
            break
        # Other writers get the database for twice as long as this had it.
        await asyncio.sleep(2 * (time.perf_counter() - started))
    async with database.transaction() as transaction:
        tombstone = (await deletions.hold_people(transaction, [player]))[player]
        if tombstone.erasing:
            await erase_the_rest(transaction, player, tombstone.alias, clock())
            await deletions.note_deletion(transaction, player, clock(), done=True)


async def deletions_in(database: Database) -> list[Deletion]:
    """Those that it knows of itself, whatever its format."""
    if await stored_format(database) < FIRST_FORMAT_WITH_DELETIONS:
        return []
    return await deletions.load_deletions(database)


async def update_ledger(database: Database) -> None:
    known = await deletions.load_deletions(database)
    await asyncio.to_thread(database.ledger.add_deletions, known)


async def missed_deletions(database: Database) -> list[Deletion]:
    """Those in the ledger that this database has not had, because it was copied before them."""
    # The ledger is written last and read first, so a deletion in progress never seems missed.
    listed = database.ledger.deletions()
    if not listed or await stored_format(database) < FIRST_FORMAT_WITH_DELETIONS:
        return list(listed)
    had = await deletions.moments_by_alias(database)
    forgotten = await deletions.forgotten_until(database)
    return [each for each in listed if each.moment > had.get(each.alias, forgotten)]


async def repeat_deletions(database: Database) -> int:
    """Makes the deletions that it has missed, and returns how many people that was.

    Someone who has come back since stays, even if the note of their deletion has been lost.
    """
    missed = await missed_deletions(database)
    if not missed:
        return 0
    asked = deletions.Register(missed)
    erased = 0
    for player in await stored_people(database):
        moment = asked.when(player)
        if moment and not await began_after(database, player, moment, wall_clock()):
            await _erase_as_of(database, player, moment)
            erased += 1
    await deletions.adopt_deletions(database, missed)
    await database.scrub()
    return erased


async def _erase_as_of(database: Database, player: str, moment: int) -> None:
    async with database.transaction() as transaction:
        # Dated just before, it still counts as missed if this process dies before the end.
        await deletions.note_deletion(transaction, player, moment - 1, done=False)
    await erase(database, player, lambda: moment)


async def keep_in_step(database: Database) -> None:
    """Gives the database and its ledger each the deletions that only the other has."""
    erased = await repeat_deletions(database)
    if erased:
        log.warning(
            "The database is an older copy. People who had deleted their data since, "
            "and are deleted again: %d",
            erased,
        )
    await update_ledger(database)
