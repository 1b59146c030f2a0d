"""Counting someone's finished games."""

from typing import NamedTuple

from bot.db.database import Reader
from bot.players.person import BOT, EVERYWHERE
from bot.ratings.standings import ALL_BOARDS, Ladder
from learner.agents.levels import Level
from learner.game.rules import Side

# The bot's record is of a server's latest games, so that it costs the same on any.
LATEST = 10_000


class ResultCount(NamedTuple):
    """So many games had this `result`: 1, 0 or −1. `strength` is the highest of `even` in them."""

    board: str
    level: Level | None
    result: int
    games: int
    strength: int | None


async def _tallies(
    reader: Reader, seats: str, ladder: Ladder, *values: object
) -> list[ResultCount]:
    rows = await reader.fetch(
        "SELECT board, level, CASE result WHEN side THEN 1 WHEN 'draw' THEN 0 ELSE -1 END, "
        f"COUNT(*), MAX(strength) FROM ({seats}) AS seats GROUP BY 1, 2, 3",
        *values,
    )
    tallies = (ResultCount(board, level and Level(level), *rest) for board, level, *rest in rows)
    return [tally for tally in tallies if ladder.board in (ALL_BOARDS, tally.board)]


async def tallies_of(
    reader: Reader, player: str, ladder: Ladder, against: str = ""
) -> list[ResultCount]:
    """On the ladder's server and board, whether they were rated or not."""
    seats = " UNION ALL ".join(
        f"SELECT board, level, result, strength, '{side}' AS side FROM games "
        f"WHERE {side} = $1 AND {side} <> 'bot' AND result IS NOT NULL "
        f"AND (server = $2 OR $2 = {EVERYWHERE}) AND $3 IN ({side.other}, '')"
        for side in Side
    )
    return await _tallies(reader, seats, ladder, player, ladder.server, against)


async def bot_tallies(reader: Reader, ladder: Ladder) -> list[ResultCount]:
    """Outside any server, of the games that were played outside one."""
    seats = (
        f"SELECT *, CASE x WHEN '{BOT}' THEN 'x' ELSE 'o' END AS side FROM ("
        "SELECT board, level, result, strength, x FROM games WHERE server = $1 "
        f"AND status = 'finished' ORDER BY finished_at DESC LIMIT {LATEST}"
        ") AS latest WHERE level IS NOT NULL"
    )
    return await _tallies(reader, seats, ladder, ladder.server)
