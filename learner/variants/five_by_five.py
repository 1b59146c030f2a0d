"""Four in a row on 5x5. Best play draws, but one slip in the opening loses."""

from learner.audit import EveryOpening
from learner.definition import Tuning
from learner.game.rules import Rules
from learner.levels import BySide, Level, Measured, Strength
from learner.pattern_variant import PatternVariant
from learner.search.negamax import Search
from learner.shapes import lines_and_crossings

VARIANT = PatternVariant(
    name="5x5",
    order=3,
    rules=Rules(5, 4),
    shapes=lines_and_crossings,
    search=Search,
    adversary=EveryOpening,
    tuning=Tuning(margin=0.05, round_games=100_000, easy_care=0.4),
    measured=Measured(
        minimax_wins={"random": 0.99, "blocker": 0.98},
        strengths={
            Level.CLASSIC: Strength(trained=BySide(1470, 1410), untrained=BySide(970, 700)),
            Level.MEDIUM: Strength(trained=BySide(1650, 1600), untrained=BySide(1360, 1280)),
            Level.HARD: Strength(trained=BySide(1820, 1740), untrained=BySide(1360, 1280)),
            Level.MASTER: Strength(trained=BySide(1970, 1900), untrained=BySide(1630, 1570)),
            Level.EVEN: Strength(trained=BySide(1320, 1250), untrained=BySide(1310, 1200)),
        },
        even={
            0: Strength(trained=BySide(580, 580), untrained=BySide(830, 800)),
            40: Strength(trained=BySide(1520, 1490), untrained=BySide(1310, 1290)),
            60: Strength(trained=BySide(1900, 1810), untrained=BySide(1380, 1290)),
            80: Strength(trained=BySide(1960, 1900), untrained=BySide(1380, 1360)),
        },
    ),
)
