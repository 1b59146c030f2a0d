"""Reaching a game's message when there is no click to answer."""

import time
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import discord

from bot.chat.faults import UNKNOWN_CHANNEL, UNKNOWN_MESSAGE, Retries, deliver
from bot.chat.game_message import game_view
from bot.chat.layouts import Layout
from bot.chat.limits import Limits
from bot.context import Feature
from bot.games.deadlines import Delivery
from bot.games.game import Game
from bot.games.receipts import Receipts
from bot.runtime.clock import wall_clock

# Seconds. A token lasts 15 minutes.
TOKEN_LIFE = 14 * 60
# Discord bans an address that is refused too often, so a channel that says no is left alone.
LEFT_ALONE = 10 * 60
# So many of the latest finished games keep their token, for news that comes after the end.
FINISHED_TOKENS = 500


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


def _in_message_of(token: Token | None, game: Game) -> Game:
    if token is None:
        return game
    return game._replace(place=game.place._replace(message=token.message))


def mentioning(*people: str) -> discord.AllowedMentions:
    return discord.AllowedMentions(users=[discord.Object(int(person)) for person in people])


class Display:
    """Edits games' messages, and posts new ones.

    It keeps the token of each game's last answer. Where the bot is no member, or the message is
    private, that is the only way to the message.
    """

    def __init__(
        self,
        client: discord.Client,
        limits: Limits,
        receipts: Receipts,
        features: Sequence[Feature],
    ) -> None:
        self.view = partial(game_view, features=features)
        self.retries = Retries(limits)
        self._client = client
        self._channel = client.get_partial_messageable
        self._receipts = receipts
        self._tokens: dict[str, Token] = {}
        self._finished: deque[str] = deque()
        self._refusals: dict[tuple[int, str], float] = {}

    def delivered(self, game: Game, interaction: discord.Interaction[Any], original: bool) -> None:
        """Notes that the answer to an interaction put this revision in `game.place`."""
        self.keep_token(game, interaction, original)
        self.retries.cancel(game.place.message)
        self._receipts.note(game)

    def keep_token(self, game: Game, interaction: discord.Interaction[Any], original: bool) -> None:
        self._tokens[game.id] = Token(interaction, game.place.message, original, time.monotonic())
        if game.finished_at is not None:
            self._finished.append(game.id)
            if len(self._finished) > FINISHED_TOKENS:
                self._tokens.pop(self._finished.popleft(), None)

    def token(self, game: Game) -> Token | None:
        token = self._tokens.get(game.id)
        return token if token and time.monotonic() - token.since < TOKEN_LIFE else None

    async def show(self, game: Game, by_token: bool = True) -> Delivery:
        """Edits the game's message. If that fails for now, a board that nobody has seen is owed.

        The last answer's token says which message is the game's, unless `by_token` is false.
        """
        token = self.token(game)
        if by_token:
            game = _in_message_of(token, game)
        elif token and token.message != game.place.message:
            del self._tokens[game.id]
        self.retries.cancel(game.place.message)
        delivery = await self._show(game)
        if not delivery.is_final and game.shown < game.revision:
            self.owe(game)
        return delivery

    def owe(self, game: Game, at_once: bool = False) -> None:
        """Brings this game's message up to date, as soon as Discord lets it."""
        self.retries.start(game.place.message, partial(self._show_latest, game), at_once)

    async def _show_latest(self, game: Game) -> Delivery:
        """Shows what the message should now show. An open game gets its time again."""
        latest = await self._receipts.load(game)
        if latest.finished_at is None:
            latest = latest._replace(deadline=wall_clock() + latest.time_allowed)
        delivery = await self._show(latest)
        if delivery is Delivery.SHOWN:
            # Someone may have clicked while the edit was on its way.
            after = await self._receipts.load(game)
            if (after.id, after.revision) != (latest.id, latest.revision):
                return Delivery.FAILED
        return delivery

    async def _show(self, game: Game) -> Delivery:
        delivery = await self._edit(game, self.token(game), self.view(game))
        # The end of a game whose message is gone is owed no longer.
        is_lost = game.finished_at is not None and delivery is Delivery.GONE
        if delivery is Delivery.SHOWN or is_lost:
            self._receipts.note(game)
        return delivery

    async def replace(self, game: Game, token: Token | None, view: Layout) -> None:
        """Puts something else in the game's message, which a token knows before the database."""
        game = _in_message_of(token, game)
        self.retries.cancel(game.place.message)
        attempt = partial(self._edit, game, token, view)
        if not (await attempt()).is_final:
            self.retries.start(game.place.message, attempt)

    async def _edit(self, game: Game, token: Token | None, view: Layout) -> Delivery:
        """Nothing in an archived thread can be edited, so it is opened again if the bot may."""
        delivery = await self._edit_once(game, token, view)
        if delivery is Delivery.ARCHIVED:
            thread = game.place.channel
            reopening = partial(self._unarchive, thread)
            if await self.by_channel(thread, "unarchive", reopening) is Delivery.SHOWN:
                return await self._edit_once(game, token, view)
        return delivery

    async def _unarchive(self, thread: int) -> None:
        found = await self._client.fetch_channel(thread)
        if isinstance(found, discord.Thread):
            await found.edit(archived=False)

    async def _edit_once(self, game: Game, token: Token | None, view: Layout) -> Delivery:
        """By token if it can, else by its channel."""
        place, delivery = game.place, Delivery.GONE
        if token:
            delivery, code = await deliver(token.edit(view), f"edit the board of game {game.id}")
            if delivery is Delivery.SHOWN or code in (UNKNOWN_CHANNEL, UNKNOWN_MESSAGE):
                return delivery
        if not place.message or place.private:
            return delivery
        message = self._channel(place.channel).get_partial_message(place.message)
        by_channel = await self.by_channel(place.channel, "edit", lambda: message.edit(view=view))
        return delivery if by_channel is Delivery.GONE else by_channel

    async def post(self, channel: int, view: Layout, nonce: str, *pinged: str) -> Delivery:
        """A new message. For a few minutes, Discord drops a repeat that has the same `nonce`."""
        target, mentions = self._channel(channel), mentioning(*pinged)
        return await self.by_channel(
            channel, "post", lambda: target.send(view=view, allowed_mentions=mentions, nonce=nonce)
        )

    def forget_old(self) -> None:
        """Drops the tokens that have expired, and gives refusing channels another chance."""
        now = time.monotonic()
        self._tokens = {k: t for k, t in self._tokens.items() if now - t.since < TOKEN_LIFE}
        self._refusals = {k: at for k, at in self._refusals.items() if now - at < LEFT_ALONE}

    async def by_channel(
        self, channel: int, action: str, request: Callable[[], Awaitable[object]]
    ) -> Delivery:
        """Makes a request in a channel, unless that has lately refused the same `action`."""
        if (channel, action) in self._refusals:
            return Delivery.GONE
        delivery, code = await deliver(request(), f"{action} in channel {channel}")
        if delivery is Delivery.GONE and code != UNKNOWN_MESSAGE:
            self._refusals[channel, action] = time.monotonic()
        return delivery
