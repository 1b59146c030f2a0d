"""An event's table. Each card's sum is stored, so that a game costs the same in any event.

It is in the order of points, then of fewer games, then of who got there first, and last of ids.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from zlib import crc32

from bot.db.database import Reader, Transaction, join_numbers, split_numbers
from bot.features.events.rules import LISTED, Event, EventTable, Total
from bot.features.events.store import Filed
from bot.players.person import DELETED, Person
from bot.players.store import load_people

# The place of the total `t`: the stored one if the event is over, or else by counting.
PLACE = """
    CASE WHEN t.place > 0 THEN t.place ELSE 1 + (
        SELECT COUNT(*) FROM event_totals o
        WHERE o.event = t.event AND o.games > 0 AND o.points >= t.points AND (
            o.points > t.points
            OR (o.games, o.last_scored, o.player) < (t.games, t.last_scored, t.player)
        )
    ) END
"""
# A removed player's card is empty, and points that were won from one are void. The alias finds an
# opponent who has deleted their data since, and the record one from before aliases were stored.
RECOUNT = """
    UPDATE event_totals SET (points, games, last_scored) = (
        SELECT
            COALESCE(SUM(CASE WHEN r.alias IS NULL AND opponent.id IS NULL THEN g.points END), 0),
            COUNT(*),
            COALESCE(MAX(g.scored_at), 0)
        FROM event_games g
        JOIN players p ON p.id = g.player AND p.server = g.server AND p.listed = 1
        LEFT JOIN removals r ON r.alias = g.opponent_alias AND r.server = g.server
        LEFT JOIN games ON games.id = g.game
        LEFT JOIN players opponent ON opponent.server = g.server AND opponent.listed = 0
            AND opponent.id = CASE WHEN games.x = g.player THEN games.o ELSE games.x END
        WHERE g.event = $1 AND g.player = $2
    )
    WHERE event = $1 AND player = $2
"""


async def recount(transaction: Transaction, entries: Iterable[Filed]) -> None:
    """Adds up the cards that these entries are on, or have come off."""
    changed = {(filed.event.id, filed.player) for filed in entries}
    await transaction.execute_many(RECOUNT, sorted(changed))


async def rebuild_total(transaction: Transaction, key: Mapping[str, str]) -> None:
    """Adds up a card again, for a row that was damaged."""
    await transaction.execute(
        "INSERT INTO event_totals (event, player, server) SELECT DISTINCT event, player, server "
        "FROM event_games WHERE event = $1 AND player = $2 ON CONFLICT DO NOTHING",
        key["event"],
        key["player"],
    )
    await transaction.execute(RECOUNT, key["event"], key["player"])


async def follow_removals(transaction: Transaction, events: Collection[Event]) -> None:
    """Counts every card again where the managers have removed or restored someone since."""
    rows = await transaction.fetch(
        """
        SELECT events.id, events.removals, COALESCE(removals.alias, '')
        FROM events LEFT JOIN removals ON removals.server = events.server
        WHERE events.id = ANY($1) AND podium IS NULL ORDER BY removals.alias
        """,
        [event.id for event in events],
    )
    stored = {}
    aliases: dict[str, str] = defaultdict(str)
    for key, checksum, alias in rows:
        stored[key] = checksum
        aliases[key] += alias
    for key, removed in aliases.items():
        checksum = crc32(removed.encode())
        if checksum != stored[key]:
            await transaction.execute(
                "UPDATE events SET removals = $2 WHERE id = $1", key, checksum
            )
            cards = await transaction.fetch(
                "SELECT event, player FROM event_totals WHERE event = $1", key
            )
            await transaction.execute_many(RECOUNT, [tuple(card) for card in cards])


async def load_places(
    reader: Reader, entrants: Collection[tuple[Event, str]]
) -> dict[tuple[str, str], int]:
    """By an event's id and a person's. Someone who is not in the table is left out."""
    rows = await reader.fetch(
        f"""
        SELECT event, player, {PLACE} FROM event_totals t
        WHERE event = ANY($1) AND player = ANY($2) AND games > 0
        """,
        list({event.id for event, _ in entrants}),
        list({player for _, player in entrants}),
    )
    return {(event, player): place for event, player, place in rows}


async def load_table(reader: Reader, event: Event, player: str = "") -> EventTable:
    rows = await reader.fetch(
        f"""
        WITH leaders AS (
            SELECT player FROM event_totals WHERE event = $1 AND games > 0
            ORDER BY points DESC, games, last_scored, player LIMIT $2
        )
        SELECT {PLACE}, player, points, games, last_scored FROM event_totals t
        WHERE event = $1 AND games > 0 AND player IN (SELECT player FROM leaders UNION SELECT $3)
        """,
        event.id,
        LISTED,
        player,
    )
    people = await load_people(reader, [row[1] for row in rows], event.server)
    totals = {place: Total(place, people[key], *rest) for place, key, *rest in rows}
    own = next((total for total in totals.values() if total.person.id == player), None)
    # A winner who has deleted their data since leaves their place to nobody.
    for (podium,) in await reader.fetch("SELECT podium FROM events WHERE id = $1", event.id):
        for place, points in enumerate(split_numbers(podium or ""), 1):
            totals.setdefault(place, Total(place, Person(DELETED, ""), points, games=0))
    return EventTable(event, [totals[place] for place in sorted(totals)][:LISTED], own)


async def make_final(transaction: Transaction, event: Event) -> None:
    """After this, no removal and no deletion changes anyone's place."""
    points = [total.points for total in (await load_table(transaction, event)).winners]
    is_news = await transaction.fetch(
        "UPDATE events SET podium = $2 WHERE id = $1 AND podium IS NULL RETURNING 1",
        event.id,
        join_numbers(points),
    )
    if is_news:
        await transaction.execute(
            """
            UPDATE event_totals SET place = ranked.place FROM (
                SELECT player,
                    ROW_NUMBER() OVER (ORDER BY points DESC, games, last_scored, player) AS place
                FROM event_totals WHERE event = $1 AND games > 0
            ) AS ranked
            WHERE event = $1 AND event_totals.player = ranked.player
            """,
            event.id,
        )
