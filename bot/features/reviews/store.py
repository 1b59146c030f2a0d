"""What remarks look back on: each person's last loss."""

from collections.abc import Collection

from bot.db.database import Reader, Transaction, join_numbers, split_numbers
from bot.features.reviews.rules import Loss
from learner.analysis.tactics import Skill

# A person's id, and a board's name.
LossKey = tuple[str, str]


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
