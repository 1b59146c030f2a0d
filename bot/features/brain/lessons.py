"""What one game taught a level other than the pupil, in a line."""

from bot.games.game import STRENGTH_CHANGE, Game
from bot.locales.translator import Translator
from bot.training.peoples_games import beat_master


def game_lines(tr: Translator, game: Game) -> list[str]:
    """Nothing, unless there is something particular to tell."""
    if beat_master(game):
        return [tr.small(tr("learned.next_round"))]
    before, after = game.annotation(STRENGTH_CHANGE) or (0, 0)
    if before == after:
        return []
    key = "learned.stronger" if after > before else "learned.gentler"
    return [tr.small(tr(key, strength=tr.percent(after / 100)))]
