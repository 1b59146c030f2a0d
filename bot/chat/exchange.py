"""One interaction and its one answer."""

from __future__ import annotations

import asyncio
import io
import logging
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import aiohttp
import discord
from discord.http import Route
from discord.webhook.async_ import async_context, interaction_message_response_params

from bot.chat.views import Layout
from bot.game import EVERYWHERE, Person, Place, clean_name
from bot.reports import Illustrated
from bot.text import Voice, language_for

if TYPE_CHECKING:
    from bot.chat.client import Client

log = logging.getLogger(__name__)

# Discord waits 3 s for the first answer. Past this many seconds, that answer is "wait".
PATIENCE = 1.8
DISCORD_FAULTS = (discord.HTTPException, discord.RateLimited, aiohttp.ClientError, OSError)


def person_of(user: discord.User | discord.Member) -> Person:
    return Person(str(user.id), clean_name(user.display_name) or user.name)


async def _update_without_echo(
    interaction: discord.Interaction[Client], message: dict[str, Any]
) -> None:
    """`response.edit_message`, but Discord is not asked to send the message back.

    Parsing that copy is an eighth of a click's cost. These are internals of discord.py, which is
    why its minor version is pinned.
    """
    route = Route(
        "POST",
        "/interactions/{webhook_id}/{webhook_token}/callback",
        webhook_id=interaction.id,
        webhook_token=interaction.token,
    )
    parameters = interaction_message_response_params(
        type=discord.InteractionResponseType.message_update.value,
        previous_allowed_mentions=interaction.client.allowed_mentions,
        **message,
    )
    await async_context.get().request(route, interaction._session, payload=parameters.payload)


class Exchange:
    """If the work is slow, Discord is told to wait, and the answer takes the route that is left."""

    def __init__(self, interaction: discord.Interaction[Client], private: bool) -> None:
        self.interaction = interaction
        self.client = interaction.client
        self.service = self.client.service
        self.database = self.service.database
        self.person = person_of(interaction.user)
        self.voice = Voice(
            language_for(interaction.locale, interaction.guild_locale), markdown=True
        )
        self.answered = False
        self.answered_in_original = True
        self._private = private
        self._is_click = interaction.type is discord.InteractionType.component
        self._deferral: asyncio.Task[object] | None = None
        self._timer = asyncio.get_running_loop().call_later(PATIENCE, self._defer)

    @property
    def server(self) -> int:
        """A server that only a member's own install reaches has no settings or ranking here."""
        interaction = self.interaction
        guest = interaction.is_user_integration() and not interaction.is_guild_integration()
        return EVERYWHERE if guest else interaction.guild_id or EVERYWHERE

    @property
    def place(self) -> Place:
        route, channel = (self.interaction.guild_id or 0) >> 22, self.interaction.channel_id or 0
        return Place(self.server, route, channel, locale=self.voice.language)

    def _defer(self) -> None:
        self._deferral = asyncio.create_task(
            self.interaction.response.defer(ephemeral=self._private)
        )

    async def settle(self) -> bool:
        """Stops the timer, and says whether the first answer went on a deferral."""
        self._timer.cancel()
        if self._deferral:
            # Even a deferral that failed here may have arrived, and must not be repeated.
            with suppress(*DISCORD_FAULTS):
                await self._deferral
        return self._deferral is not None

    async def send(
        self,
        content: str | None = None,
        *,
        view: Layout | None = None,
        file: discord.File | None = None,
        private: bool = False,
        ping: str = "",
    ) -> int:
        """Answers with a new message, and returns its id."""
        interaction, private = self.interaction, private or self._private
        given = {"content": content, "view": view}
        message: dict[str, Any] = {name: value for name, value in given.items() if value}
        if ping:
            message["allowed_mentions"] = discord.AllowedMentions(users=[discord.Object(int(ping))])
        files = [file] if file else []
        self.answered = True
        if await self.settle():
            if not self._is_click and private == self._private:
                return (await interaction.edit_original_response(attachments=files, **message)).id
            if not self._is_click:
                # A public "thinking" message cannot be made private.
                await interaction.delete_original_response()
            self.answered_in_original = False
            message |= {"files": files} if files else {}
            return (await interaction.followup.send(ephemeral=private, wait=True, **message)).id
        message |= {"files": files} if files else {}
        return (
            await interaction.response.send_message(ephemeral=private, **message)
        ).message_id or 0

    async def update(self, view: Layout, content: str | None = None) -> int:
        """Answers a click by changing its message, and returns that message's id."""
        assert self.interaction.message
        message: dict[str, Any] = {"view": view} | ({"content": content} if content else {})
        self.answered = True
        if await self.settle():
            await self.interaction.edit_original_response(**message)
        else:
            await _update_without_echo(self.interaction, message)
        return self.interaction.message.id

    async def send_picture(self, report: Illustrated, name: str, private: bool = False) -> None:
        png = await self.client.painter(report.draw)
        file = discord.File(io.BytesIO(png), f"{name}.png", description=report.alt_text)
        await self.send(report.text, file=file, private=private)

    async def refuse(self, key: str, **details: object) -> None:
        if not self.answered:
            try:
                await self.send(self.voice(key, **details), private=True)
            except DISCORD_FAULTS as error:
                log.warning("Discord did not take a refusal: %s", error)
