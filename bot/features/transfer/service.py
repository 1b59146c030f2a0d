"""Importing finished games: every line is checked first, then they are stored as if just played."""

import asyncio
import json
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from hashlib import blake2b
from itertools import chain, islice
from typing import IO, NamedTuple

from bot.context import Context
from bot.db.database import COMMAND_PATIENCE, Row, Transaction, Writer
from bot.db.leases import PLAYING
from bot.errors import UsageError
from bot.features.transfer.json_format import game_from_json
from bot.games.game import Game
from bot.games.results import Results
from bot.games.store import load_games
from bot.players.person import BOT, DELETED
from bot.runtime.clock import DAY, SECOND, to_datetime
from bot.training.queue import learn_everything

CHUNK = 100
# Seconds, and kilobytes of changed pages that wait in memory meanwhile.
LONGEST_TRANSACTION, CACHE = COMMAND_PATIENCE / 2, 64_000
# The clock that dated a game may be wrong. One dated ahead holds up its players' quotas.
LEEWAY = 30 * DAY


def read_games(file: IO[str], now: int) -> Iterator[Game]:
    stream = JsonStream(file)
    try:
        for game in map(game_from_json, stream):
            if (end := game.finished_at or 0) > now + LEEWAY:
                raise ValueError(f"finished_at is in the future ({to_datetime(end):%Y-%m-%d})")
            yield game
    except ValueError as error:
        raise UsageError(f"line {stream.line}: {error}. Nothing was imported.") from None


def _fingerprint(game: Game) -> str:
    facts = game.rules.name, game.moves, (game.finished_at or 0) // SECOND, game.x.id, game.o.id
    return blake2b(repr(facts).encode(), digest_size=6).hexdigest()


def _same_player(one: str, other: str) -> bool:
    """A person who has since been deleted still matches, so an old file cannot bring them back."""
    return one == other or (DELETED in (one, other) and BOT not in (one, other))


def _same_game(stored: Game, game: Game) -> bool:
    same_players = _same_player(stored.x.id, game.x.id) and _same_player(stored.o.id, game.o.id)
    return same_players and (stored.rules, stored.moves) == (game.rules, game.moves)


class Joined(NamedTuple):
    """A writer whose transactions are all parts of one, which is open."""

    whole: Transaction

    async def fetch(self, sql: str, *values: object) -> Sequence[Row]:
        return await self.whole.fetch(sql, *values)

    def transaction(self, read_only: bool = False) -> AbstractAsyncContextManager[Transaction]:
        return nullcontext(self.whole)


async def _store(database: Writer, results: Results, games: list[Game]) -> int:
    """Another installation may have used an id for another game; that one gets a longer id."""
    saved = await results.save(games, database)
    refused = [game for game, ok in zip(games, saved, strict=True) if not ok]
    holders = await load_games(database, [game.id for game in refused])
    renamed = [
        game._replace(id=f"{game.id[:50]}-{_fingerprint(game)}")
        for game, holder in zip(refused, holders, strict=True)
        if holder and not _same_game(holder, game)
    ]
    saved += await results.save(renamed, database) if renamed else []
    await learn_everything(database)
    return sum(map(bool, saved))


async def import_games(context: Context, games: Iterable[Game]) -> int:
    """Stores and learns the games that are new, and returns how many those were.

    SQLite writes each changed page at every commit, so commits are rare while nobody is playing.
    """
    database, games, stored = context.database, iter(games), 0
    chunks = iter(lambda: list(islice(games, CHUNK)), [])
    for first in chunks:
        if isinstance(database.location, str) or await database.any_leased(PLAYING):
            stored += await _store(database.brief, context.results, first)
            continue
        async with database.brief.transaction() as transaction:
            await transaction.execute(f"PRAGMA cache_size = -{CACHE}")
            until = time.monotonic() + LONGEST_TRANSACTION
            for chunk in chain([first], chunks):
                stored += await _store(Joined(transaction), context.results, chunk)
                if time.monotonic() > until or await database.any_leased(PLAYING):
                    break
        await asyncio.sleep(0.12)  # a command that waits for the lock looks every 0.1 s
    await learn_everything(database)
    await context.tidy()
    return stored


LONGEST_VALUE = 65_536
TOO_LONG = f"longer than {LONGEST_VALUE} characters"
# What may stand between two values, as far as the end of a line.
GAP = re.compile(r"[ \t\r,\[\]\ufeff\x1a]*\n?")


class JsonStream:
    """Iterating raises `ValueError` at a fault. `line` is where the latest value began."""

    def __init__(self, file: IO[str]) -> None:
        self.line = 1
        self._file = file
        self._text, self._at = "", 0

    def __iter__(self) -> Iterator[object]:
        while self._read_ahead():
            gap = GAP.match(self._text, self._at)
            if gap and gap.group():
                self._advance_to(self._within_limit(gap.end()))
            else:
                value, end = self._decode()
                yield value
                self._advance_to(end)

    def _read_ahead(self) -> bool:
        """Holds more than the longest value, unless the stream ends. False if nothing is left."""
        if len(self._text) - self._at <= LONGEST_VALUE:
            self._text = self._text[self._at :] + self._file.read(LONGEST_VALUE + 1)
            self._at = 0
        return bool(self._text)

    def _decode(self) -> tuple[object, int]:
        try:
            value, end = json.JSONDecoder().raw_decode(self._text, self._at)
        except (ValueError, RecursionError) as error:
            cut_short = len(self._text[self._at :].partition("\n")[0]) > LONGEST_VALUE
            cause = f"not JSON ({getattr(error, 'msg', 'too large').removesuffix(' at')})"
            raise ValueError(f"{cause}, or {TOO_LONG}" if cut_short else cause) from None
        if "\ufffd" in self._text[self._at : end]:
            raise ValueError("unreadable characters; save the file as UTF-8")
        return value, self._within_limit(end)

    def _within_limit(self, end: int) -> int:
        if end - self._at > LONGEST_VALUE:
            raise ValueError(TOO_LONG)
        return end

    def _advance_to(self, end: int) -> None:
        self.line += self._text.count("\n", self._at, end)
        self._at = end
