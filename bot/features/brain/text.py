"""`classic`'s seven weights, for students."""

from bot.locales.translator import Translator
from bot.pictures.bars import Bar, with_bars
from bot.pictures.canvas import BLUE, ORANGE, Illustrated
from learner.game.rules import Rules
from learner.lms import Vector


def classic_weights(tr: Translator, rules: Rules, weights: Vector) -> Illustrated:
    title, longest = tr("brain.classic"), max(1, *abs(weights))
    bars = [
        Bar(f"w{i} ({tr(f'brain.x{i}')})", tr.number(w, 2, "+"), abs(w) / longest, colour)
        for i, w in enumerate(weights.tolist())
        for colour in [BLUE if w > 0 else ORANGE]
    ]
    text = tr("brain.explanation", board=tr.board_name(rules))
    return with_bars(text, title, bars)
