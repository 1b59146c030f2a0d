"""What the coach reads: people's latest games on a board, and their tries at practice."""

from collections.abc import Collection
from typing import NamedTuple

from bot.db.database import Reader, Transaction, join_numbers, split_numbers
from bot.players.person import NOT_PEOPLE
from learner.analysis.coach import Played
from learner.analysis.practice import Moves
from learner.game.rules import Rules, Side


class Dated(NamedTuple):
    finished_at: int
    played: Played


class Try(NamedTuple):
    correct: bool
    at: int


def _finished_as(side: Side) -> str:
    """The games that one of the two indexes holds. `$1` is the board."""
    return f"FROM games WHERE board = $1 AND status = 'finished' AND {side} <> 'bot'"


async def latest_played(reader: Reader, player: str, rules: Rules, most: int) -> list[Dated]:
    """The newest first."""
    halves = (
        f"SELECT * FROM (SELECT finished_at, id, '{side}' AS side, moves, result "
        f"{_finished_as(side)} AND {side} = $2 ORDER BY finished_at DESC LIMIT $3) AS as_{side}"
        for side in Side
    )
    rows = await reader.fetch(
        f"{' UNION ALL '.join(halves)} ORDER BY finished_at DESC, id DESC LIMIT $3",
        rules.name, player, most,
    )  # fmt: skip
    return [
        Dated(at, Played(rules, split_numbers(moves), Side(side), result == Side(side).other))
        for at, _, side, moves, result in rows
    ]


async def count_played(reader: Reader, player: str, rules: Rules) -> int:
    halves = (f"(SELECT COUNT(*) {_finished_as(side)} AND {side} = $2)" for side in Side)
    return int((await reader.fetch(f"SELECT {' + '.join(halves)}", rules.name, player))[0][0])


async def people_on(reader: Reader, rules: Rules, most_each_side: int) -> set[str]:
    """It steps through the index from one person to the next, however much each has played."""
    found = set()
    for side in Side:
        rows = await reader.fetch(
            "WITH RECURSIVE people (person) AS (SELECT CAST('' AS TEXT) UNION ALL "
            f"SELECT (SELECT {side} {_finished_as(side)} AND {side} > person "
            f"ORDER BY {side} LIMIT 1) FROM people WHERE person IS NOT NULL) "
            "SELECT person FROM people WHERE person <> '' LIMIT $2",
            rules.name, most_each_side,
        )  # fmt: skip
        found |= {person for (person,) in rows}
    return found.difference(NOT_PEOPLE)


async def load_tries(reader: Reader, player: str, rules: Rules) -> dict[Moves, Try]:
    rows = await reader.fetch(
        "SELECT moves, correct, tried_at FROM practice WHERE player = $1 AND board = $2",
        player, rules.name,
    )  # fmt: skip
    return {split_numbers(moves): Try(bool(correct), at) for moves, correct, at in rows}


async def save_try(
    transaction: Transaction, player: str, rules: Rules, moves: Moves, latest: Try
) -> None:
    """Stores nothing for someone whose data is gone. The lock waits for a deletion under way."""
    known = "SELECT 1 FROM players WHERE id = $1 ORDER BY server FOR UPDATE"
    if await transaction.fetch(known, player):
        await transaction.execute(
            "INSERT INTO practice VALUES ($1, $2, $3, $4, $5) "
            "ON CONFLICT (player, board, moves) DO UPDATE SET correct = $4, tried_at = $5",
            player, rules.name, join_numbers(moves), int(latest.correct), latest.at,
        )  # fmt: skip


async def forget_tries(
    transaction: Transaction, player: str, rules: Rules, positions: Collection[Moves]
) -> None:
    await transaction.execute(
        "DELETE FROM practice WHERE player = $1 AND board = $2 AND moves = ANY($3)",
        player, rules.name, [join_numbers(moves) for moves in positions],
    )  # fmt: skip
