"""Contests on a server."""

from bot.domain.game import Game
from bot.storage.database import Transaction


async def score_games(transaction: Transaction, games: list[Game], now: int) -> list[Game]:
    return games
