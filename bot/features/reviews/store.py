"""What remarks look back on: each person's last loss, and the short draws played so far."""

from collections.abc import Collection

from bot.db.database import Reader, Transaction, join_numbers, split_numbers
from bot.features.reviews.rules import Loss
from learner.chances import Skill

# A person's id, and a board's name.
LossKey = tuple[str, str]
# A board's name, and a game's moves.
Line = tuple[str, tuple[int, ...]]


async def load_last_losses(reader: Reader, players: Collection[str]) -> dict[LossKey, Loss]:
    rows = await reader.fetch(
        "SELECT player, board, lost_at, skill, moves FROM last_losses WHERE player = ANY($1)",
        list(players),
    )
    return {
        (player, board): Loss(at, Skill(skill) if skill else None, split_numbers(moves))
        for player, board, at, skill, moves in rows
    }


async def save_last_losses(transaction: Transaction, losses: dict[LossKey, Loss]) -> None:
    await transaction.execute_many(
        "INSERT INTO last_losses VALUES ($1, $2, $3, $4, $5) "
        "ON CONFLICT (player, board) DO UPDATE SET skill = $3, moves = $4, lost_at = $5",
        [
            (*key, loss.skill or "", join_numbers(loss.moves), loss.at)
            for key, loss in losses.items()
        ],
    )


async def known_draws(reader: Reader, lines: Collection[Line]) -> set[Line]:
    """Those of `lines` that have been played."""
    if not lines:
        return set()
    rows = await reader.fetch(
        "SELECT board, moves FROM short_draws WHERE moves = ANY($1)",
        [join_numbers(moves) for _, moves in lines],
    )
    return {(board, split_numbers(moves)) for board, moves in rows}


async def add_draws(transaction: Transaction, lines: Collection[Line]) -> None:
    await transaction.execute_many(
        "INSERT INTO short_draws VALUES ($1, $2) ON CONFLICT DO NOTHING",
        sorted((join_numbers(moves), board) for board, moves in lines),
    )
