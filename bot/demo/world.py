"""A simulated server. SimCord is a test bench, and this makes it a place where a bot can live.

Every use of a name that is private to it, such as its `backend`, is in this file.
"""

import asyncio
from base64 import b64decode
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from contextvars import copy_context
from datetime import UTC, datetime
from functools import partial
from typing import Any

import discord
from simcord import Env, InteractionResult, MemberActor, ResponseMessage, SetupError, UserHandle
from simcord.components import walk_components

from bot.chat.layouts import parse_button
from bot.locales.translator import Translator
from bot.players.person import THE_BOT

MANAGER = discord.Permissions(manage_guild=True, manage_roles=True)
SIMULATED = ("Fox", "Owl", "Elk", "Yak", "Bee", "Emu", "Cod", "Ant")
# The refusals that mean that the other seat could have pressed that button.
WRONG_SEAT = ("not_your_turn", "not_your_challenge", "not_the_challenger", "own_challenge")
TEXT_ONLY = {discord.ComponentType.container.value, discord.ComponentType.text_display.value}


def _is_note(message: Any) -> bool:
    """Whether it is a private answer to a press, with nothing but words, such as a refusal."""
    if not message.is_ephemeral or not message.components:
        return False
    pressed = message.interaction_metadata["type"] == discord.InteractionType.component.value
    return pressed and all(p["type"] in TEXT_ONLY for p in walk_components(message.components))


def _blames_the_seat(note: Any) -> bool:
    said = {part.get("content") for part in walk_components(note.components)}
    return any(Translator()(f"refused.{reason}") in said for reason in WRONG_SEAT)


class World:
    """One server with one channel, in which Host, Guest and the simulated members act."""

    def __init__(self, client: discord.Client) -> None:
        self.env = Env(client, shard_count=1)
        self._backend: Any = self.env.backend
        self._turn = asyncio.Lock()
        self._handlers: set[asyncio.Task[Any]] = set()
        self._emojis: dict[str, bytes] = {}
        self._dismissed: set[int] = set()
        self._on_show: set[int] = set()

    async def open(self, stack: AsyncExitStack) -> None:
        self._backend.bot_user.name = THE_BOT.name
        await self.env.start()
        stack.push_async_callback(self.env.shutdown)
        self._outside = copy_context()
        parsers = self.env.bot._connection.parsers
        for event, parse in parsers.items():
            parsers[event] = partial(self._deliver, parse)
        self._furnish()
        self._backend.clock.now = partial(datetime.now, UTC)
        # No answer is too late: a busy laptop can take longer than Discord waits.
        self._backend.iso_after = lambda seconds: datetime.max.isoformat()

    def _furnish(self) -> None:
        """Until the clock runs, every run hands out the same ids, so members keep their records."""
        create_user = self.env.create_user
        host, guest = create_user("Host"), create_user("Guest")
        server = self.env.create_guild()
        self.channel = server.create_text_channel("games")
        manager = server.create_role("Manager", permissions=MANAGER)
        prize = server.create_role("Champion")
        self.host, self.guest = server.add_member(host, roles=[manager]), server.add_member(guest)
        self.simulated = [server.add_member(create_user(f"Simulated {n}")) for n in SIMULATED]
        bot = UserHandle(self.env, self._backend.bot_user)
        # What a command can name, by the kind of its option.
        self.named: dict[str, list[Any]] = {
            "user": [self.host, self.guest, bot, *self.simulated],
            "channel": [self.channel],
            "role": [prize],
        }
        self.messages: dict[int, Any] = self._backend.messages[self.channel.id]

    def _deliver(self, parse: Callable[[Any], None], event: Any) -> None:
        """In the context that SimCord gives it, a handler's clock would stop, and all else wait."""
        before = asyncio.all_tasks()
        self._outside.copy().run(parse, event)
        self._handlers |= asyncio.all_tasks() - before

    async def act(self, gesture: Awaitable[InteractionResult]) -> InteractionResult:
        """Returns once the bot has answered. Others can act meanwhile."""
        async with self._turn:
            self._handlers.clear()
            result = await gesture
            handlers = list(self._handlers)
        await asyncio.wait(handlers)
        self._empty_logs()
        return result

    async def press(
        self, member: MemberActor, message: int, control: str, values: list[str] | None = None
    ) -> InteractionResult:
        """A button, or with `values` a menu."""
        if message not in self.messages:
            raise SetupError("That message is gone.")
        shown = ResponseMessage(self.env, self.messages[message])
        if values:
            return await self.act(member.select(shown, values, custom_id=control))
        return await self.act(member.click(shown, custom_id=control))

    def button_for(self, message: int, action: str) -> str | None:
        """The id of a message's button for this action, if it has one."""
        for part in walk_components(self.messages[message].components):
            key = parse_button(part.get("custom_id", ""))
            if key and key.action == action:
                return str(key)
        return None

    def show_to_visitors(self, message: int) -> None:
        """Lets visitors see this answer to a simulated member."""
        self._on_show.add(message)

    def dismiss(self, message: int) -> None:
        """Hides a private message. As on Discord, the bot is not told."""
        if message in self.messages and self.messages[message].is_ephemeral:
            self._dismissed.add(message)

    def dismiss_notes(self) -> None:
        """They would pile up under a board, and push it off a small screen."""
        self._dismissed.update(key for key, message in self.messages.items() if _is_note(message))

    def for_visitors(self) -> dict[int, dict[str, Any]]:
        """The channel, without what was dismissed, or most answers to simulated members."""
        simulated = {str(member.id) for member in self.simulated}
        shown = {}
        for key, message in self.messages.items():
            cause = message.interaction_metadata
            is_simulated = cause and cause["user"]["id"] in simulated
            if key in self._dismissed or (is_simulated and key not in self._on_show):
                continue
            is_note = _is_note(message)
            shown[key] = {
                "id": str(key),
                "flags": message.flags,
                "components": message.components,
                "cause": cause,
                "note": is_note,
                "wrong_seat": is_note and _blames_the_seat(message),
            }
        return shown

    def file(self, name: str) -> bytes | None:
        """An emoji by its name, or an attachment by its address."""
        self._empty_logs()
        return self._emojis.get(name) or self._backend.cdn.get(name)

    def _empty_logs(self) -> None:
        """They would grow for ever. Only they have an emoji's picture."""
        for request in self.env.http_requests:
            if request.path.endswith("/emojis") and request.json:
                picture = b64decode(request.json["image"].partition(",")[2])
                self._emojis[f"{request.json['name']}.png"] = picture
        self.env.http_requests.clear()
        self._backend.transcript.clear()
