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

from bot.players.person import THE_BOT

MANAGER = discord.Permissions(manage_guild=True, manage_roles=True)
SIMULATED = ("Fox", "Owl", "Elk", "Yak", "Bee", "Emu", "Cod", "Ant")


class World:
    def __init__(self, client: discord.Client) -> None:
        self.env = Env(client, shard_count=1)
        self._backend: Any = self.env.backend
        self._turn = asyncio.Lock()
        self._handlers: set[asyncio.Task[Any]] = set()
        self._emojis: dict[str, bytes] = {}

    async def open(self, stack: AsyncExitStack) -> None:
        self._backend.bot_user.name = THE_BOT.name
        await self.env.start()
        stack.push_async_callback(self.env.shutdown)
        self._outside, parsers = copy_context(), self.env.bot._connection.parsers
        parsers.update({event: partial(self._deliver, parse) for event, parse in parsers.items()})
        self._furnish()
        self._backend.clock.now = partial(datetime.now, UTC)
        # No answer is too late: a busy laptop can take longer than Discord waits.
        self._backend.iso_after = lambda seconds: datetime.max.isoformat()

    def _furnish(self) -> None:
        """Until the clock runs, every run hands out the same ids, so members keep their records."""
        create_user = self.env.create_user
        host, guest, server = create_user("Host"), create_user("Guest"), self.env.create_guild()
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
            result, handlers = await gesture, list(self._handlers)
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
        gesture = partial(member.select, values=values) if values else member.click
        return await self.act(gesture(shown, custom_id=control))

    def for_visitors(self) -> dict[int, dict[str, Any]]:
        """The channel, without the answers to simulated members."""
        hidden = {str(member.id) for member in self.simulated}
        return {
            key: {"id": str(key), "flags": one.flags, "components": one.components, "cause": cause}
            for key, one in self.messages.items()
            if not (cause := one.interaction_metadata) or cause["user"]["id"] not in hidden
        }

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
