"""Each server's settings, and what happens to its data when it removes the bot."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from bot.db.database import Reader, Transaction, Writer, join_numbers, split_numbers, tables_with
from bot.players.person import EVERYWHERE
from bot.runtime.clock import DAY
from learner.agents.levels import Level


class Shards(NamedTuple):
    """How many shards the bot has, and those that this process serves."""

    total: int = 1
    ids: Sequence[int] = (0,)

    def serve(self, route: int) -> bool:
        return max(route, 0) % self.total in self.ids


KEPT_AFTER_REMOVAL = 30 * DAY


class ServerSettings(NamedTuple):
    """What a server's managers have chosen.

    No channels means all, no board each player's last, and a move time of 0 the host's.
    """

    channels: tuple[int, ...] = ()
    board: str = ""
    level: Level = Level.EVEN
    move_time: int = 0
    cooldown: int = 0
    season: int = 1


async def load_servers(reader: Reader, servers: list[int]) -> list[ServerSettings]:
    rows = await reader.fetch(
        "SELECT id, channels, board, level, move_time, cooldown, season FROM servers "
        "WHERE id = ANY($1)",
        list(set(servers)),
    )
    found = {
        server: ServerSettings(split_numbers(channels), board, Level(level), *rest)
        for server, channels, board, level, *rest in rows
    }
    return [found.get(server, ServerSettings()) for server in servers]


async def note_use(transaction: Transaction, servers: Collection[int], now: int) -> None:
    """Makes these servers' rows, and restarts the countdown to their deletion, if one runs.

    A server can use the commands without having the bot as a member.
    """
    await transaction.execute_many(
        f"INSERT INTO servers (id, board, level) VALUES ($1, '', '{ServerSettings().level}') "
        "ON CONFLICT (id) DO UPDATE SET removed_at = $2 WHERE servers.removed_at < $2",
        ((server, now) for server in sorted(servers) if server != EVERYWHERE),
    )


async def change_server(
    database: Writer, server: int, change: Callable[[ServerSettings], ServerSettings], now: int
) -> ServerSettings:
    async with database.transaction() as transaction:
        await note_use(transaction, [server], now)
        await transaction.fetch("SELECT 1 FROM servers WHERE id = $1 FOR UPDATE", server)
        (old,) = await load_servers(transaction, [server])
        new = change(old)
        await transaction.execute(
            "UPDATE servers SET channels = $2, board = $3, level = $4, move_time = $5, "
            "cooldown = $6, season = $7 WHERE id = $1",
            server,
            join_numbers(new.channels),
            new.board,
            new.level,
            new.move_time,
            new.cooldown,
            new.season,
        )
    return new


async def note_membership(
    database: Writer, shards: Shards, present: Collection[int], now: int
) -> None:
    """Starts the countdown for these shards' servers that are not `present`, or stops it."""
    rows = await database.fetch(
        "SELECT id, removed_at FROM servers WHERE (id >> 22) % $1 = ANY($2) ORDER BY id",
        shards.total,
        list(shards.ids),
    )
    changes = [
        (server, None if server in present else now)
        for server, removed_at in rows
        if (server in present) == (removed_at is not None)
    ]
    if changes:
        async with database.transaction() as transaction:
            await transaction.execute_many(
                "UPDATE servers SET removed_at = $2 WHERE id = $1", changes
            )


async def purge_removed_servers(database: Writer, now: int) -> int:
    """Deletes the servers that removed the bot a month ago, and returns how many.

    Their games stay in the players' own records, with nothing that points to the server.
    """
    rows = await database.fetch(
        "SELECT id FROM servers WHERE removed_at <= $1", now - KEPT_AFTER_REMOVAL
    )
    servers = [server for (server,) in rows]
    if not servers:
        return 0
    # Found outside a transaction, because no index serves this and the scan would block players.
    games = await database.fetch("SELECT id FROM games WHERE server = ANY($1) ORDER BY id", servers)
    for start in range(0, len(games), 500):
        async with database.transaction() as transaction:
            await transaction.execute_many(
                """
                UPDATE games SET server = 0, route = 0, channel = 0, message = 0, annotations = '',
                    x_name = COALESCE((SELECT name FROM players WHERE id = x AND server = 0), ''),
                    o_name = COALESCE((SELECT name FROM players WHERE id = o AND server = 0), '')
                WHERE id = $1
                """,
                games[start : start + 500],
            )
    async with database.transaction() as transaction:
        ladders = await transaction.fetch(
            "DELETE FROM standings WHERE server = ANY($1) RETURNING ladder", servers
        )
        await transaction.execute(
            "DELETE FROM score_counts WHERE ladder = ANY($1)", list({key for (key,) in ladders})
        )
        for table in set(await tables_with(transaction, "server")) - {"games"}:
            await transaction.execute(f"DELETE FROM {table} WHERE server = ANY($1)", servers)
        await transaction.execute("DELETE FROM servers WHERE id = ANY($1)", servers)
    return len(servers)
