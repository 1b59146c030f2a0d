"""Putting a game's board in front of its players, with or without a click to answer."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

import discord

from bot.chat.exchange import DISCORD_FAULTS, Exchange
from bot.chat.views import game_view
from bot.deadlines import Delivery
from bot.game import Game, Status

if TYPE_CHECKING:
    from bot.chat.client import Client

log = logging.getLogger(__name__)

# Seconds. A token lasts 15 minutes.
TOKEN_LIFE = 14 * 60
LONGEST_EDIT = 20
UNKNOWN_CHANNEL, UNKNOWN_MESSAGE, ALREADY_ANSWERED = 10003, 10008, 40060


class Display:
    def __init__(self, client: Client, on_seen: Callable[[Game], None]) -> None:
        self._client = client
        self._on_seen = on_seen
        # Where the bot is no member, a token is the only way to a message. None is ever stored.
        self._latest: dict[str, tuple[float, discord.Interaction[Client]]] = {}

    async def post(self, exchange: Exchange, game: Game, ping: bool = True) -> None:
        """Answers with the game in a new message. A challenge pings its target, and only them."""
        target = (
            game.player(game.starter.other).id if ping and game.status is Status.OFFERED else ""
        )
        self._delivered(exchange, game, await exchange.send(view=game_view(game), ping=target))

    async def update(self, exchange: Exchange, game: Game) -> None:
        """Answers a click by redrawing its message; if that fails, tries once by the channel."""
        try:
            self._delivered(exchange, game, await exchange.update(game_view(game)))
        except DISCORD_FAULTS as error:
            log.warning("Discord did not take the answer to a click: %s", error)
            if exchange.interaction.message and getattr(error, "code", 0) != ALREADY_ANSWERED:
                self._latest.pop(game.id, None)
                latest = await exchange.service.load(game.id)
                await self.show(_shown_at(latest, exchange, exchange.interaction.message.id))

    def _delivered(self, exchange: Exchange, game: Game, message: int) -> None:
        if game.finished_at is None and exchange.answered_in_original:
            self._latest[game.id] = time.monotonic(), exchange.interaction
        else:
            self._latest.pop(game.id, None)
        self._on_seen(_shown_at(game, exchange, message))

    async def show(self, game: Game) -> Delivery:
        """Edits the game's message: by the last interaction's token if it can, else by channel."""
        view = game_view(game)
        edits: list[Callable[[], Awaitable[object]]] = []
        since, interaction = self._latest.get(game.id, (0, None))
        if game.finished_at is not None:
            self._latest.pop(game.id, None)
        if interaction and time.monotonic() - since < TOKEN_LIFE:
            edits.append(lambda: interaction.edit_original_response(view=view))
        if game.place.message:
            channel = self._client.get_partial_messageable(game.place.channel)
            edits.append(lambda: channel.get_partial_message(game.place.message).edit(view=view))
        for edit in edits:
            try:
                async with asyncio.timeout(LONGEST_EDIT):
                    await edit()
            except DISCORD_FAULTS as error:
                log.warning("Could not update the board of game %s: %s", game.id, error)
                if getattr(error, "code", 0) in (UNKNOWN_CHANNEL, UNKNOWN_MESSAGE):
                    return Delivery.GONE
            else:
                self._on_seen(game)
                return Delivery.SHOWN
        return Delivery.FAILED

    def forget_old_tokens(self) -> None:
        oldest = time.monotonic() - TOKEN_LIFE
        self._latest = {key: entry for key, entry in self._latest.items() if entry[0] > oldest}


def _shown_at(game: Game, exchange: Exchange, message: int) -> Game:
    channel = exchange.interaction.channel_id or 0
    return game._replace(place=game.place._replace(channel=channel, message=message))
