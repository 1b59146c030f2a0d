"""What the bot remembers of each person."""

from bot.domain.game import Game
from bot.storage.database import Transaction


async def remember_games(transaction: Transaction, games: list[Game], now: int) -> list[Game]:
    return games
