"""The ratings of the bot's levels, as `python -m benchmarks.levels` measures them."""

from bot.domain.game import BOT, Game
from bot.domain.glicko import Rating
from learner.brain import Level

DEVIATION = 50.0

# For each level: trained, as X and as O; then untrained, as X and as O.
STRENGTHS = {
    "3x3": {
        "classic": (1590, 1490, 1070, 760),
        "medium": (1570, 1430, 1490, 1360),
        "master": (1650, 1530, 1510, 1360),
    },
    "4x4": {
        "classic": (1510, 1510, 800, 750),
        "medium": (1530, 1490, 1490, 1470),
        "master": (1540, 1520, 1490, 1480),
    },
    "5x5": {
        "classic": (1470, 1410, 970, 700),
        "medium": (1650, 1600, 1360, 1280),
        "master": (1970, 1900, 1630, 1570),
    },
    "vanishing": {
        "classic": (1390, 1340, 800, 860),
        "medium": (1620, 1490, 1380, 1340),
        "master": (2300, 1760, 1390, 1340),
    },
}


def bot_rating(game: Game, level: Level) -> Rating:
    """By side, so that always moving first earns nothing extra."""
    index = 2 * game.still_learning + (game.o.id == BOT)
    return Rating(STRENGTHS[game.rules.name][level][index], DEVIATION)
