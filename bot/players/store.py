"""People's names, records and preferences."""

from collections.abc import Collection, Iterable, Mapping
from itertools import product
from typing import NamedTuple

from bot.db.database import Reader, Transaction, Writer
from bot.players.deletions import is_deleted
from bot.players.person import EVERYWHERE, Listing, Person, PlayerKey, Record


class Arrival(NamedTuple):
    """A person on a server. Only a `current` name replaces the stored one.

    `started` is when they started a game themselves, as `side`, or 0.
    """

    person: Person
    server: int
    current: bool = True
    side: str = "o"
    started: int = 0


def _listing(server: int, listed: int) -> Listing:
    if listed:
        return Listing.SHOWN
    return Listing.NOT_JOINED if server == EVERYWHERE else Listing.REMOVED


async def load_records(reader: Reader, keys: Iterable[PlayerKey]) -> dict[PlayerKey, Record]:
    keys = list(keys)
    if not keys:
        return {}
    rows = await reader.fetch(
        """
        SELECT id, server, name, listed, won, drawn, lost, last_result, streak, most_wins_in_a_row,
            last_side, last_started, account
        FROM players WHERE id = ANY($1) AND server = ANY($2)
        """,
        list({player for player, _ in keys}),
        list({server for _, server in keys}),
    )
    return {
        (player, server): Record(name, _listing(server, listed), *rest)
        for player, server, name, listed, *rest in rows
    }


async def load_record(reader: Reader, player: str, server: int) -> Record | None:
    return (await load_records(reader, [(player, server)])).get((player, server))


async def load_people(reader: Reader, players: Collection[str], server: int) -> dict[str, Person]:
    """These people, with the names that a table may show. One that it may not is empty.

    Outside a server that is never a nickname, nor the name of someone who has left the ranking.
    """
    records = await load_records(reader, product(players, (server, EVERYWHERE)))
    people = {}
    for player in players:
        everywhere = records.get((player, EVERYWHERE), Record())
        if server == EVERYWHERE:
            name = everywhere.account if everywhere.listed else ""
        else:
            name = records.get((player, server), Record()).name
        people[player] = Person(player, name, everywhere.account)
    return people


async def removed_players(reader: Reader, server: int) -> list[Person]:
    """Those whom its managers have removed, unless they have deleted their data."""
    rows = await reader.fetch(
        "SELECT id, name FROM players WHERE server = $1 AND server <> 0 AND listed = 0", server
    )
    return sorted(Person(*row) for row in rows)


def _names(person: Person, server: int) -> tuple[str, str]:
    """The `name` and `account` of a record. Only the record for everywhere has an account."""
    if server == EVERYWHERE:
        return person.account or person.name, person.account
    return person.name, ""


async def enrol(transaction: Transaction, arrivals: Iterable[Arrival]) -> None:
    """Creates or renames people's records.

    This locks their rows, in one order, so that two processes never count on the same record.
    """
    rows = []
    for person, server, current, side, started in arrivals:
        name, account = _names(person, server)
        listed = server != EVERYWHERE
        rows.append((person.id, server, name, account, int(listed), int(current), side, started))
    await transaction.execute_many(
        """
        INSERT INTO players (id, server, name, account, listed, last_side, last_started)
        VALUES ($1, $2, $3, $4, $5, $7, $8)
        ON CONFLICT (id, server) DO UPDATE SET
            name = CASE WHEN $6 = 1 THEN $3 ELSE players.name END,
            account = CASE WHEN $6 = 1 AND $4 <> '' THEN $4 ELSE players.account END,
            last_side = CASE WHEN $8 > 0 THEN $7 ELSE players.last_side END,
            last_started = CASE WHEN $8 > 0 THEN $8 ELSE players.last_started END
        """,
        sorted(rows, key=lambda row: row[:2]),
    )


async def stale_names(reader: Reader, person: Person, server: int) -> list[int]:
    """The servers, of this one and `EVERYWHERE`, that know the person by an earlier name."""
    records = await load_records(reader, [(person.id, EVERYWHERE), (person.id, server)])
    return sorted(
        scope
        for (_, scope), record in records.items()
        if (record.name, record.account) != _names(person, scope)
    )


async def rename(transaction: Transaction, person: Person, servers: list[int]) -> None:
    await transaction.execute_many(
        "UPDATE players SET name = $3, account = $4 WHERE id = $1 AND server = $2",
        ((person.id, server, *_names(person, server)) for server in servers),
    )


async def save_records(transaction: Transaction, records: Mapping[PlayerKey, Record]) -> None:
    await transaction.execute_many(
        "UPDATE players SET won = $3, drawn = $4, lost = $5, last_result = $6, streak = $7, "
        "most_wins_in_a_row = $8 WHERE id = $1 AND server = $2",
        (
            (*key, r.won, r.drawn, r.lost, r.last_result, r.streak, r.most_wins_in_a_row)
            for key, r in records.items()
        ),
    )


async def drop_if_never_played(transaction: Transaction, player: str, server: int) -> None:
    await transaction.execute(
        "DELETE FROM players WHERE id = $1 AND server = $2 "
        "AND NOT EXISTS (SELECT 1 FROM players WHERE id = $1 AND server = 0)",
        player,
        server,
    )


async def lock_players(transaction: Transaction, players: list[str]) -> None:
    await transaction.fetch(
        "SELECT 1 FROM players WHERE id = ANY($1) ORDER BY id, server FOR UPDATE", players
    )


async def find_players(reader: Reader, name_or_id: str) -> list[str]:
    if await load_record(reader, name_or_id, EVERYWHERE):
        return [name_or_id]
    rows = await reader.fetch("SELECT DISTINCT id FROM players WHERE name = $1", name_or_id)
    return sorted(player for (player,) in rows)


async def is_do_not_disturb(reader: Reader, player: str) -> bool:
    return bool(await reader.fetch("SELECT 1 FROM do_not_disturb WHERE player = $1", player))


async def set_do_not_disturb(database: Writer, player: str, wanted: bool, began: int) -> None:
    async with database.transaction() as transaction:
        if await is_deleted(transaction, player, began):
            return
        if wanted:
            query = "INSERT INTO do_not_disturb VALUES ($1) ON CONFLICT DO NOTHING"
        else:
            query = "DELETE FROM do_not_disturb WHERE player = $1"
        await transaction.execute(query, player)
