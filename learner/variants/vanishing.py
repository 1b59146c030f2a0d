"""Tic-tac-toe in which a player's fourth mark removes their first. Best play wins for X."""

from learner.audit import EveryState
from learner.definition import Tuning
from learner.game.rules import Rules
from learner.levels import THREE_IN_A_ROW, BySide, Level, Measured, Strength
from learner.pattern_variant import PatternVariant
from learner.shapes import lines_and_pairs

VARIANT = PatternVariant(
    name="vanishing",
    order=4,
    rules=Rules(3, 3, keep=3),
    shapes=lines_and_pairs,
    adversary=EveryState,
    tuning=Tuning(margin=0.01, round_games=100_000, easy_care=0.67),
    slip_rates=THREE_IN_A_ROW,
    measured=Measured(
        minimax_wins={"random": 0.99, "blocker": 0.95},
        strengths={
            Level.CLASSIC: Strength(trained=BySide(1390, 1340), untrained=BySide(800, 860)),
            Level.MEDIUM: Strength(trained=BySide(1620, 1490), untrained=BySide(1380, 1340)),
            Level.HARD: Strength(trained=BySide(1890, 1640), untrained=BySide(1390, 1320)),
            Level.MASTER: Strength(trained=BySide(2300, 1760), untrained=BySide(1390, 1340)),
            Level.EVEN: Strength(trained=BySide(1290, 1280), untrained=BySide(1330, 1230)),
        },
        even={
            0: Strength(trained=BySide(700, 700), untrained=BySide(730, 730)),
            40: Strength(trained=BySide(1850, 1560), untrained=BySide(1390, 1330)),
            60: Strength(trained=BySide(2300, 1660), untrained=BySide(1390, 1340)),
            80: Strength(trained=BySide(2300, 1740), untrained=BySide(1390, 1340)),
        },
    ),
)
