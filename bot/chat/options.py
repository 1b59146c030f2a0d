"""What commands and buttons share: their words, and reading what they are given."""

from collections.abc import Callable, Coroutine, Iterable
from inspect import signature
from typing import Any

from discord import app_commands
from discord.app_commands import Choice, Command, locale_str

from bot.chat.exchange import Exchange
from bot.errors import RefusedError
from bot.games.service import FIRST_BOARD
from bot.games.store import last_board
from bot.locales.translator import Translator
from learner.agents.levels import Level
from learner.game.notation import unpack
from learner.game.rules import BOARDS, Position, Rules

Callback = Callable[..., Coroutine[Any, Any, None]]
USUAL_CHOICES: dict[str, Iterable[str]] = {"board": BOARDS, "level": Level}


def words(key: str) -> locale_str:
    """A text in English, with the key by which the other languages are found."""
    return locale_str(Translator()(key), key=key)


def choices(group: str, *values: str) -> list[Choice[str]]:
    return [Choice(name=words(f"choice.{group}.{value}"), value=str(value)) for value in values]


def slash(
    description: str, named: str = "", **option_keys: str
) -> Callable[[Callback], Command[Any, ..., None]]:
    """Makes a command. An option's words are `option.NAME`, unless it is given another key."""

    def make(callback: Callback) -> Command[Any, ..., None]:
        options = list(signature(callback).parameters)[1:]  # the first is the interaction
        keys = {option: f"option.{option}" for option in options} | option_keys
        describe = app_commands.describe(**{option: words(key) for option, key in keys.items()})
        command = app_commands.Command[Any, ..., None](
            name=named or callback.__name__,
            description=words(description),
            callback=describe(callback),
        )
        for option in command.parameters:
            if option.name in USUAL_CHOICES and not option.choices:
                usual = choices(option.name, *USUAL_CHOICES[option.name])
                add_choices = app_commands.choices(**{option.name: usual})
                add_choices(command)
        return command

    return make


def position_in(text: str) -> Position:
    """The position that a button's id spells."""
    try:
        return unpack(text)
    except ValueError:
        raise RefusedError("refused.unknown_button") from None


async def board_or_default(exchange: Exchange, board: str | None) -> Rules:
    """For a report: the board that the person last played, or else the server's."""
    if board:
        return BOARDS[board]
    last = await last_board(exchange.database, exchange.person.id)
    if last:
        return last
    settings = await exchange.context.games.server_settings(exchange.server)
    return BOARDS[settings.board or FIRST_BOARD]
