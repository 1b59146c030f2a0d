"""The bot's results against people over time, for its chart."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from bot.db.database import Reader, Row, Transaction, Writer
from bot.games.game import Game
from bot.players.person import BOT
from bot.runtime.clock import MINUTE

MOST_PERIODS = 200


class ResultCount(NamedTuple):
    level: str
    moment: int
    won: int
    drawn: int
    lost: int


class Totals(NamedTuple):
    won: int
    drawn: int
    lost: int


def totals(counts: Sequence[ResultCount]) -> Totals:
    return Totals(*(sum(getattr(count, result) for count in counts) for result in Totals._fields))


async def _add(transaction: Transaction, rows: Sequence[Row], width: int) -> None:
    sums: dict[tuple[str, str, int], list[int]] = defaultdict(lambda: [0, 0, 0])
    for board, level, moment, *counts in rows:
        for index, count in enumerate(counts):
            sums[board, level, moment - moment % width][index] += count
    await transaction.execute_many(
        "INSERT INTO tallies VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (board, level, moment) "
        "DO UPDATE SET won = tallies.won + $4, drawn = tallies.drawn + $5, "
        "lost = tallies.lost + $6",
        sorted((*key, *counts) for key, counts in sums.items()),
    )


async def add_games(transaction: Transaction, games: list[Game], now: int) -> list[Game]:
    rows = []
    for game in games:
        if game.outcome and (side := game.side_of(BOT)):
            value = game.outcome.value_for(side)
            rows.append(
                (game.rules.name, game.level, game.finished_at, value > 0, value == 0, value < 0)
            )
    await _add(transaction, rows, MINUTE)
    return games


async def load_result_counts(reader: Reader, board: str) -> list[ResultCount]:
    rows = await reader.fetch(
        "SELECT level, moment, won, drawn, lost FROM tallies WHERE board = $1 ORDER BY moment",
        board,
    )
    return [ResultCount(*row) for row in rows]


async def compact_result_counts(database: Writer) -> None:
    """Widens the periods of any long history, so that it stays bounded. No game is dropped."""
    long_ones = await database.fetch(
        "SELECT board, level FROM tallies GROUP BY board, level HAVING COUNT(*) > $1", MOST_PERIODS
    )
    for board, level in long_ones:
        async with database.transaction() as transaction:
            rows = await transaction.fetch(
                "DELETE FROM tallies WHERE board = $1 AND level = $2 RETURNING *", board, level
            )
            width = MINUTE
            while len({row[2] // width for row in rows}) > MOST_PERIODS // 2:
                width *= 2
            await _add(transaction, rows, width)
