"""What the coach reads: people's latest games on a board, and their tries at practice."""

from collections.abc import Collection
from typing import NamedTuple

from bot.db.database import Reader, Transaction, join_numbers, split_numbers
from bot.players.person import NOT_PEOPLE
from learner.analysis.coach import Played
from learner.game.rules import Line, Rules, Side

# Each query has a half for either side. `<> 'bot'` lets it use that side's partial index.
LATEST_PLAYED = """
    SELECT * FROM (
        SELECT finished_at, id, 'x' AS side, moves, result, set_up FROM games
        WHERE board = $1 AND status = 'finished' AND x <> 'bot' AND x = $2
        ORDER BY finished_at DESC LIMIT $3
    ) AS as_x
    UNION ALL
    SELECT * FROM (
        SELECT finished_at, id, 'o' AS side, moves, result, set_up FROM games
        WHERE board = $1 AND status = 'finished' AND o <> 'bot' AND o = $2
        ORDER BY finished_at DESC LIMIT $3
    ) AS as_o
    ORDER BY finished_at DESC, id DESC LIMIT $3"""
COUNT_PLAYED = """
    SELECT (
        SELECT COUNT(*) FROM games
        WHERE board = $1 AND status = 'finished' AND x <> 'bot' AND x = $2
    ) + (
        SELECT COUNT(*) FROM games
        WHERE board = $1 AND status = 'finished' AND o <> 'bot' AND o = $2
    )"""
# It steps through the index from one person to the next, however much each has played.
PEOPLE_ON_SIDE = """
    WITH RECURSIVE people (person) AS (
        SELECT CAST('' AS TEXT)
        UNION ALL
        SELECT (
            SELECT {side} FROM games
            WHERE board = $1 AND status = 'finished' AND {side} <> 'bot' AND {side} > person
            ORDER BY {side} LIMIT 1
        ) FROM people WHERE person IS NOT NULL
    )
    SELECT person FROM people WHERE person <> '' LIMIT $2"""


class Dated(NamedTuple):
    finished_at: int
    played: Played


class LatestTry(NamedTuple):
    """How practice on a position last went. It is `correct` unless it was proved wrong."""

    correct: bool
    at: int


async def latest_played(reader: Reader, player: str, rules: Rules, most: int) -> list[Dated]:
    """A person's games on a board, the newest first."""
    rows = await reader.fetch(LATEST_PLAYED, rules.name, player, most)
    games = []
    for finished_at, _, side, moves, result, set_up in rows:
        lost = result == Side(side).other
        played = Played(rules, split_numbers(moves), Side(side), lost, set_up)
        games.append(Dated(finished_at, played))
    return games


async def count_played(reader: Reader, player: str, rules: Rules) -> int:
    rows = await reader.fetch(COUNT_PLAYED, rules.name, player)
    return int(rows[0][0])


async def people_on(reader: Reader, rules: Rules, most_each_side: int) -> set[str]:
    """Some of those who have finished a game on this board."""
    found = set()
    for side in Side:
        rows = await reader.fetch(PEOPLE_ON_SIDE.format(side=side), rules.name, most_each_side)
        found |= {person for (person,) in rows}
    return found.difference(NOT_PEOPLE)


async def load_tries(reader: Reader, player: str, rules: Rules) -> dict[Line, LatestTry]:
    rows = await reader.fetch(
        "SELECT moves, correct, tried_at FROM practice WHERE player = $1 AND board = $2",
        player,
        rules.name,
    )
    return {split_numbers(moves): LatestTry(bool(correct), at) for moves, correct, at in rows}


async def save_try(
    transaction: Transaction, player: str, rules: Rules, moves: Line, latest: LatestTry
) -> None:
    """Stores nothing for someone whose data is gone. The lock waits for a deletion under way."""
    known = "SELECT 1 FROM players WHERE id = $1 ORDER BY server FOR UPDATE"
    if await transaction.fetch(known, player):
        await transaction.execute(
            "INSERT INTO practice VALUES ($1, $2, $3, $4, $5) "
            "ON CONFLICT (player, board, moves) DO UPDATE SET correct = $4, tried_at = $5",
            player,
            rules.name,
            join_numbers(moves),
            int(latest.correct),
            latest.at,
        )


async def forget_tries(
    transaction: Transaction, player: str, rules: Rules, positions: Collection[Line]
) -> None:
    await transaction.execute(
        "DELETE FROM practice WHERE player = $1 AND board = $2 AND moves = ANY($3)",
        player,
        rules.name,
        [join_numbers(moves) for moves in positions],
    )
