"""/brain, and the line under a game that says what the bot learned from it."""

from bot.context import Feature
from bot.features.brain.lessons import game_lines

FEATURE = Feature(game_lines=game_lines)
