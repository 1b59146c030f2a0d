"""A finished game's remark, in words."""

from bot.domain.game import Game
from bot.reports.voice import Voice


def remark_lines(voice: Voice, game: Game) -> list[str]:
    return [voice("game.learned", command="/brain" if voice.markdown else "`tinkertoe brain`")]
