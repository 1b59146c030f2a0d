"""A game that only the tests know: three in a row on four by three. X can force a win."""

from contextlib import contextmanager

from learner.audit import EveryOpening
from learner.definition import Tuning
from learner.game.rules import BOARDS, Rules
from learner.levels import BySide, Level, Measured, Strength
from learner.pattern_variant import PatternVariant
from learner.shapes import lines_and_crossings
from learner.variants import VARIANTS, register

WIDE = PatternVariant(
    name="wide",
    order=99,
    rules=Rules(3, 3, columns=4),
    shapes=lines_and_crossings,
    adversary=EveryOpening,
    tuning=Tuning(margin=0.1, round_games=10_000, easy_care=0.5),
    # Made up, since nobody is rated by them.
    measured=Measured(
        minimax_wins={},
        strengths=dict.fromkeys(Level, Strength(BySide(1700, 1300), BySide(1500, 1100))),
    ),
)


@contextmanager
def defined(variant):
    register(variant)
    try:
        yield variant
    finally:
        del BOARDS[variant.name], VARIANTS[variant.rules]
