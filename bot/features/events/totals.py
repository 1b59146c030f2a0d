"""An event's table. Each card's sum is stored, so that a game costs the same in any event."""

from zlib import crc32

from bot.db.database import Reader, Transaction, join_numbers, split_numbers
from bot.features.events.rules import LISTED, Event, EventTable, Total
from bot.players.person import DELETED, EVERYWHERE, Person

# By points; then whoever needed fewer games, and then whoever got there first.
IN_ORDER = "ORDER BY points DESC, games, last_scored, player"
PLACE = (
    "SELECT COUNT(*) + 1 FROM event_totals o WHERE o.event = t.event AND o.games > 0 "
    "AND o.points >= t.points AND (o.points > t.points "
    "OR (o.games, o.last_scored, o.player) < (t.games, t.last_scored, t.player))"
)
WON_FROM_THE_REMOVED = (
    "g.points > 0 AND opponent_alias <> '' AND ("
    "EXISTS (SELECT 1 FROM removals WHERE alias = opponent_alias AND server = $2) OR "
    "EXISTS (SELECT 1 FROM games JOIN players ON players.server = $2 AND listed = 0 "
    "AND players.id = CASE WHEN x = g.player THEN o ELSE x END WHERE games.id = game))"
)
# Without the people who are off the server's rankings, or any points won from them.
RECOUNT = (
    "UPDATE event_totals SET (points, games, last_scored) = (SELECT "
    f"COALESCE(SUM(CASE WHEN {WON_FROM_THE_REMOVED} THEN 0 ELSE g.points END), 0), "
    "COUNT(*), COALESCE(MAX(scored_at), 0) FROM event_games g "
    "JOIN players p ON p.id = g.player AND p.server = $2 AND p.listed = 1 "
    "WHERE g.event = $1 AND g.player = event_totals.player) WHERE event = $1"
)


async def follow_removals(transaction: Transaction, event: Event) -> None:
    """Counts every card again if the managers have removed or restored someone since."""
    removed = "SELECT alias FROM removals WHERE server = $1 ORDER BY alias"
    aliases = "".join(alias for (alias,) in await transaction.fetch(removed, event.server))
    if await transaction.fetch(
        "UPDATE events SET removals = $2 WHERE id = $1 AND podium IS NULL "
        "AND (removals <> $2 OR removals IS NULL) RETURNING 1",
        event.id, crc32(aliases.encode()),
    ):  # fmt: skip
        await transaction.execute(RECOUNT, event.id, event.server)


async def recount(transaction: Transaction, event: Event, players: list[str]) -> None:
    await transaction.execute_many(
        "INSERT INTO event_totals (event, player, server) VALUES ($1, $2, $3) "
        "ON CONFLICT DO NOTHING",
        ((event.id, player, event.server) for player in players),
    )
    await transaction.execute(f"{RECOUNT} AND player = ANY($3)", event.id, event.server, players)


async def _select(reader: Reader, event: Event, rest: str, *values: object) -> list[Total]:
    names = "SELECT {} FROM players WHERE id = t.player AND server = {}".format
    rows = await reader.fetch(
        f"SELECT COALESCE(NULLIF(place, 0), ({PLACE})), player, ({names('name', 't.server')}), "
        f"({names('account', EVERYWHERE)}), points, games FROM event_totals t "
        f"WHERE event = $1 AND games > 0 {rest}",
        event.id, *values,
    )  # fmt: skip
    return [Total(row[0], Person(*row[1:4]), *row[4:]) for row in rows]


async def totals_of(reader: Reader, event: Event, players: list[str]) -> dict[str, Total]:
    """Someone who is not in the table is left out."""
    found = await _select(reader, event, "AND player = ANY($2)", players)
    return {total.person.id: total for total in found}


async def load_table(reader: Reader, event: Event, player: str = "") -> EventTable:
    first = f"SELECT player FROM event_totals WHERE event = $1 AND games > 0 {IN_ORDER} LIMIT $2"
    totals = {t.place: t for t in await _select(reader, event, f"AND player IN ({first})", LISTED)}
    # A winner who has deleted their data since leaves their place to nobody.
    for (podium,) in await reader.fetch("SELECT podium FROM events WHERE id = $1", event.id):
        for place, points in enumerate(split_numbers(podium or ""), 1):
            totals.setdefault(place, Total(place, Person(DELETED, ""), points, 0))
    own = (await totals_of(reader, event, [player])).get(player)
    return EventTable(event, [totals[place] for place in sorted(totals)][:LISTED], own)


async def make_final(transaction: Transaction, event: Event) -> None:
    """After this, no removal and no deletion changes anyone's place."""
    points = [total.points for total in (await load_table(transaction, event)).winners]
    if await transaction.fetch(
        "UPDATE events SET podium = $2 WHERE id = $1 AND podium IS NULL RETURNING 1",
        event.id, join_numbers(points),
    ):  # fmt: skip
        await transaction.execute(
            "UPDATE event_totals SET place = number FROM ("
            f"SELECT player AS id, ROW_NUMBER() OVER ({IN_ORDER}) AS number FROM event_totals "
            "WHERE event = $1 AND games > 0) AS ranked WHERE event = $1 AND player = id",
            event.id,
        )
