"""Counting someone's finished games. One that began from a set position is only practice."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.db.database import Reader, Row
from bot.ratings.standings import ALL_BOARDS, Ladder
from learner.agents.levels import Level

# The bot's record is of a server's latest games, so that it costs the same on any.
LATEST = 2000


class ResultCount(NamedTuple):
    """So many games had this `result`: 1, 0 or −1. `strength` is the highest of `even` in them.

    The bot was `weakened` in them if it was still learning, or too busy to search in full.
    """

    board: str
    level: Level | None
    result: int
    weakened: bool
    games: int
    strength: int | None


# `<> 'bot'` is what lets each half use its index.
TALLIES = """
    WITH seats AS (
        SELECT 'x' AS side, o AS opponent, server, board, level, result, strength, set_up,
            still_learning, hurried
        FROM games WHERE x = $1 AND x <> 'bot'
        UNION ALL
        SELECT 'o', x, server, board, level, result, strength, set_up, still_learning, hurried
        FROM games WHERE o = $1 AND o <> 'bot'
    )
    SELECT board, level, CASE result WHEN side THEN 1 WHEN 'draw' THEN 0 ELSE -1 END,
        still_learning + hurried > 0, COUNT(*), MAX(strength)
    FROM seats
    WHERE result IS NOT NULL AND set_up = 0 AND (server = $2 OR $2 = 0) AND $3 IN (opponent, '')
    GROUP BY 1, 2, 3, 4
"""
BOT_TALLIES = """
    WITH latest AS (
        SELECT CASE x WHEN 'bot' THEN 'x' ELSE 'o' END AS side, board, level, result, strength,
            set_up, still_learning, hurried
        FROM games WHERE server = $1 AND status = 'finished' ORDER BY finished_at DESC LIMIT $2
    )
    SELECT board, level, CASE result WHEN side THEN 1 WHEN 'draw' THEN 0 ELSE -1 END,
        still_learning + hurried > 0, COUNT(*), MAX(strength)
    FROM latest WHERE level IS NOT NULL AND set_up = 0
    GROUP BY 1, 2, 3, 4
"""


def _on_board(rows: Sequence[Row], wanted: str) -> list[ResultCount]:
    return [
        ResultCount(board, level and Level(level), result, bool(weakened), games, strength)
        for board, level, result, weakened, games, strength in rows
        if wanted in (ALL_BOARDS, board)
    ]


async def tallies_of(
    reader: Reader, player: str, ladder: Ladder, against: str = ""
) -> list[ResultCount]:
    """A person's games on the ladder's server and board, whether they were rated or not."""
    return _on_board(await reader.fetch(TALLIES, player, ladder.server, against), ladder.board)


async def bot_tallies(reader: Reader, ladder: Ladder) -> list[ResultCount]:
    """The bot's games. Outside any server, those that were played outside one."""
    return _on_board(await reader.fetch(BOT_TALLIES, ladder.server, LATEST), ladder.board)
