"""The ratings of the bot's levels, as `python -m benchmarks.levels` measures them."""

from bot.game import BOT, Game
from bot.glicko import Rating
from learner.brain import Level

DEVIATION = 50.0

# For each level: trained, as X and as O; then untrained, as X and as O.
STRENGTHS = {
    board: dict.fromkeys(Level, (1600, 1500, 1400, 1300))
    for board in ("3x3", "4x4", "5x5", "vanishing")
}


def bot_rating(game: Game, level: Level) -> Rating:
    """By side, so that always moving first earns nothing extra."""
    index = 2 * game.still_learning + (game.o.id == BOT)
    return Rating(STRENGTHS[game.rules.name][level][index], DEVIATION)
