"""Events, their players' cards, and who holds their roles."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from bot.db.database import Reader, Row, Transaction, Writer, placeholders, write
from bot.features.events.rules import CardEntry, Event, JobState
from bot.players.deletions import is_deleted
from bot.players.servers import Shards
from bot.runtime.clock import SECOND

COLUMNS = ", ".join(Event._fields)
# A game that ended just in time may still be on its way into the database.
SETTLING = SECOND // 2


class Holder(NamedTuple):
    """Someone who was given an event's role."""

    server: int
    role: int
    player: str


class Filed(NamedTuple):
    """An entry, and whose card it is on. In a duel, a new one has the opponent's `alias`."""

    event: Event
    player: str
    entry: CardEntry
    alias: str = ""


def event_from(row: Row) -> Event:
    *details, handover, announcement = row
    return Event._make([*details, JobState(handover), JobState(announcement)])


async def _select(reader: Reader, where: str, *values: object) -> list[Event]:
    rows = await reader.fetch(f"SELECT {COLUMNS} FROM events WHERE {where}", *values)
    return [event_from(row) for row in rows]


async def load_event(reader: Reader, key: str) -> Event | None:
    found = await _select(reader, "id = $1", key)
    return found[0] if found else None


async def running_events(reader: Reader, servers: Iterable[int], now: int) -> dict[int, Event]:
    where = "server = ANY($1) AND ends_at > $2 AND podium IS NULL"
    return {event.server: event for event in await _select(reader, where, list(servers), now)}


async def latest_event(reader: Reader, server: int) -> Event | None:
    found = await _select(reader, "server = $1 ORDER BY started_at DESC LIMIT 1", server)
    return found[0] if found else None


async def add_event(transaction: Transaction, event: Event) -> None:
    """It takes the place of the server's events that have been wound up."""
    done = await transaction.fetch(
        "DELETE FROM events WHERE server = $1 AND due_at IS NULL RETURNING id", event.server
    )
    keys = [key for (key,) in done]
    await transaction.execute("DELETE FROM event_games WHERE event = ANY($1)", keys)
    await transaction.execute("DELETE FROM event_totals WHERE event = ANY($1)", keys)
    insert = f"INSERT INTO events ({COLUMNS}, due_at) VALUES ({placeholders(len(event) + 1)})"
    await transaction.execute(insert, *event, event.ends_at)


async def save_message(database: Writer, event: Event, message: int) -> None:
    await write(database, "UPDATE events SET message = $2 WHERE id = $1", event.id, message)


async def end_event(database: Writer, server: int, now: int) -> bool:
    """False if none was running."""
    ended = await write(
        database,
        "UPDATE events SET ends_at = $2, due_at = $2 WHERE server = $1 AND ends_at > $2 "
        "RETURNING 1",
        server,
        now,
    )
    return bool(ended)


async def ended_events(reader: Reader, shards: Shards, now: int) -> list[str]:
    """The ids of those that are still to be wound up. Only one process serves a shard."""
    rows = await reader.fetch(
        "SELECT id FROM events WHERE due_at <= $1 AND ends_at <= $1 "
        "AND (server >> 22) % $2 = ANY($3) ORDER BY due_at",
        now - SETTLING,
        shards.total,
        list(shards.ids),
    )
    return [key for (key,) in rows]


async def save_job_states(database: Writer, event: Event) -> None:
    """An event with no job left is due no more."""
    waiting = JobState.WAITING in (event.handover, event.announcement)
    await write(
        database,
        "UPDATE events SET handover = $2, announcement = $3, due_at = $4 WHERE id = $1",
        event.id,
        event.handover,
        event.announcement,
        event.ends_at if waiting else None,
    )


async def load_cards(
    reader: Reader, entrants: Collection[tuple[Event, str]]
) -> dict[tuple[str, str], list[CardEntry]]:
    """By an event's id and a person's. Only the game stores who the opponent is."""
    rows = await reader.fetch(
        """
        SELECT event, player, game, COALESCE(level, CASE WHEN x = player THEN o ELSE x END),
            draw_points, points, line
        FROM event_games JOIN games ON games.id = game
        WHERE event = ANY($1) AND player = ANY($2)
        """,
        list({event.id for event, _ in entrants}),
        list({player for _, player in entrants}),
    )
    cards = defaultdict(list)
    for event, player, *entry in rows:
        cards[event, player].append(CardEntry(*entry))
    return cards


async def add_entries(transaction: Transaction, new: list[Filed]) -> None:
    await transaction.execute_many(
        """
        INSERT INTO event_games (
            event, player, game, server, draw_points, opponent_alias, points, line, scored_at
        ) VALUES ($1, $2, $3, $4, $5, $6, 0, '', 0) ON CONFLICT DO NOTHING
        """,
        [
            (event.id, player, entry.game, event.server, entry.draw_points, alias)
            for event, player, entry, alias in new
        ],
    )
    await transaction.execute_many(
        "INSERT INTO event_totals (event, player, server) VALUES ($1, $2, $3) "
        "ON CONFLICT DO NOTHING",
        [(filed.event.id, filed.player, filed.event.server) for filed in new],
    )


async def save_points(transaction: Transaction, scored: list[Filed], now: int) -> None:
    await transaction.execute_many(
        "UPDATE event_games SET points = $4, line = $5, scored_at = $6 "
        "WHERE event = $1 AND player = $2 AND game = $3",
        [
            (event.id, player, entry.game, entry.points, entry.line, now)
            for event, player, entry, _ in scored
        ],
    )


async def delete_entries(transaction: Transaction, dropped: list[Filed]) -> None:
    await transaction.execute_many(
        "DELETE FROM event_games WHERE event = $1 AND player = $2 AND game = $3",
        [(event.id, player, entry.game) for event, player, entry, _ in dropped],
    )


async def add_holder(database: Writer, holder: Holder, event: Event) -> set[Holder]:
    """Returns all who hold the role: nobody, if the winner has deleted their data meanwhile."""
    async with database.transaction() as transaction:
        if await is_deleted(transaction, holder.player, event.started_at):
            return set()
        await transaction.execute(
            "INSERT INTO role_holders VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", *holder
        )
        rows = await transaction.fetch(
            "SELECT server, role, player FROM role_holders WHERE server = $1 AND role = $2",
            holder.server,
            holder.role,
        )
        return {Holder(*row) for row in rows}


async def delete_holder(database: Writer, holder: Holder) -> None:
    await write(
        database,
        "DELETE FROM role_holders WHERE server = $1 AND role = $2 AND player = $3",
        *holder,
    )
