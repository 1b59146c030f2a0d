"""Every undocumented name of discord.py that the bot uses, each with the fault that it mends.

For each, a test in `tests/bot/chat` fails if the name moves. The demo has a few more.
"""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any

import discord
from discord import app_commands
from discord.gateway import DiscordWebSocket, ReconnectWebSocket
from discord.http import Route

from bot.chat.payloads import COMPLETIONS, Payload

log = logging.getLogger(__name__)

# For `gateway.py`, which says why it does not use `connect`.
Socket = DiscordWebSocket
SocketEnded = ReconnectWebSocket

# The type of the command that launches an Activity.
ENTRY_POINT = 4


class MendedClient(discord.AutoShardedClient):
    """discord.py's client, mended where a fault at Discord would stop it."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._accepted_shards: set[int] = set()
        # There is no public hook between receiving an event and reading it.
        parsers = self._connection.parsers
        for event, parser in parsers.items():
            parsers[event] = partial(self._parse, event, parser)

    def _parse(self, event: str, parser: Callable[[Payload], None], payload: Payload) -> None:
        """An event that discord.py cannot read would end the connection."""
        try:
            if event == "READY":
                self._forget_servers(payload["shard"][0])
                self._accepted_shards.add(payload["shard"][0])
            elif event == "RESUMED":
                self._accepted_shards.add(payload["__shard_id__"])
            if event in COMPLETIONS:
                payload = COMPLETIONS[event](payload)
            parser(payload)
        except (LookupError, TypeError, ValueError) as error:
            log.warning("Skipped a %s event that discord.py cannot read: %r", event, error)

    def _forget_servers(self, shard_id: int) -> None:
        """A new session lists its servers afresh. Those that left meanwhile would stay."""
        for guild in list(self.guilds):
            if guild.shard_id == shard_id:
                self._connection._remove_guild(guild)

    def hold_requests(self, seconds: float) -> None:
        """Holds back every request that a global rate limit binds.

        discord.py leaves it to the request that met the limit to let the others go on, and that
        one may be cancelled first. If the wait is long, it holds nothing back at all.
        """
        gate = self.http._global_over
        gate.clear()
        self.loop.call_later(seconds, gate.set)

    async def log_in(self, token: str) -> int:
        """Like `login`, but it can be tried again. Returns the recommended number of shards."""
        await self.http.close()
        self.http.connector = discord.utils.MISSING
        await self.login(token)
        shards, _url, _limits = await self.http.get_bot_gateway()
        return shards

    async def open_socket(self, shard_id: int, resuming: Socket | None = None) -> Socket:
        """Connects, and sends RESUME for the session of an earlier socket, or else IDENTIFY."""
        self._connection.shard_count = self.shard_count
        self._connection.shard_ids = self.shard_ids or [0]
        self._accepted_shards.discard(shard_id)
        if resuming is None:
            return await Socket.from_client(self, shard_id=shard_id)
        return await Socket.from_client(
            self,
            shard_id=shard_id,
            resume=True,
            gateway=resuming.gateway,
            session=resuming.session_id,
            sequence=resuming.sequence,
        )

    async def read_until_accepted(self, socket: Socket) -> None:
        """Reads events up to READY or RESUMED."""
        while socket.shard_id not in self._accepted_shards:
            await socket.poll_event()


# `CommandTree.sync` cannot keep an Entry Point command, or fit the commands to the installs that
# the application allows. Discord then refuses them all.


async def translated(
    tree: app_commands.CommandTree[Any], translator: app_commands.Translator
) -> list[Payload]:
    """The tree's commands, as Discord takes them."""
    return [await each.get_translated_payload(tree, translator) for each in tree.get_commands()]


async def list_commands(client: discord.Client) -> list[Any]:
    """The registered commands, as Discord sends them, but for an Entry Point command."""
    listed: list[Any] = await client.http.get_global_commands(client.application_id or 0)
    return [command for command in listed if command.get("type") != ENTRY_POINT]


async def replace_commands(client: discord.Client, commands: list[Any]) -> None:
    """An Entry Point command belongs to the application's Activity, and is sent back as it is."""
    application = client.application_id or 0
    route = Route("GET", "/applications/{application_id}/commands", application_id=application)
    listed = await client.http.request(route, params={"with_localizations": "true"})
    kept = [command for command in listed if command.get("type") == ENTRY_POINT]
    await client.http.bulk_upsert_global_commands(application, commands + kept)


# The bot needs no voice library, and `checkup.py` explains an interactions endpoint better.
logging.getLogger("discord.client").setLevel(logging.ERROR)
