"""What one game taught the bot, in a line."""

from bot.games.game import LEFT_LOST_LINE, STRENGTH_CHANGE, Game, Status
from bot.locales.translator import Translator
from bot.training.lost_lines import beat_master


def game_lines(tr: Translator, game: Game) -> list[str]:
    """Nothing, unless there is something particular to tell."""
    line = ""
    if game.status is Status.RUNNING:
        line = tr("learned.leaving") if game.annotation(LEFT_LOST_LINE) == len(game.moves) else ""
    elif beat_master(game):
        line = tr("learned.lost_line")
    elif (change := game.annotation(STRENGTH_CHANGE)) and change[0] != change[1]:
        way = "learned.stronger" if change[1] > change[0] else "learned.gentler"
        line = tr(way, strength=tr.percent(change[1] / 100))
    return [tr.small(line)] if line else []
