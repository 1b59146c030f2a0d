"""What a game counts for, in words."""

from bot.domain.game import Game
from bot.reports.voice import Voice


def stakes_tags(voice: Voice, game: Game) -> list[str]:
    """For the heading."""
    return [] if game.rated else [voice("game.unrated")]


def stakes_lines(voice: Voice, game: Game) -> list[str]:
    """Under the state of a game, whatever its status."""
    return []
