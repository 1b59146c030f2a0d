"""/coach."""

from bot.chat.client import Feature

FEATURE = Feature()
