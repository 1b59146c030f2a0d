"""`classic`'s seven weights, for students."""

from bot.locales.translator import Translator
from bot.pictures.bars import Bar, with_bars
from bot.pictures.canvas import BLUE, ORANGE, Illustrated
from learner.game.rules import Rules
from learner.lms import Vector


def classic_weights(tr: Translator, rules: Rules, weights: Vector) -> Illustrated:
    longest = max(1, *abs(weights))
    bars = []
    for index, weight in enumerate(weights.tolist()):
        name = f"w{index} ({tr(f'brain.x{index}')})"
        colour = BLUE if weight > 0 else ORANGE
        bars.append(Bar(name, tr.number(weight, 2, "+"), abs(weight) / longest, colour))
    text = tr("brain.explanation", board=tr.board_name(rules))
    return with_bars(text, tr("brain.classic"), bars)
