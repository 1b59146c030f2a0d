"""/leaderboard and /stats, and the change of rating under a game."""

from bot.context import Feature
from bot.ratings.replay import rebuild_histories
from bot.ratings.text import rating_lines

FEATURE = Feature(game_lines=rating_lines, tidy=lambda context: rebuild_histories(context.database))
