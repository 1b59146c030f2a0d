"""Tic-tac-toe. Best play draws."""

from learner.audit import EveryLine
from learner.definition import Tuning
from learner.game.rules import Rules
from learner.levels import THREE_IN_A_ROW, BySide, Level, Measured, Strength
from learner.pattern_variant import PatternVariant
from learner.shapes import lines_and_pairs

VARIANT = PatternVariant(
    name="3x3",
    order=1,
    rules=Rules(3, 3),
    shapes=lines_and_pairs,
    adversary=EveryLine,
    tuning=Tuning(margin=0.3, round_games=10_000, easy_care=0.5),
    slip_rates=THREE_IN_A_ROW,
    measured=Measured(
        minimax_wins={"random": 0.873, "blocker": 0.47},
        strengths={
            Level.CLASSIC: Strength(trained=BySide(1590, 1490), untrained=BySide(1070, 760)),
            Level.MEDIUM: Strength(trained=BySide(1570, 1430), untrained=BySide(1490, 1360)),
            Level.HARD: Strength(trained=BySide(1620, 1490), untrained=BySide(1500, 1350)),
            Level.MASTER: Strength(trained=BySide(1650, 1530), untrained=BySide(1510, 1360)),
            Level.EVEN: Strength(trained=BySide(1450, 1290), untrained=BySide(1440, 1320)),
        },
        even={
            0: Strength(trained=BySide(1030, 700), untrained=BySide(1160, 730)),
            40: Strength(trained=BySide(1610, 1450), untrained=BySide(1500, 1330)),
            60: Strength(trained=BySide(1640, 1510), untrained=BySide(1500, 1330)),
            80: Strength(trained=BySide(1640, 1520), untrained=BySide(1510, 1360)),
        },
    ),
)
