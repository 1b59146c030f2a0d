"""Importing finished games: every line is checked first, then they are stored as if just played."""

from collections.abc import Iterable, Iterator
from hashlib import blake2b
from itertools import islice
from typing import IO

from bot.domain.game import BOT, DELETED, Game
from bot.domain.game_json import game_from_json
from bot.errors import UsageError
from bot.learning.lessons import BATCH, learn_everything
from bot.runtime.clock import DAY, SECOND, to_datetime
from bot.runtime.json_stream import JsonStream
from bot.services.results import Results
from bot.storage.database import Database
from bot.storage.games import load_games
from bot.storage.tallies import compact_tallies

CHUNK = 100
# The clock that dated a game may be wrong. One dated ahead holds up its players' allowances.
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


async def import_games(database: Database, results: Results, games: Iterable[Game]) -> int:
    """Stores and learns the games that are new, and returns how many those were."""
    games, stored, waiting = iter(games), 0, 0
    while chunk := list(islice(games, CHUNK)):
        stored += await _store(database, results, chunk)
        if (waiting := waiting + len(chunk)) >= BATCH:
            await learn_everything(database)
            waiting = 0
    await learn_everything(database)
    await compact_tallies(database)
    return stored
