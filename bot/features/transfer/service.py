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
from bot.db.database import COMMAND_TIMEOUT, Row, Transaction, Writer
from bot.db.leases import PLAYING
from bot.errors import UsageError
from bot.features.transfer.json_format import game_from_json
from bot.games.game import Game
from bot.games.results import Results
from bot.games.store import load_games
from bot.players.person import BOT, DELETED
from bot.runtime.clock import DAY, SECOND, to_datetime
from bot.training.learners import catch_up_classic

CHUNK = 100
LONGEST_TRANSACTION = COMMAND_TIMEOUT / 2
# Kilobytes of changed pages that wait in memory meanwhile.
CACHE = 64_000
# The clock that dated a game may be wrong. One dated ahead holds up its players' quotas.
LEEWAY = 30 * DAY
LONGEST_VALUE = 65_536
TOO_LONG = f"longer than {LONGEST_VALUE} characters"
# What may stand between two values, as far as the end of a line.
GAP = re.compile(r"[ \t\r,\[\]\ufeff\x1a]+\n?|\n")


def read_games(file: IO[str], now: int) -> Iterator[Game]:
    """From lines of JSON, or from one array of any length, with little of it in memory."""
    line, text, start = 1, "", 0
    try:
        while True:
            if len(text) - start <= LONGEST_VALUE:
                text = text[start:] + file.read(LONGEST_VALUE + 1)
                start = 0
            if not text:
                return
            gap = GAP.match(text, start)
            value, end = (None, gap.end()) if gap else _decode(text, start)
            if end - start > LONGEST_VALUE:
                raise ValueError(TOO_LONG)
            if not gap:
                game = game_from_json(value)
                _refuse_future(game.finished_at or 0, now)
                yield game
            line += text.count("\n", start, end)
            start = end
    except ValueError as error:
        raise UsageError(f"line {line}: {error}. Nothing was imported.") from None


def _refuse_future(moment: int, now: int) -> None:
    if moment > now + LEEWAY:
        raise ValueError(f"finished_at is in the future ({to_datetime(moment):%Y-%m-%d})")


def _decode(text: str, start: int) -> tuple[object, int]:
    try:
        value, end = json.JSONDecoder().raw_decode(text, start)
    except (ValueError, RecursionError) as error:
        cut_short = len(text[start:].partition("\n")[0]) > LONGEST_VALUE
        cause = f"not JSON ({getattr(error, 'msg', 'too large').removesuffix(' at')})"
        raise ValueError(f"{cause}, or {TOO_LONG}" if cut_short else cause) from None
    if "\ufffd" in text[start:end]:
        raise ValueError("unreadable characters; save the file as UTF-8")
    return value, end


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
    if renamed:
        saved += await results.save(renamed, database)
    await catch_up_classic(database)
    return sum(map(bool, saved))


async def import_games(context: Context, games: Iterable[Game]) -> int:
    """Stores and learns the games that are new, and returns how many those were.

    SQLite writes each changed page at every commit, so commits are rare while nobody is playing.
    """
    database, games, stored = context.database, iter(games), 0
    chunks = iter(lambda: list(islice(games, CHUNK)), [])
    for first in chunks:
        if isinstance(database.location, str) or await database.any_leased(PLAYING):
            stored += await _store(database, context.results, first)
            continue
        async with database.transaction() as transaction:
            await transaction.execute(f"PRAGMA cache_size = -{CACHE}")
            until = time.monotonic() + LONGEST_TRANSACTION
            for chunk in chain([first], chunks):
                stored += await _store(Joined(transaction), context.results, chunk)
                if time.monotonic() > until or await database.any_leased(PLAYING):
                    break
        await asyncio.sleep(0.12)  # a command that waits for the lock looks every 0.1 s
    await context.catch_up()
    return stored
