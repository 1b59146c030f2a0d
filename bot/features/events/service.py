"""Contests on a server: starting one, reading its table, and who may not take part."""

from collections.abc import Collection

from bot.db.database import Reader, Writer
from bot.errors import RefusedError
from bot.features.events import store, totals
from bot.features.events.rules import Event, EventTable
from bot.players.deletions import load_tombstones
from bot.players.person import Listing
from bot.players.servers import note_use
from bot.players.store import load_records


async def start_event(database: Writer, event: Event) -> None:
    async with database.transaction() as transaction:
        await transaction.wait_for_turn(f"event {event.server}")
        if await store.running_events(transaction, [event.server], event.started_at):
            raise RefusedError("refused.event_running")
        await note_use(transaction, [event.server], event.started_at)
        await store.add_event(transaction, event)


async def scores_of(
    database: Writer, event: Event, player: str = "", final: bool = False
) -> EventTable:
    """The event's table, with this player's row. Once it is asked for as `final`, it stands."""
    async with database.transaction() as transaction:
        await transaction.wait_for_turn(f"event {event.server}")
        await totals.follow_removals(transaction, [event])
        if final:
            await totals.make_final(transaction, event)
        return await totals.load_table(transaction, event, player)


async def sitting_out(
    reader: Reader, entrants: Collection[tuple[Event, str]]
) -> set[tuple[Event, str]]:
    """Those who were removed by the managers, or threw a card away with their data."""
    records = await load_records(reader, [(player, event.server) for event, player in entrants])
    tombstones = await load_tombstones(reader, [player for _, player in entrants])
    out = set()
    for event, player in entrants:
        record, tombstone = records.get((player, event.server)), tombstones.get(player)
        was_removed = record and record.listing is Listing.REMOVED
        has_deleted = tombstone and tombstone.overtook(event.started_at, grace=0)
        if was_removed or has_deleted:
            out.add((event, player))
    return out
