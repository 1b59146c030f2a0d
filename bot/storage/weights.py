"""Stored weights, with their versions, and the queues of games that wait to be learned."""

import json
import logging
import zlib
from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np

from bot.domain.game import Game
from bot.storage.database import Reader, Row, Transaction, join_numbers, split_numbers
from bot.storage.games import COLUMNS, game_from
from learner import classic, habits
from learner.board import Rules
from learner.model import Vector
from learner.variants import variant_for

log = logging.getLogger(__name__)


class Kind(StrEnum):
    CLASSIC = "classic"
    DRAFT = "draft"  # what self-play is working on
    SAFE = "safe"  # a draft that passed its audit
    HABITS = "habits"
    APPEAL = "appeal"


class Format(NamedTuple):
    scheme: str
    number_type: str
    versions_kept: int
    blank: Callable[[], Vector]


def _format(rules: Rules, kind: Kind) -> Format:
    if kind is Kind.CLASSIC:
        return Format(classic.SCHEME, "<f8", 2, classic.initial_weights)
    if kind is Kind.HABITS:
        return Format(habits.SCHEME, "<f8", 2, habits.blank_habits)
    variant = variant_for(rules)
    if kind is Kind.APPEAL:
        return Format(variant.appeal_scheme, "<f4", 2, variant.blank_appeal)
    return Format(variant.scheme, "<f4", 5 if kind is Kind.SAFE else 2, variant.blank_weights)


class Stored(NamedTuple):
    """Version 0 is the blank that every learner starts from."""

    rules: Rules
    kind: Kind
    version: int
    vector: Vector
    notes: dict[str, Any]


class OvertakenError(Exception):
    """Another process stored newer weights, or learned these games, first."""


def blank(rules: Rules, kind: Kind, version: int = 0) -> Stored:
    return Stored(rules, kind, version, _format(rules, kind).blank(), {})


def _checksum(notes: str, data: bytes) -> int:
    return zlib.crc32(data, zlib.crc32(notes.encode()))


def _decode(rules: Rules, kind: Kind, row: Row) -> Stored | None:
    version, scheme, checksum, notes, data = row
    layout = _format(rules, kind)
    length = len(layout.blank()) * np.dtype(layout.number_type).itemsize
    whole = isinstance(data, bytes) and isinstance(notes, str) and len(data) == length
    if whole and scheme == layout.scheme and checksum == _checksum(notes, data):
        vector = np.frombuffer(data, layout.number_type).astype(layout.blank().dtype)
        if np.isfinite(vector).all():
            return Stored(rules, kind, version, vector, json.loads(notes))
    return None


async def load_versions(
    reader: Reader, rules: Rules, kind: Kind, count: int = 100
) -> dict[int, Stored | None]:
    """The newest first. A damaged version is None."""
    rows = await reader.fetch(
        "SELECT version, scheme, checksum, notes, data FROM weights "
        "WHERE board = $1 AND kind = $2 ORDER BY version DESC LIMIT $3",
        rules.name, kind, count,
    )  # fmt: skip
    return {row[0]: _decode(rules, kind, row) for row in rows}


async def load_weights(reader: Reader, rules: Rules, kind: Kind) -> Stored:
    """The newest whole weights. Any that stand in for damaged ones take their version number."""
    newest = await load_versions(reader, rules, kind, 1)
    for version, stored in newest.items():
        if stored:
            return stored
        log.warning("The %s weights of %s are damaged; using earlier ones", kind, rules.name)
        earlier = filter(None, (await load_versions(reader, rules, kind)).values())
        return next(earlier, blank(rules, kind))._replace(version=version)
    return blank(rules, kind)


async def newest_versions(reader: Reader) -> dict[tuple[str, str], int]:
    rows = await reader.fetch("SELECT board, kind, MAX(version) FROM weights GROUP BY board, kind")
    return {(board, kind): version for board, kind, version in rows}


async def save_weights(transaction: Transaction, *changed: Stored) -> None:
    """Stores each as the version after the one that it was loaded as."""
    await transaction.wait_for_turn("weights")
    newest = await newest_versions(transaction)
    for rules, kind, version, vector, notes in changed:
        if newest.get((rules.name, kind), 0) != version:
            raise OvertakenError
        layout = _format(rules, kind)
        numbers = vector.astype(layout.number_type)
        if not np.isfinite(numbers).all():
            raise ValueError(f"the {kind} weights of {rules.name} are not finite")
        text, data = json.dumps(notes), numbers.tobytes()
        await transaction.execute(
            "INSERT INTO weights VALUES ($1, $2, $3, $4, $5, $6, $7)",
            rules.name, kind, version + 1, layout.scheme, _checksum(text, data), text, data,
        )  # fmt: skip
        await transaction.execute(
            "DELETE FROM weights WHERE board = $1 AND kind = $2 AND version <= $3",
            rules.name, kind, version + 1 - layout.versions_kept,
        )  # fmt: skip


async def add_lessons(transaction: Transaction, games: Sequence[Game], now: int) -> None:
    await transaction.execute_many(
        "INSERT INTO lessons VALUES ($1, $2, $3)",
        ((game.id, game.stakes.teachers, now) for game in games),
    )


async def load_lessons(reader: Reader, count: int) -> list[tuple[Game, str]]:
    rows = await reader.fetch(
        f"SELECT teachers, {COLUMNS} "
        "FROM (SELECT * FROM lessons ORDER BY queued_at, game LIMIT $1) "
        "AS due JOIN games ON id = game ORDER BY queued_at, game",
        count,
    )
    return [(game_from(row[1:]), row[0]) for row in rows]


async def count_lessons(reader: Reader) -> int:
    return int((await reader.fetch("SELECT COUNT(*) FROM lessons"))[0][0])


async def remove_lessons(transaction: Transaction, games: list[str]) -> None:
    removed = await transaction.fetch("DELETE FROM lessons WHERE game = ANY($1) RETURNING 1", games)
    if len(removed) != len(games):
        raise OvertakenError


async def add_drills(transaction: Transaction, games: Sequence[Game]) -> None:
    await transaction.execute_many(
        "INSERT INTO drills VALUES ($1, $2) ON CONFLICT DO NOTHING",
        ((game.rules.name, join_numbers(game.rules.canonical(game.moves))) for game in games),
    )


async def load_drills(reader: Reader, rules: Rules) -> list[tuple[int, ...]]:
    rows = await reader.fetch(
        "SELECT moves FROM drills WHERE board = $1 ORDER BY moves LIMIT 200", rules.name
    )
    return [split_numbers(moves) for (moves,) in rows]


async def remove_drills(
    transaction: Transaction, rules: Rules, lines: Sequence[Sequence[int]]
) -> None:
    await transaction.execute(
        "DELETE FROM drills WHERE board = $1 AND moves = ANY($2)",
        rules.name,
        [join_numbers(line) for line in lines],
    )
