"""/leaderboard and /stats, and the change of rating under a game."""

from bot.context import Feature
from bot.ratings.text import stakes_lines

FEATURE = Feature(game_lines=stakes_lines)
