"""Megabytes of weights, moved a part at a time so that clicks get their turns in between."""

import asyncio
from typing import NamedTuple

from bot.db.database import Reader, Writer

PART = 2**18
# Seconds between two writes. Another process can take SQLite's lock only while it is free.
PAUSE = 0.005
WHOSE = "board = $1 AND kind = $2 AND version = $3 AND checksum = $4"


class Owner(NamedTuple):
    """A row of `weights`. Two processes may offer the same version, so the checksum counts too."""

    board: str
    kind: str
    version: int
    checksum: int


async def write_parts(database: Writer, owner: Owner, data: bytes) -> None:
    for part, start in enumerate(range(0, len(data), PART)):
        async with database.transaction() as transaction:
            await transaction.execute(
                "INSERT INTO weight_parts VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING",
                *owner, part, data[start : start + PART],
            )  # fmt: skip
        await asyncio.sleep(PAUSE)


async def read_parts(reader: Reader, owner: Owner) -> bytes:
    parts: list[bytes] = []
    query = f"SELECT data FROM weight_parts WHERE {WHOSE} AND part = $5"
    while (rows := await reader.fetch(query, *owner, len(parts))) and isinstance(rows[0][0], bytes):
        parts.append(rows[0][0])
    return b"".join(parts)


async def remove_unused_parts(database: Writer) -> None:
    """Those of dropped versions, and of writers that died or were overtaken.

    The parts of a version that is not stored yet may be on their way, and stay.
    """
    same = "w.board = p.board AND w.kind = p.kind"
    unused = await database.fetch(
        "SELECT board, kind, version, checksum, part FROM weight_parts AS p "
        f"WHERE version <= (SELECT MAX(w.version) FROM weights AS w WHERE {same}) "
        f"AND NOT EXISTS (SELECT 1 FROM weights AS w WHERE {same} "
        "AND w.version = p.version AND w.checksum = p.checksum)"
    )
    for key in unused:
        async with database.transaction() as transaction:
            await transaction.execute(f"DELETE FROM weight_parts WHERE {WHOSE} AND part = $5", *key)
        await asyncio.sleep(PAUSE)
