"""/winrate: what a server has taught its pupil, and how the bot fares against its people."""

from bot.context import Feature
from bot.features.charts.store import add_games, merge_old_minutes, recount
from bot.games.results import Step, finished
from bot.integrity.formats import TableFormat

FEATURE = Feature(
    steps=[Step(finished, add_games)],
    tables={"tallies": TableFormat(rebuild=recount)},
    tidy=lambda context: merge_old_minutes(context.database, context.clock()),
)
