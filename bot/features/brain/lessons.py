"""What one game taught the bot, in a line."""

from bot.games.game import LEFT_LOST_LINE, STRENGTH_CHANGE, Game, Status
from bot.locales.translator import Translator
from bot.training.lost_lines import beat_master
from bot.training.queue_store import Effect
from learner.agents.levels import Level


def game_lines(tr: Translator, game: Game) -> list[str]:
    """Nothing, unless there is something particular to tell."""
    line = ""
    if game.status is Status.RUNNING:
        line = tr("learned.leaving") if game.annotation(LEFT_LOST_LINE) == len(game.moves) else ""
    elif beat_master(game):
        line = tr("learned.lost_line")
    elif change := _strength_change(game):
        before, after = change
        line = tr("learned.stronger" if after > before else "learned.gentler", strength=after)
    return [tr.small(line)] if line else []


def last_game_line(tr: Translator, game: Game, effect: Effect | None) -> str:
    """What it changed for the level that was played. A game in the queue has no `effect` yet."""
    if change := _strength_change(game):
        return tr("brain.strength_moved", before=change[0], after=change[1])
    if beat_master(game):
        return tr("brain.lost_line")
    if effect is None:
        return ""
    if game.level is Level.CLASSIC and any(effect.classic):
        index, step = max(enumerate(effect.classic), key=lambda pair: abs(pair[1]))
        return tr("brain.weight_moved", weight=weight_name(tr, index), step=tr.number(step, 2, "+"))
    if game.level is not Level.CLASSIC and effect.moves_studied:
        return tr("brain.studied", count=effect.moves_studied)
    return ""


def weight_name(tr: Translator, index: int) -> str:
    return f"w{index} ({tr(f'brain.x{index}')})"


def _strength_change(game: Game) -> list[int] | None:
    change: list[int] | None = game.annotation(STRENGTH_CHANGE)
    return change if change and change[0] != change[1] else None
