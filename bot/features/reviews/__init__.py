"""What happened in a game: the remark under it, and its review."""

from bot.context import Feature
from bot.features.reviews.service import add_remarks
from bot.features.reviews.text import remark_lines
from bot.games.results import Step, finished
from bot.integrity.formats import TableFormat, or_empty, position_of
from learner.analysis.tactics import Skill

FEATURE = Feature(
    steps=[Step(finished, add_remarks)],
    game_lines=remark_lines,
    result_buttons={"review": "button.review"},
    tables={"last_losses": TableFormat({"skill": or_empty(Skill)}, row_decoder=position_of)},
)
