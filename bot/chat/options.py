"""What the commands' options share."""

from discord.app_commands import Choice, locale_str

from bot.chat.exchange import Exchange
from bot.locales.translator import Translator
from learner.board import BOARDS, Rules
from learner.brain import Level

LEVELS = (Level.EASY, Level.MEDIUM, Level.HARD, Level.MASTER, Level.CLASSIC)


def words(key: str) -> locale_str:
    """English, with the key by which the other languages are found."""
    return locale_str(Translator()(key), key=key)


def choices(group: str, *values: str) -> list[Choice[str]]:
    return [Choice(name=words(f"choice.{group}.{value}"), value=str(value)) for value in values]


def board_choices() -> list[Choice[str]]:
    return choices("board", *BOARDS)


def level_choices() -> list[Choice[str]]:
    return choices("level", *LEVELS)


async def board_or_default(exchange: Exchange, board: str | None) -> Rules:
    return BOARDS[board or (await exchange.context.games.server_settings(exchange.server)).board]
