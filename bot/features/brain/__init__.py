"""What the other levels have learned: a line under a game, and `classic`'s weights."""

from bot.context import Feature
from bot.features.brain.lessons import game_lines

FEATURE = Feature(game_lines=game_lines)
