"""What the commands' options share."""

from discord.app_commands import Choice, locale_str

from bot.chat.exchange import Exchange
from bot.games.duels import LEVELS
from bot.games.game import Status
from bot.games.store import open_games_of, recent_games_of
from bot.locales.translator import Translator
from bot.players.person import EVERYWHERE
from learner.board import BOARDS, Rules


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
    """For a report: the board that the person last played, or else the server's."""
    if board:
        return BOARDS[board]
    reader, player = exchange.database, exchange.person.id
    running = [g for g in await open_games_of(reader, player) if g.status is Status.RUNNING]
    games = running[:1] + await recent_games_of(reader, player, EVERYWHERE, 1)
    latest = max(games, key=lambda game: game.finished_at or game.started_at, default=None)
    if latest and latest.rules.name in BOARDS:
        return latest.rules
    return BOARDS[(await exchange.context.games.server_settings(exchange.server)).board]
