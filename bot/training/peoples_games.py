"""The finished games that wait for a board's next round of self-play."""

from bot.games.game import Game
from bot.players.person import BOT
from learner.agents.levels import Level
from learner.game.rules import Outcome, Termination


def beat_master(game: Game) -> bool:
    """Whether a person completed a line against `master`."""
    side = game.side_of(BOT)
    if side is None or game.level is not Level.MASTER:
        return False
    return game.outcome == Outcome(side.other, Termination.LINE)
