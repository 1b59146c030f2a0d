"""What the bot says about a finished game."""

from bot.domain.game import Game
from bot.storage.database import Transaction


async def add_remarks(transaction: Transaction, games: list[Game], now: int) -> list[Game]:
    return games
