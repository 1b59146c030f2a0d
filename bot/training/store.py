"""Stored weights, in numbered versions of which the newest few are kept."""

import logging
import zlib
from collections.abc import Callable
from contextlib import suppress
from enum import StrEnum
from typing import Any, Generic, Literal, NamedTuple, TypeVar, overload

import numpy as np

from bot.db.database import Reader, Row, Transaction
from bot.training.checkpoints import (
    CandidateMetadata,
    ChampionMetadata,
    ClassicMetadata,
    Metadata,
    OpponentMetadata,
    ResponseMetadata,
)
from learner.game.rules import Rules
from learner.lms import Weights
from learner.people import opponent_model
from learner.textbook import classic
from learner.variants import variant_for, variant_of
from learner.variants.square import SquareVariant

log = logging.getLogger(__name__)

Described = TypeVar("Described", bound=Metadata)


class Kind(StrEnum):
    CLASSIC = "classic"
    CANDIDATE = "draft"  # what self-play is working on
    CHAMPION = "safe"  # a candidate that passed its gate
    OPPONENT_MODEL = "habits"
    RESPONSE = "appeal"  # the best response to that model


class Format(NamedTuple):
    scheme: str
    blank: Callable[[], Weights]
    metadata: type[Metadata]
    number_type: str = "<f4"
    versions_kept: int = 2


class Stored(NamedTuple, Generic[Described]):
    """One version of some weights. Version 0 is the blank that every learner starts from."""

    rules: Rules
    kind: Kind
    version: int
    vector: Weights
    metadata: Described


class OvertakenError(Exception):
    """Another process stored newer weights, or learned these games, first."""


def kinds_of(rules: Rules) -> list[Kind]:
    variant = variant_of(rules)
    if variant is None:
        return [Kind.CLASSIC]
    if isinstance(variant, SquareVariant):
        return list(Kind)
    return [kind for kind in Kind if kind is not Kind.RESPONSE]


def _format(rules: Rules, kind: Kind) -> Format:
    if kind is Kind.CLASSIC:
        return Format(classic.SCHEME, classic.initial_weights, ClassicMetadata, "<f8")
    if kind is Kind.OPPONENT_MODEL:
        return Format(opponent_model.SCHEME, opponent_model.blank_model, OpponentMetadata, "<f8")
    variant = variant_for(rules)
    network = Format(variant.scheme, lambda: variant.network().weights, CandidateMetadata)
    if kind is Kind.CHAMPION:
        return network._replace(metadata=ChampionMetadata, versions_kept=5)
    return network._replace(metadata=ResponseMetadata) if kind is Kind.RESPONSE else network


def blank(rules: Rules, kind: Kind, version: int = 0) -> Stored[Any]:
    layout = _format(rules, kind)
    return Stored(rules, kind, version, layout.blank(), layout.metadata())


def _checksum(metadata: str, data: bytes) -> int:
    return zlib.crc32(data, zlib.crc32(metadata.encode()))


def decode_weights(rules: Rules, kind: Kind, row: Row) -> Stored[Any]:
    """Reads `version, scheme, checksum, notes, data`. Raises `ValueError` if they are damaged."""
    version, scheme, checksum, notes, data = row
    layout = _format(rules, kind)
    if scheme != layout.scheme:
        raise ValueError(f"the scheme is not {layout.scheme}")
    if not (isinstance(data, bytes) and isinstance(notes, str)):
        raise ValueError("the weights are not bytes, or their notes are not text")
    if checksum != _checksum(notes, data):
        raise ValueError("the checksum does not match")
    zeros = layout.blank()
    vector = np.frombuffer(data, layout.number_type).astype(zeros.dtype)
    if len(vector) != len(zeros) or not np.isfinite(vector).all():
        raise ValueError(f"these are not {len(zeros):,} finite weights")
    return Stored(rules, kind, version, vector, layout.metadata.from_json(notes))


async def load_versions(
    reader: Reader, rules: Rules, kind: Kind, count: int = 100
) -> dict[int, Stored[Any] | None]:
    """The stored versions, newest first. A damaged one is None."""
    query = (
        "SELECT version, scheme, checksum, notes, data FROM weights "
        "WHERE board = $1 AND kind = $2 ORDER BY version DESC LIMIT $3"
    )
    versions: dict[int, Stored[Any] | None] = {}
    for version, scheme, checksum, notes, data in await reader.fetch(
        query, rules.name, kind, count
    ):
        if not data:
            data = await _join_parts(reader, rules.name, kind, version, checksum)
        try:
            row = version, scheme, checksum, notes, data
            versions[version] = decode_weights(rules, kind, row)
        except ValueError:
            versions[version] = None
    return versions


async def _join_parts(reader: Reader, *owner: object) -> bytes:
    """The bytes of large weights that formats 2 and 3 stored in parts."""
    rows = await reader.fetch(
        "SELECT data FROM weight_parts "
        "WHERE board = $1 AND kind = $2 AND version = $3 AND checksum = $4 ORDER BY part",
        *owner,
    )
    return b"".join(part for (part,) in rows if isinstance(part, bytes))


@overload
async def load_weights(
    reader: Reader, rules: Rules, kind: Literal[Kind.CLASSIC]
) -> Stored[ClassicMetadata]: ...
@overload
async def load_weights(
    reader: Reader, rules: Rules, kind: Literal[Kind.CANDIDATE]
) -> Stored[CandidateMetadata]: ...
@overload
async def load_weights(
    reader: Reader, rules: Rules, kind: Literal[Kind.CHAMPION]
) -> Stored[ChampionMetadata]: ...
@overload
async def load_weights(
    reader: Reader, rules: Rules, kind: Literal[Kind.OPPONENT_MODEL]
) -> Stored[OpponentMetadata]: ...
@overload
async def load_weights(
    reader: Reader, rules: Rules, kind: Literal[Kind.RESPONSE]
) -> Stored[ResponseMetadata]: ...
@overload
async def load_weights(reader: Reader, rules: Rules, kind: Kind) -> Stored[Any]: ...
async def load_weights(reader: Reader, rules: Rules, kind: Kind) -> Stored[Any]:
    """The newest whole weights. Any that stand in for damaged ones take their version number."""
    newest = await load_versions(reader, rules, kind, 1)
    if not newest:
        return blank(rules, kind)
    version, stored = newest.popitem()
    if stored:
        return stored
    log.warning("The %s weights of %s are damaged; using earlier ones", kind, rules.name)
    earlier = filter(None, (await load_versions(reader, rules, kind)).values())
    return next(earlier, blank(rules, kind))._replace(version=version)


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


async def save_weights(transaction: Transaction, *changed: Stored[Any]) -> None:
    """Stores each as the version after the one that it was loaded as."""
    await transaction.wait_for_turn("weights")
    newest = await newest_versions(transaction)
    for rules, kind, version, vector, metadata in changed:
        if newest.get((rules.name, kind), 0) != version:
            raise OvertakenError
        layout = _format(rules, kind)
        numbers = vector.astype(layout.number_type, copy=False)
        if not np.isfinite(numbers).all():
            raise ValueError(f"the {kind} weights of {rules.name} are not finite")
        text, data = metadata.to_json(), numbers.tobytes()
        for table in ("weights", "weight_parts"):
            query = f"DELETE FROM {table} WHERE board = $1 AND kind = $2 AND version <= $3"
            await transaction.execute(query, rules.name, kind, version + 1 - layout.versions_kept)
        row = rules.name, kind, version + 1, layout.scheme, _checksum(text, data), text, data
        await transaction.execute("INSERT INTO weights VALUES ($1, $2, $3, $4, $5, $6, $7)", *row)
