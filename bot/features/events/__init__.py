"""Events: contests on one server, with a winner and perhaps a role."""

from bot.context import Feature
from bot.features.events.scoring import score_games
from bot.features.events.text import game_lines
from bot.games.results import Step, any_change

FEATURE = Feature(steps=[Step(any_change, score_games)], game_lines=game_lines)
