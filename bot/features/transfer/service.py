"""Importing finished games: every line is checked first, then they are stored as if just played."""

import json
import re
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from itertools import islice
from typing import IO

from bot.context import Context
from bot.db.database import Database
from bot.errors import UsageError
from bot.features.transfer.json_format import game_from_json
from bot.games.game import Game
from bot.games.results import Results
from bot.games.store import load_games
from bot.players.person import BOT, DELETED
from bot.runtime.clock import DAY, SECOND, to_datetime
from bot.training.queue import BATCH, learn_everything

CHUNK = 100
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


async def _store(database: Database, results: Results, games: list[Game]) -> int:
    """Another installation may have used an id for another game; that one gets a longer id."""
    saved = await results.save(games)
    refused = [game for game, ok in zip(games, saved, strict=True) if not ok]
    holders = await load_games(database, [game.id for game in refused])
    renamed = [
        game._replace(id=f"{game.id[:50]}-{_fingerprint(game)}")
        for game, holder in zip(refused, holders, strict=True)
        if holder and not _same_game(holder, game)
    ]
    return sum(map(bool, saved + (await results.save(renamed) if renamed else [])))


async def import_games(context: Context, games: Iterable[Game]) -> int:
    """Stores and learns the games that are new, and returns how many those were."""
    database, results = context.database, context.results
    games, stored, waiting = iter(games), 0, 0
    while chunk := list(islice(games, CHUNK)):
        stored += await _store(database, results, chunk)
        if (waiting := waiting + len(chunk)) >= BATCH:
            await learn_everything(database)
            waiting = 0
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
