"""/winrate: how often the bot wins, in practice and against people."""

from bot.context import Feature
from bot.features.charts.store import add_games, compact_result_counts
from bot.games.results import Step, finished

FEATURE = Feature(
    steps=[Step(finished, add_games)], tidy=lambda context: compact_result_counts(context.database)
)
