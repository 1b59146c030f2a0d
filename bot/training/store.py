"""Stored weights, in numbered versions of which the newest few are kept."""

import asyncio
import logging
import zlib
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from enum import StrEnum
from typing import Any, Generic, Literal, NamedTuple, TypeVar, overload

import numpy as np

from bot.db.database import Reader, Row, Transaction, Writer, write
from bot.training.checkpoints import (
    ClassicMetadata,
    DraftMetadata,
    Metadata,
    OpponentMetadata,
    ResponseMetadata,
    SafeMetadata,
)
from learner import habits
from learner.game.rules import Rules
from learner.lms import Weights
from learner.textbook import classic
from learner.variants import variant_for

log = logging.getLogger(__name__)

# Weights of more bytes than this are stored in parts.
LARGEST_WHOLE = 2**20
PART = 2**18
# Seconds between two writes. Another process can take SQLite's lock only while it is free.
PAUSE = 0.005
WHOSE = "board = $1 AND kind = $2 AND version = $3 AND checksum = $4"

Described = TypeVar("Described", bound=Metadata)


class Kind(StrEnum):
    CLASSIC = "classic"
    DRAFT = "draft"  # what self-play is working on
    SAFE = "safe"  # a draft that passed its gate
    HABITS = "habits"  # the opponent model
    APPEAL = "appeal"  # the best response to it


class Format(NamedTuple):
    scheme: str
    blank: Callable[[], Weights]
    metadata: type[Metadata]
    number_type: str = "<f4"
    versions_kept: int = 2


class Stored(NamedTuple, Generic[Described]):
    """Version 0 is the blank that every learner starts from."""

    rules: Rules
    kind: Kind
    version: int
    vector: Weights
    metadata: Described


class Owner(NamedTuple):
    """A row of `weights`. Two processes may offer the same version, so the checksum counts too."""

    board: str
    kind: str
    version: int
    checksum: int


class OvertakenError(Exception):
    """Another process stored newer weights, or learned these games, first."""


def _format(rules: Rules, kind: Kind) -> Format:
    if kind is Kind.CLASSIC:
        return Format(classic.SCHEME, classic.initial_weights, ClassicMetadata, "<f8")
    if kind is Kind.HABITS:
        return Format(habits.SCHEME, habits.blank_habits, OpponentMetadata, "<f8")
    variant = variant_for(rules)
    if kind is Kind.APPEAL:
        return Format(variant.appeal_scheme, variant.blank_appeal, ResponseMetadata)
    if kind is Kind.DRAFT:
        return Format(variant.scheme, variant.blank_weights, DraftMetadata)
    return Format(variant.scheme, variant.blank_weights, SafeMetadata, versions_kept=5)


def blank(rules: Rules, kind: Kind, version: int = 0) -> Stored[Any]:
    layout = _format(rules, kind)
    return Stored(rules, kind, version, layout.blank(), layout.metadata())


def _checksum(metadata: str, data: bytes) -> int:
    return zlib.crc32(data, zlib.crc32(metadata.encode()))


def _decode(rules: Rules, kind: Kind, row: Row) -> Stored[Any] | None:
    version, scheme, checksum, metadata, data = row
    layout = _format(rules, kind)
    model = layout.blank()
    length = len(model) * np.dtype(layout.number_type).itemsize
    whole = isinstance(data, bytes) and isinstance(metadata, str) and len(data) == length
    if whole and scheme == layout.scheme and checksum == _checksum(metadata, data):
        vector = np.frombuffer(data, layout.number_type).astype(model.dtype)
        if np.isfinite(vector).all():
            return Stored(rules, kind, version, vector, layout.metadata.from_json(metadata))
    return None


async def load_versions(
    reader: Reader, rules: Rules, kind: Kind, count: int = 100
) -> dict[int, Stored[Any] | None]:
    """The newest first. A damaged version is None."""
    rows = await reader.fetch(
        "SELECT version, scheme, checksum, notes, data FROM weights "
        "WHERE board = $1 AND kind = $2 ORDER BY version DESC LIMIT $3",
        rules.name, kind, count,
    )  # fmt: skip
    versions = {}
    for version, scheme, checksum, metadata, whole in rows:
        owner = Owner(rules.name, kind, version, checksum)
        data = whole or await read_parts(reader, owner)
        versions[version] = _decode(rules, kind, (version, scheme, checksum, metadata, data))
    return versions


