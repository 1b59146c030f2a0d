"""The level `pupil`, which each server raises with its own games, and /brain, its report card."""

from bot.context import Feature
from bot.features.pupil import service, text
from bot.games.results import Step, finished
from learner.agents.levels import Level

FEATURE = Feature(
    steps=[Step(finished, service.learn_or_queue)],
    game_lines=text.game_lines,
    levels={Level.PUPIL: service.PupilPlayer},
    guests=service.guests,
    recap_lines=text.recap_lines,
    progress=service.progress,
    catch_up=service.catch_up,
)
