"""The prize roles that are still to be taken from people who have deleted their data."""

from typing import NamedTuple

from bot.db.database import Reader, Transaction, Writer, write
from bot.runtime.clock import HOUR, SECOND, WEEK

# Each failure waits for half as long as the role has been owed, from this up to an hour.
SHORTEST_PAUSE = 2 * SECOND
# After this the bot gives up, and forgets the id.
TRIED_FOR = WEEK


class OwedRole(NamedTuple):
    """A role that `member` has held without right `since` then."""

    server: int
    role: int
    member: str
    since: int
    due_at: int


async def owe_roles(transaction: Transaction, player: str, now: int, due_at: int) -> None:
    """Before the deletion, since afterwards nobody knows that they hold one."""
    await transaction.execute(
        "INSERT INTO roles_to_take SELECT server, role, player, $2, $3 FROM role_holders "
        "WHERE player = $1 ON CONFLICT DO NOTHING",
        player,
        now,
        due_at,
    )


async def owed_roles(reader: Reader) -> list[OwedRole]:
    rows = await reader.fetch("SELECT server, role, member, since, due_at FROM roles_to_take")
    return [OwedRole(*row) for row in rows]


async def claim_role(database: Writer, owed: OwedRole, now: int) -> bool:
    """Puts off the next try. False if another process has just done so, and is making this one."""
    pause = min(max(SHORTEST_PAUSE, (now - owed.since) // 2), HOUR)
    rows = await write(
        database,
        "UPDATE roles_to_take SET due_at = $5 "
        "WHERE server = $1 AND role = $2 AND member = $3 AND due_at = $4 RETURNING 1",
        owed.server,
        owed.role,
        owed.member,
        owed.due_at,
        now + pause,
    )
    return bool(rows)


async def forget_role(database: Writer, owed: OwedRole) -> None:
    query = "DELETE FROM roles_to_take WHERE server = $1 AND role = $2 AND member = $3"
    await write(database, query, owed.server, owed.role, owed.member)
