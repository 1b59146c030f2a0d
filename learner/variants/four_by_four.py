"""Four in a row on 4x4. Best play draws, and so does most careful play."""

from learner.audit import EveryLine
from learner.definition import Tuning
from learner.game.rules import Rules
from learner.levels import BySide, Level, Measured, Strength
from learner.pattern_variant import PatternVariant
from learner.shapes import lines_and_pairs, unions


def shapes(rules: Rules) -> list[set[int]]:
    """The smallest set that proved enough."""
    close_triples = [shape for shape in unions(rules, 3) if len(shape) <= 9]
    corner_block = {row * 4 + column for row in range(3) for column in range(3)}
    return [*lines_and_pairs(rules), *close_triples, corner_block]


VARIANT = PatternVariant(
    name="4x4",
    order=2,
    rules=Rules(4, 4),
    shapes=shapes,
    adversary=EveryLine,
    tuning=Tuning(margin=0.15, round_games=100_000, easy_care=0.12),
    measured=Measured(
        minimax_wins={"random": 0.602, "blocker": 0.114},
        strengths={
            Level.CLASSIC: Strength(trained=BySide(1510, 1510), untrained=BySide(800, 750)),
            Level.MEDIUM: Strength(trained=BySide(1530, 1490), untrained=BySide(1490, 1470)),
            Level.HARD: Strength(trained=BySide(1530, 1510), untrained=BySide(1490, 1470)),
            Level.MASTER: Strength(trained=BySide(1540, 1520), untrained=BySide(1490, 1480)),
            Level.EVEN: Strength(trained=BySide(1450, 1430), untrained=BySide(1450, 1430)),
        },
        even={
            0: Strength(trained=BySide(1200, 1180), untrained=BySide(1270, 1220)),
            40: Strength(trained=BySide(1510, 1500), untrained=BySide(1490, 1470)),
            60: Strength(trained=BySide(1530, 1510), untrained=BySide(1490, 1480)),
            80: Strength(trained=BySide(1530, 1520), untrained=BySide(1490, 1480)),
        },
    ),
)
