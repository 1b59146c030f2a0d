"""Who has deleted their data, known only by an alias: a keyed hash of their id."""

import secrets
from collections.abc import Collection
from hashlib import blake2b
from typing import NamedTuple

from bot.db.database import Reader, Transaction, Writer
from bot.db.key_values import load_value, save_value
from bot.db.ledger import Deletion
from bot.errors import RefusedError
from bot.runtime.clock import DAY

KEY = "alias key"
FORGOTTEN_UNTIL = "deletions forgotten until"
# As long as the longest event, which those who delete their data during it sit out.
KEPT = 90 * DAY
# A click that comes this many milliseconds after a deletion was made without knowing of it.
GRACE = 50


class Tombstone(NamedTuple):
    """What is known under one person's alias."""

    alias: str
    deleted_at: int | None = None
    erasing: bool = False
    removed_from: tuple[int, ...] = ()

    def overtook(self, began: int, grace: int = GRACE) -> bool:
        """Whether the deletion came after a request that `began` then, or is still going on."""
        return self.erasing or (self.deleted_at is not None and self.deleted_at >= began - grace)


def _alias(key: str, player: str) -> str:
    return "~" + blake2b(player.encode(), key=key.encode(), digest_size=16).hexdigest()


async def _key(transaction: Transaction, if_none: str) -> str:
    query = "INSERT INTO shared_facts VALUES ($1, $2) ON CONFLICT DO NOTHING"
    await transaction.execute(query, KEY, if_none)
    return await load_value(transaction, KEY) or ""


async def alias_of(transaction: Transaction, player: str) -> str:
    """The person's alias. The first use makes the key."""
    return _alias(await _key(transaction, secrets.token_hex(32)), player)


async def load_tombstones(reader: Reader, players: Collection[str]) -> dict[str, Tombstone]:
    """What is known under these people's aliases. For most, that is nothing."""
    key = await load_value(reader, KEY) if players else None
    if not key:
        return {}
    owners = {_alias(key, player): player for player in players}
    tombstones: dict[str, Tombstone] = {}
    for alias, deleted_at, erasing, server in await reader.fetch(
        "SELECT alias, deleted_at, erasing, NULL FROM deletions WHERE alias = ANY($1) "
        "UNION ALL SELECT alias, NULL, NULL, server FROM removals WHERE alias = ANY($1)",
        list(owners),
    ):
        tombstone = tombstones.get(owners[alias], Tombstone(alias))
        if server is None:
            tombstone = tombstone._replace(deleted_at=deleted_at, erasing=erasing is not None)
        else:
            tombstone = tombstone._replace(removed_from=(*tombstone.removed_from, server))
        tombstones[owners[alias]] = tombstone
    return tombstones


async def hold_people(transaction: Transaction, players: Collection[str]) -> dict[str, Tombstone]:
    """Their tombstones. No deletion of these people begins or ends until this transaction does."""
    if players:
        await transaction.wait_for_turn(*(f"person {player}" for player in players))
    return await load_tombstones(transaction, players)


async def is_deleted(transaction: Transaction, player: str, began: int) -> bool:
    """Ask before storing anything about a person, for a request that `began` then."""
    tombstone = (await hold_people(transaction, [player])).get(player)
    return tombstone is not None and tombstone.overtook(began)


async def refuse_if_erasing(reader: Reader, player: str) -> None:
    if any(tombstone.erasing for tombstone in (await load_tombstones(reader, [player])).values()):
        raise RefusedError("refused.being_deleted")


async def start_before_deletion(reader: Reader, player: str, server: int) -> int:
    """When they last started a game there, if they deleted their data in its cooldown; else 0."""
    alias = _alias(await load_value(reader, KEY) or "", player)
    rows = await reader.fetch(
        "SELECT started_at FROM cooldowns WHERE alias = $1 AND server = $2", alias, server
    )
    return int(rows[0][0]) if rows else 0


async def note_deletion(transaction: Transaction, player: str, now: int, *, done: bool) -> None:
    """Notes that a deletion has begun, or is `done`.

    In between, nothing new is stored about the person, and `deleted_at` is when it first began.
    """
    await hold_people(transaction, [player])
    alias = await alias_of(transaction, player)
    await transaction.execute(
        "INSERT INTO deletions VALUES ($1, $2, $3) "
        "ON CONFLICT (alias) DO UPDATE SET deleted_at = $2, erasing = $3 "
        "WHERE deletions.erasing IS NULL OR excluded.erasing IS NULL",
        alias,
        now,
        None if done else player,
    )


class Register:
    """Deletions, to be looked up by a person's id. Their aliases may be made with several keys."""

    def __init__(self, deletions: Collection[Deletion]) -> None:
        self._keys = {each.key for each in deletions}
        # Sorted, so that the latest for each alias wins.
        self._moments = {each.alias: each.moment for each in sorted(deletions)}

    def when(self, player: str) -> int:
        """Their latest deletion, or 0."""
        return max((self._moments.get(_alias(key, player), 0) for key in self._keys), default=0)


async def load_deletions(reader: Reader) -> list[Deletion]:
    rows = await reader.fetch(
        "SELECT value, alias, deleted_at FROM deletions JOIN shared_facts ON name = $1", KEY
    )
    return [Deletion(*row) for row in rows]


async def moments_by_alias(reader: Reader) -> dict[str, int]:
    rows = await reader.fetch("SELECT alias, deleted_at FROM deletions")
    return {row[0]: row[1] for row in rows}


async def adopt_deletions(database: Writer, deletions: Collection[Deletion]) -> None:
    """Notes them as done. A database that has no key yet takes the latest one's."""
    latest = max(deletions, key=lambda each: each.moment)
    async with database.transaction() as transaction:
        await _key(transaction, latest.key)
        await transaction.execute_many(
            "INSERT INTO deletions VALUES ($1, $2, NULL) ON CONFLICT (alias) "
            "DO UPDATE SET deleted_at = $2 WHERE deletions.deleted_at < $2",
            [(each.alias, each.moment) for each in deletions],
        )


async def forgotten_until(reader: Reader) -> int:
    """The database has had every deletion up to this moment, and has dropped its notes of them."""
    return int(await load_value(reader, FORGOTTEN_UNTIL) or 0)


async def forget_old_deletions(transaction: Transaction, now: int) -> None:
    rows = await transaction.fetch(
        "DELETE FROM deletions WHERE erasing IS NULL AND deleted_at < $1 RETURNING deleted_at",
        now - KEPT,
    )
    if rows:
        latest = max(await forgotten_until(transaction), *(moment for (moment,) in rows))
        await save_value(transaction, FORGOTTEN_UNTIL, str(latest))


async def being_erased(reader: Reader, since_before: int) -> list[str]:
    rows = await reader.fetch(
        "SELECT erasing FROM deletions WHERE erasing IS NOT NULL AND deleted_at < $1", since_before
    )
    return [player for (player,) in rows]
