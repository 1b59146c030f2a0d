"""Importing finished games: every line is checked first, then they are stored as if just played."""

from collections.abc import Iterable, Iterator
from hashlib import blake2b
from itertools import islice
from typing import IO

from bot.domain.game import NOT_PEOPLE, Game
from bot.domain.game_json import parse_game
from bot.errors import UsageError
from bot.learning.lessons import BATCH, learn_everything
from bot.runtime.clock import SECOND
from bot.services.results import Results
from bot.storage.database import Database
from bot.storage.games import load_games
from bot.storage.tallies import compact_tallies

LONGEST_LINE = 65_536
CHUNK = 100


def read_games(file: IO[str]) -> Iterator[Game]:
    for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE + 1), ""), 1):
        try:
            if len(line.rstrip("\n")) > LONGEST_LINE:
                raise ValueError(f"longer than {LONGEST_LINE} characters")
            if "\ufffd" in line:
                raise ValueError("unreadable characters; save the file as UTF-8")
            if line := line.strip("\ufeff\x1a \t\r\n"):
                yield parse_game(line)
        except ValueError as error:
            raise UsageError(f"line {number}: {error}. Nothing was imported.") from None


def _fingerprint(game: Game) -> str:
    facts = game.rules.name, game.moves, (game.finished_at or 0) // SECOND, game.x.id, game.o.id
    return blake2b(repr(facts).encode(), digest_size=6).hexdigest()


def _same_game(stored: Game, game: Game) -> bool:
    """A player who has since been deleted still matches, so an old file cannot bring them back."""
    seats = zip((stored.x, stored.o), (game.x, game.o), strict=True)
    same_players = all(a.id == b.id or a.id in NOT_PEOPLE or b.id in NOT_PEOPLE for a, b in seats)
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
