"""One interaction and its one answer."""

import asyncio
import io
import logging
from contextlib import suppress
from typing import Any

import discord

from bot.chat.display import Display, mentioning
from bot.chat.faults import DISCORD_FAULTS
from bot.chat.layouts import Accent, Layout, Part, card, picture
from bot.chat.limits import BannedError
from bot.chat.reading import PersonalShare, SharedReading
from bot.context import Context
from bot.errors import RefusedError
from bot.games.game import Place
from bot.locales.translator import Translator, language_for
from bot.pictures.canvas import Illustrated
from bot.players.person import EVERYWHERE, Person, clean_name
from bot.training.network_runner import NetworkRunner

log = logging.getLogger(__name__)

# Discord waits 3 s for the first answer. Past this many seconds, that answer is "wait".
DEFER_AFTER = 1.8


def person_of(user: discord.User | discord.Member) -> Person:
    account = clean_name(user.global_name or "") or user.name
    return Person(str(user.id), clean_name(user.display_name) or account, account)


class Exchange:
    """A command or a click, as its handler sees it: who asked, where, and the ways to answer.

    Discord takes one first answer. If the work is slow, that is a *deferral*, which says "wait",
    and the real answer is then an edit or a follow-up.
    """

    def __init__(
        self,
        interaction: discord.Interaction[Any],
        context: Context,
        display: Display,
        reading: SharedReading,
        private: bool,
    ) -> None:
        self.interaction = interaction
        self.context = context
        self.display = display
        self.person = person_of(interaction.user)
        self.database = PersonalShare(reading, self.person.id)
        self.tr = Translator(
            language_for(interaction.locale, interaction.guild_locale), markdown=True
        )
        self.began = context.clock()
        self.private = private
        self.answered = False
        # Whether the answer is in the interaction's own message, and not in a follow-up.
        self.answered_in_original = True
        # Whether a deferral is a message of its own. After a click, it usually shows nothing.
        self._shows_thinking = interaction.type is not discord.InteractionType.component
        self._deferral: asyncio.Task[object] | None = None
        self._deferred_privately = False
        self._timer = asyncio.get_running_loop().call_later(DEFER_AFTER, self.defer)

    @property
    def server(self) -> int:
        """The server whose settings and tables apply. A member's own install brings none."""
        if self.interaction.guild_id and self.interaction.is_guild_integration():
            return self.interaction.guild_id
        return EVERYWHERE

    @property
    def place(self) -> Place:
        """Where the interaction came from. For a click, it names the message that was clicked."""
        message = self.interaction.message
        return Place(
            server=self.server,
            route=self.route,
            channel=self.interaction.channel_id or 0,
            message=message.id if message else 0,
            locale=self.tr.language,
            starter_locale=self.tr.language,
            private=message.flags.ephemeral if message else self.private,
        )

    @property
    def route(self) -> int:
        """The number from which Discord chooses the shard."""
        return (self.interaction.guild_id or 0) >> 22

    @property
    def network_runner(self) -> NetworkRunner:
        """For this person's jobs at the solver that need the network in play."""
        return NetworkRunner(self.context.solver.on_behalf_of(self.person.id), self.context.in_play)

    def require_manager(self) -> None:
        """Discord's own check is only a default, which a server can change."""
        rights = self.interaction.permissions
        if self.server == EVERYWHERE or not (rights.manage_guild or rights.administrator):
            raise RefusedError("refused.not_a_manager")

    async def game_channels_elsewhere(self) -> tuple[int, ...]:
        """The channels that games are limited to, unless this is one of them or its thread."""
        allowed = (await self.context.games.server_settings(self.server)).channels
        here = {self.interaction.channel_id, getattr(self.interaction.channel, "parent_id", 0)}
        return allowed if here.isdisjoint(allowed) else ()

    def defer(self) -> None:
        """Tells Discord to wait. After a click, the token then stays good for that message."""
        if self._deferral is None and not self.interaction.response.is_done():
            self._deferred_privately = self.private
            self._deferral = asyncio.create_task(
                self.interaction.response.defer(
                    ephemeral=self.private, thinking=self._shows_thinking
                )
            )

    def think(self) -> None:
        """Shows a private sign of work at once, even after a click. `send` takes its place."""
        self.private = True
        if self._deferral is None:
            self._shows_thinking = True
        self.defer()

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
        view: Layout | str,
        *,
        file: discord.File | None = None,
        private: bool = False,
        ping: str = "",
        ping_text: str = "",
    ) -> int:
        """Answers with a new message, and returns its id. Discord may make it `self.private`.

        If the message has to be edited in, it notifies nobody, and `ping_text` follows it.
        """
        self.private |= private
        message: dict[str, Any] = {"view": card(view) if isinstance(view, str) else view}
        if ping:
            message["allowed_mentions"] = mentioning(ping)
        if file:
            self.defer()  # an upload can take longer than Discord waits
        self.answered = True
        was_deferred = await self.settle()
        if not was_deferred:
            first = await self.interaction.response.send_message(ephemeral=self.private, **message)
            self.private |= first.is_ephemeral()
            return first.message_id or 0
        sent = await self._send_late(message, [file] if file else [])
        self.private |= sent.flags.ephemeral
        if ping and self.answered_in_original and not self.private:
            with suppress(*DISCORD_FAULTS):
                note = card(ping_text, accent=Accent.GOLD)
                await self.interaction.followup.send(view=note, allowed_mentions=mentioning(ping))
        return sent.id

    async def _send_late(
        self, message: dict[str, Any], files: list[discord.File]
    ) -> discord.Message:
        """After a deferral: fills in its "thinking" message if it can, or else follows up."""
        interaction = self.interaction
        is_thinking = self._shows_thinking and self.answered_in_original
        if is_thinking and self.private == self._deferred_privately:
            return await interaction.edit_original_response(attachments=files, view=message["view"])
        # A public "thinking" cannot be made private. A follow-up would only fill it in, and might
        # be refused if it were deleted first. So it is filled in, followed, and then deleted.
        if is_thinking:
            await interaction.edit_original_response(view=card("…"))
        self.answered_in_original = False
        if files:
            message["files"] = files
        try:
            sent: discord.Message = await interaction.followup.send(
                ephemeral=self.private, wait=True, **message
            )
            return sent
        finally:
            if is_thinking:
                with suppress(*DISCORD_FAULTS):
                    await interaction.delete_original_response()

    async def update(self, view: Layout, file: discord.File | None = None) -> None:
        """Answers a click by changing its message. One from an old release loses its plain text."""
        message: dict[str, Any] = {
            "view": view,
            "content": None,
            "attachments": [file] if file else [],
        }
        if file:
            self.defer()
        self.answered = True
        was_deferred = await self.settle()
        if was_deferred:
            await self.interaction.edit_original_response(**message)
        else:
            await self.interaction.response.edit_message(**message)

    async def paint(
        self, report: Illustrated, name: str, suffix: str = "png"
    ) -> tuple[Part, discord.File]:
        """The report's picture: its place on a card, and the file to send with that."""
        self.defer()
        drawn = await self.context.painter.on_behalf_of(self.person.id)(report.draw)
        file = discord.File(io.BytesIO(drawn), f"{name}.{suffix}")
        return picture(file.filename, report.alt_text), file

    async def send_picture(
        self,
        report: Illustrated,
        name: str,
        *below: Part,
        accent: Accent = Accent.PLAIN,
        suffix: str = "png",
    ) -> None:
        shown, file = await self.paint(report, name, suffix)
        await self.send(card(report.text, shown, *below, accent=accent), file=file)

    async def refuse(self, key: str, **details: object) -> None:
        """Says privately what went wrong, unless there has been an answer."""
        if not self.answered:
            try:
                await self.send(card(self.tr(key, **details), accent=Accent.BAD), private=True)
            except BannedError:
                pass  # the log has said so
            except DISCORD_FAULTS as error:
                log.warning("Discord did not take a refusal: %s", error)
