"""Reaching a game's message when there is no click to answer."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import discord

from bot.chat.faults import DISCORD_FAULTS, UNKNOWN_CHANNEL, UNKNOWN_MESSAGE, code_of, is_refusal
from bot.chat.game_message import countdown, game_view, translator_for
from bot.chat.layouts import Layout
from bot.context import Feature
from bot.games.clocks import Receipts
from bot.games.deadlines import Delivery
from bot.games.game import Game

log = logging.getLogger(__name__)

# Seconds. A token lasts 15 minutes.
TOKEN_LIFE = 14 * 60
LONGEST_REQUEST = 20
# Discord bans an address that is refused too often, so a channel that says no is left alone.
LEFT_ALONE = 10 * 60


class Token(NamedTuple):
    """An interaction that can edit a game's message. It is a secret, and is never stored."""

    interaction: discord.Interaction[Any]
    message: int
    is_original: bool
    since: float = 0

    def edit(self, view: Layout) -> Awaitable[object]:
        if self.is_original:
            return self.interaction.edit_original_response(view=view)
        return self.interaction.followup.edit_message(self.message, view=view)


def mentioning(*people: str) -> discord.AllowedMentions:
    return discord.AllowedMentions(users=[discord.Object(int(person)) for person in people])


class Display:
    """Where the bot is no member, or the message is private, a token is the only way to it."""

    def __init__(
        self,
        channel: Callable[[int], discord.PartialMessageable],
        receipts: Receipts,
        features: Sequence[Feature],
    ) -> None:
        self.view = partial(game_view, features=features)
        self._channel = channel
        self._receipts = receipts
        self._tokens: dict[str, Token] = {}
        self._refusals: dict[tuple[int, str], float] = {}

    def delivered(self, game: Game, interaction: discord.Interaction[Any], original: bool) -> None:
        """Notes that the answer to an interaction put this revision in `game.place`."""
        if game.finished_at is None:
            self.keep_token(game, interaction, original)
        else:
            self._tokens.pop(game.id, None)
        self._receipts.note(game)

    def keep_token(self, game: Game, interaction: discord.Interaction[Any], original: bool) -> None:
        self._tokens[game.id] = Token(interaction, game.place.message, original, time.monotonic())

    def token(self, game: Game) -> Token | None:
        token = self._tokens.get(game.id)
        return token if token and time.monotonic() - token.since < TOKEN_LIFE else None

    async def show(self, game: Game, by_token: bool = True) -> Delivery:
        token = self.token(game) if by_token else None
        if game.finished_at is not None or not by_token:
            self._tokens.pop(game.id, None)
        delivery = await self.replace(game, token, self.view(game))
        if delivery is Delivery.SHOWN:
            place = game.place._replace(message=token.message) if token else game.place
            self._receipts.note(game._replace(place=place))
        return delivery

    async def replace(self, game: Game, token: Token | None, view: Layout) -> Delivery:
        """Edits the game's message: by token if it can, else by its channel."""
        place, delivery = game.place, Delivery.GONE
        if token:
            delivery, code = await self._attempt(game, token.edit(view))
            if delivery is Delivery.SHOWN or code in (UNKNOWN_CHANNEL, UNKNOWN_MESSAGE):
                return delivery
        if not place.message or place.private:
            return delivery
        message = self._channel(place.channel).get_partial_message(place.message)
        by_channel = await self._by_channel(game, "edit", lambda: message.edit(view=view))
        return delivery if by_channel is Delivery.GONE else by_channel

    async def remind(self, game: Game) -> None:
        """A mention notifies only in a new message."""
        person = game.player(game.turn).id
        text = translator_for(game)(
            "game.reminder", name=f"<@{person}>", when=countdown(game.deadline)
        )
        mentions = mentioning(person)
        if token := self.token(game):
            sending = token.interaction.followup.send(text, allowed_mentions=mentions)
            if (await self._attempt(game, sending))[0] is not Delivery.GONE:
                return
        channel = self._channel(game.place.channel)
        await self._by_channel(game, "send", lambda: channel.send(text, allowed_mentions=mentions))

    def forget_old(self) -> None:
        now = time.monotonic()
        self._tokens = {k: t for k, t in self._tokens.items() if now - t.since < TOKEN_LIFE}
        self._refusals = {k: at for k, at in self._refusals.items() if now - at < LEFT_ALONE}

    async def _by_channel(
        self, game: Game, right: str, request: Callable[[], Awaitable[object]]
    ) -> Delivery:
        if (game.place.channel, right) in self._refusals:
            return Delivery.GONE
        delivery, code = await self._attempt(game, request())
        if delivery is Delivery.GONE and code != UNKNOWN_MESSAGE:
            self._refusals[game.place.channel, right] = time.monotonic()
        return delivery

    async def _attempt(self, game: Game, request: Awaitable[object]) -> tuple[Delivery, int]:
        """How it went, and Discord's code for a failure."""
        try:
            async with asyncio.timeout(LONGEST_REQUEST):
                await request
        except DISCORD_FAULTS as error:
            log.warning("Could not reach the board of game %s: %s", game.id, error)
            return Delivery.GONE if is_refusal(error) else Delivery.FAILED, code_of(error)
        return Delivery.SHOWN, 0
