"""Playing in Discord: /play, /resume, /help, and the buttons of a game."""

from bot.context import Feature
from bot.features.play.nudge import note_draws, nudge_lines
from bot.games.results import Step, finished

FEATURE = Feature(steps=[Step(finished, note_draws)], game_lines=nudge_lines)
