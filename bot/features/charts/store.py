"""The bot's results against each server's people: by the minute since yesterday, else by day."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from bot.db.database import Reader, Row, Transaction, Writer
from bot.games.game import Game
from bot.integrity.formats import Values
from bot.players.person import BOT
from bot.runtime.clock import DAY, MINUTE
from learner.agents.levels import Level


class Tally(NamedTuple):
    won: int = 0
    drawn: int = 0
    lost: int = 0


def total(tallies: Iterable[Tally]) -> Tally:
    return Tally(*map(sum, zip(*tallies, strict=True)))


def _yesterday(now: int) -> int:
    return now - now % DAY - DAY


async def _add(transaction: Transaction, rows: Sequence[Row], now: int) -> None:
    def period(moment: int) -> int:
        return moment - moment % (DAY if moment < _yesterday(now) else MINUTE)

    await transaction.execute_many(
        "INSERT INTO tallies VALUES ($1, $2, $3, $4, $5, $6, $7) "
        "ON CONFLICT (server, board, moment, level) DO UPDATE "
        "SET won = tallies.won + $5, drawn = tallies.drawn + $6, lost = tallies.lost + $7",
        # In one order, so that two transactions cannot deadlock.
        sorted((server, board, period(moment), *rest) for server, board, moment, *rest in rows),
    )


async def add_games(transaction: Transaction, games: list[Game], now: int) -> list[Game]:
    rows = []
    for game in games:
        side = game.side_of(BOT)
        if side and game.outcome and not game.set_up:
            value = game.outcome.value_for(side)
            tally = Tally(won=int(value > 0), drawn=int(value == 0), lost=int(value < 0))
            rows.append((game.place.server, game.rules.name, game.finished_at, game.level, *tally))
    await _add(transaction, rows, now)
    return games


async def recount(transaction: Transaction, key: Values) -> None:
    """Counts a level's games again, on the server and board of a row that was damaged."""
    whose = key["server"], key["board"], key["level"]
    await transaction.execute(
        "DELETE FROM tallies WHERE server = $1 AND board = $2 AND level = $3", *whose
    )
    games = await transaction.fetch(
        "SELECT finished_at, result, CASE WHEN x = 'bot' THEN 'x' ELSE 'o' END FROM games "
        "WHERE server = $1 AND board = $2 AND level = $3 AND status = 'finished' AND set_up = 0",
        *whose,
    )
    rows = []
    for finished_at, result, side in games:
        won, drawn = int(result == side), int(result == "draw")
        tally = Tally(won, drawn, 1 - won - drawn)
        rows.append((key["server"], key["board"], finished_at, key["level"], *tally))
    await _add(transaction, rows, now=max((row[2] for row in rows), default=0))


async def merge_old_minutes(database: Writer, now: int) -> None:
    """A few at a time, since clicks wait for the transaction."""
    old = (
        "SELECT server, board, moment, level FROM tallies "
        f"WHERE moment < $1 AND moment % {DAY} <> 0 LIMIT 500"
    )
    if await database.fetch(old, _yesterday(now)):
        async with database.transaction() as transaction:
            rows = await transaction.fetch(
                f"DELETE FROM tallies WHERE (server, board, moment, level) IN ({old}) RETURNING *",
                _yesterday(now),
            )
            await _add(transaction, rows, now)


async def load_history(
    reader: Reader, board: str, server: int | None, level: Level
) -> dict[int, Tally]:
    """By the start of each period, in order. With no `server`, it adds up all of them."""
    if server is None:
        rows = await reader.fetch(
            "SELECT moment, SUM(won), SUM(drawn), SUM(lost) FROM tallies "
            "WHERE board = $1 AND level = $2 GROUP BY moment ORDER BY moment",
            board,
            level,
        )
    else:
        rows = await reader.fetch(
            "SELECT moment, won, drawn, lost FROM tallies "
            "WHERE board = $1 AND level = $2 AND server = $3 ORDER BY moment",
            board,
            level,
            server,
        )
    return {moment: Tally(*map(int, counts)) for moment, *counts in rows}
