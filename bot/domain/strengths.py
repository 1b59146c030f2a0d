"""Moved to `ranking.py`."""

from bot.domain.ranking import bot_rating

__all__ = ["bot_rating"]
