"""Keeping a server's records in step with what happens on it."""

from collections.abc import Callable

from bot.domain.game import Game
from bot.services.playing import GameService
from bot.storage.database import Transaction
from bot.storage.servers import ServerSettings, change_server, note_use


async def note_play(transaction: Transaction, games: list[Game], now: int) -> list[Game]:
    await note_use(transaction, {game.place.server for game in games}, now)
    return games


async def drop_channels(service: GameService, server: int, is_gone: Callable[[int], bool]) -> None:
    """Takes deleted channels off the list of those where games are allowed."""

    def without(settings: ServerSettings) -> ServerSettings:
        return settings._replace(channels=tuple(c for c in settings.channels if not is_gone(c)))

    if any(map(is_gone, (await service.server_settings(server)).channels)):
        await change_server(service.database, server, without, service.clock())