# fmt: off
@overload
async def load_weights(reader: Reader, rules: Rules, kind: Literal[Kind.CLASSIC]
) -> Stored[ClassicMetadata]: ...
@overload
async def load_weights(reader: Reader, rules: Rules, kind: Literal[Kind.DRAFT]
) -> Stored[DraftMetadata]: ...
@overload
async def load_weights(reader: Reader, rules: Rules, kind: Literal[Kind.SAFE]
) -> Stored[SafeMetadata]: ...
@overload
async def load_weights(reader: Reader, rules: Rules, kind: Literal[Kind.HABITS]
) -> Stored[OpponentMetadata]: ...
@overload
async def load_weights(reader: Reader, rules: Rules, kind: Literal[Kind.APPEAL]
) -> Stored[ResponseMetadata]: ...
@overload
async def load_weights(reader: Reader, rules: Rules, kind: Kind) -> Stored[Any]: ...
# fmt: on
async def load_weights(reader: Reader, rules: Rules, kind: Kind) -> Stored[Any]:
    """The newest whole weights. Any that stand in for damaged ones take their version number."""
    newest = await load_versions(reader, rules, kind, 1)
    for version, stored in newest.items():
        if stored:
            return stored
        log.warning("The %s weights of %s are damaged; using earlier ones", kind, rules.name)
        earlier = filter(None, (await load_versions(reader, rules, kind)).values())
        return next(earlier, blank(rules, kind))._replace(version=version)
    return blank(rules, kind)


async def peek_metadata(
    reader: Reader, rules: Rules, kind: Kind, metadata: type[Described]
) -> Described:
    """The newest metadata, without the cost of loading their weights, and so unchecked."""
    query = "SELECT notes FROM weights WHERE board = $1 AND kind = $2 ORDER BY version DESC"
    for (text,) in await reader.fetch(query, rules.name, kind):
        with suppress(ValueError, TypeError):
            return metadata.from_json(text)
    return metadata()


async def newest_versions(reader: Reader) -> dict[tuple[str, str], int]:
    rows = await reader.fetch("SELECT board, kind, MAX(version) FROM weights GROUP BY board, kind")
    return {(board, kind): version for board, kind, version in rows}


class _Encoded(NamedTuple):
    owner: Owner
    layout: Format
    metadata: str
    data: bytes


def _encode(stored: Stored[Any]) -> _Encoded:
    rules, kind, version, vector, metadata = stored
    layout = _format(rules, kind)
    numbers = vector.astype(layout.number_type, copy=False)
    if not np.isfinite(numbers).all():
        raise ValueError(f"the {kind} weights of {rules.name} are not finite")
    text, data = metadata.to_json(), numbers.tobytes()
    return _Encoded(Owner(rules.name, kind, version + 1, _checksum(text, data)), layout, text, data)


async def _insert(transaction: Transaction, rows: list[_Encoded]) -> None:
    await transaction.wait_for_turn("weights")
    newest = await newest_versions(transaction)
    for (board, kind, version, checksum), layout, metadata, data in rows:
        if newest.get((board, kind), 0) != version - 1:
            raise OvertakenError
        await transaction.execute(
            "INSERT INTO weights VALUES ($1, $2, $3, $4, $5, $6, $7)",
            board, kind, version, layout.scheme, checksum, metadata, data,
        )  # fmt: skip
        await transaction.execute(
            "DELETE FROM weights WHERE board = $1 AND kind = $2 AND version <= $3",
            board, kind, version - layout.versions_kept,
        )  # fmt: skip


async def save_weights(transaction: Transaction, *changed: Stored[Any]) -> None:
    """Stores each as the version after the one that it was loaded as. For small weights."""
    await _insert(transaction, [_encode(stored) for stored in changed])


@asynccontextmanager
async def saving_weights(database: Writer, *changed: Stored[Any]) -> AsyncIterator[Transaction]:
    """The same for any size. They count only once the transaction that it gives is committed."""
    rows, in_parts = [], False
    for stored in changed:
        row = _encode(stored)
        if len(row.data) > LARGEST_WHOLE:
            await write_parts(database, row.owner, row.data)
            row, in_parts = row._replace(data=b""), True
        rows.append(row)
    async with database.transaction() as transaction:
        await _insert(transaction, rows)
        yield transaction
    if in_parts:
        await remove_unused_parts(database)


async def write_parts(database: Writer, owner: Owner, data: bytes) -> None:
    """Megabytes go a part at a time, so that clicks get their turns in between."""
    for part, start in enumerate(range(0, len(data), PART)):
        await write(
            database,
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
        await write(database, f"DELETE FROM weight_parts WHERE {WHOSE} AND part = $5", *key)
        await asyncio.sleep(PAUSE)
