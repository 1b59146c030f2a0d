"""Events, their players' cards, and who holds their roles."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from bot.db.database import Reader, Transaction, Writer, placeholders, write
from bot.features.events.rules import CardEntry, Event, JobState
from bot.players.deletions import is_deleted
from bot.players.servers import Shards
from bot.runtime.clock import SECOND

COLUMNS = ", ".join(Event._fields)
# A game that ended just in time may still be on its way into the database.
SETTLING = SECOND // 2
TRY_AGAIN_AFTER = 20 * SECOND


class Holder(NamedTuple):
    server: int
    role: int
    player: str


async def _select(reader: Reader, where: str, *values: object) -> list[Event]:
    rows = await reader.fetch(f"SELECT {COLUMNS} FROM events WHERE {where}", *values)
    return [Event._make([*row[:-2], *map(JobState, row[-2:])]) for row in rows]


async def running_events(reader: Reader, servers: Iterable[int], now: int) -> dict[int, Event]:
    where = "server = ANY($1) AND ends_at > $2 AND podium IS NULL"
    return {event.server: event for event in await _select(reader, where, list(servers), now)}


async def latest_event(reader: Reader, server: int) -> Event | None:
    found = await _select(reader, "server = $1 ORDER BY started_at DESC LIMIT 1", server)
    return found[0] if found else None


async def add_event(transaction: Transaction, event: Event) -> None:
    """It takes the place of the server's events that have been wound up."""
    server, done = event.server, "FROM events WHERE server = $1 AND due_at IS NULL"
    for table in ("event_games", "event_totals"):
        await transaction.execute(f"DELETE FROM {table} WHERE event IN (SELECT id {done})", server)
    await transaction.execute(f"DELETE {done}", server)
    insert = f"INSERT INTO events ({COLUMNS}, due_at) VALUES ({placeholders(len(event) + 1)})"
    await transaction.execute(insert, *event, event.ends_at)


async def end_event(database: Writer, server: int, now: int) -> bool:
    """False if none was running."""
    ended = await write(
        database,
        "UPDATE events SET ends_at = $2, due_at = $2 WHERE server = $1 AND ends_at > $2 "
        "RETURNING 1",
        server, now,
    )  # fmt: skip
    return bool(ended)


async def claim_ended(database: Writer, shards: Shards, now: int) -> list[Event]:
    """Events to wind up. One whose jobs are not all saved as over comes back in a while.

    Only one process serves a shard, so nobody else can be given them.
    """
    where = "due_at <= $1 AND (server >> 22) % $2 = ANY($3) ORDER BY due_at LIMIT 10"
    if due := await _select(database, where, now - SETTLING, shards.total, list(shards.ids)):
        async with database.transaction() as transaction:
            later = ((event.id, now + TRY_AGAIN_AFTER) for event in due)
            await transaction.execute_many("UPDATE events SET due_at = $2 WHERE id = $1", later)
    return due


async def save_job_states(database: Writer, event: Event) -> None:
    await write(
        database,
        "UPDATE events SET handover = $2, announcement = $3, "
        "due_at = CASE WHEN $4 IN ($2, $3) THEN due_at END WHERE id = $1",
        event.id, event.handover, event.announcement, JobState.WAITING,
    )  # fmt: skip


async def load_cards(
    reader: Reader, event: Event, players: list[str]
) -> dict[str, list[CardEntry]]:
    """The opponent is read from the game, so that only one place holds their id."""
    rows = await reader.fetch(
        "SELECT player, game, COALESCE(level, CASE WHEN x = player THEN o ELSE x END), "
        "draw_points, points, line FROM event_games JOIN games ON games.id = game "
        "WHERE event = $1 AND player = ANY($2)",
        event.id,
        players,
    )
    cards = defaultdict(list)
    for player, *entry in rows:
        cards[player].append(CardEntry(*entry))
    return cards


async def save_entry(
    transaction: Transaction, event: Event, player: str, entry: CardEntry, now: int, alias: str = ""
) -> None:
    """`alias` is the opponent's, and is stored only with a new entry."""
    await transaction.execute(
        "INSERT INTO event_games VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) "
        "ON CONFLICT (event, player, game) DO UPDATE SET points = $6, line = $7, scored_at = $8",
        event.id, player, entry.game, event.server, entry.draw_points, entry.points, entry.line,
        now if entry.points else 0, alias,
    )  # fmt: skip


async def delete_entry(transaction: Transaction, event: Event, player: str, game: str) -> None:
    await transaction.execute(
        "DELETE FROM event_games WHERE event = $1 AND player = $2 AND game = $3",
        event.id, player, game,
    )  # fmt: skip


async def held_by(reader: Reader, player: str) -> list[Holder]:
    rows = await reader.fetch("SELECT * FROM role_holders WHERE player = $1", player)
    return [Holder(*row) for row in rows]


async def add_holder(database: Writer, holder: Holder, event: Event) -> set[Holder]:
    """Returns all who hold the role: nobody, if the winner has deleted their data meanwhile."""
    async with database.transaction() as transaction:
        if await is_deleted(transaction, holder.player, event.started_at):
            return set()
        await transaction.execute(
            "INSERT INTO role_holders VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", *holder
        )
        same_role = "SELECT * FROM role_holders WHERE server = $1 AND role = $2"
        return {Holder(*row) for row in await transaction.fetch(same_role, *holder[:2])}


async def delete_holder(database: Writer, holder: Holder) -> None:
    await write(
        database,
        "DELETE FROM role_holders WHERE server = $1 AND role = $2 AND player = $3",
        *holder,
    )
