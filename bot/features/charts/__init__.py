"""/winrate: what a server has taught its pupil, and how the bot fares against its people."""

from bot.context import Feature
from bot.features.charts.store import add_games, merge_old_minutes
from bot.games.results import Step, finished

FEATURE = Feature(
    steps=[Step(finished, add_games)],
    tidy=lambda context: merge_old_minutes(context.database, context.clock()),
)
