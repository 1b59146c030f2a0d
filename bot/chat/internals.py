"""discord.py's client, mended where a fault at Discord would stop it, and its undocumented calls.

The only others are in `layouts.py`, which hands it ready JSON, and in the demo. For each mend, a
test in `tests/bot/chat/test_connection.py` or `test_real_discord.py` fails if such a name moves.
"""

import asyncio
import logging
from collections.abc import Callable
from functools import partial
from typing import Any

import aiohttp
import discord
import yarl
from discord import app_commands
from discord.gateway import ReconnectWebSocket
from discord.http import Route
from discord.webhook.async_ import async_context, interaction_message_response_params

from bot.chat.faults import TOO_MANY_REQUESTS
from bot.chat.payloads import COMPLETIONS, Payload

log = logging.getLogger(__name__)

# Between two tries of the gateway it waits up to 2 to this power, in seconds. discord.py has 10.
LONGEST_BACKOFF = 5


class MendedClient(discord.AutoShardedClient):
    def __init__(self, **options: Any) -> None:
        trace = aiohttp.TraceConfig()
        trace.on_request_end.append(self._note_global_limit)
        super().__init__(http_trace=trace, **options)
        self._limited_until = 0.0
        self._launched: set[int] = set()
        # There is no public hook between receiving an event and reading it.
        parsers = self._connection.parsers
        for event, parser in parsers.items():
            parsers[event] = partial(self._parse, event, parser)

    def _parse(self, event: str, parser: Callable[[Payload], None], payload: Payload) -> None:
        try:
            if event == "READY":
                # A new session lists its servers afresh. Those that left meanwhile would stay.
                for guild in [each for each in self.guilds if each.shard_id == payload["shard"][0]]:
                    self._connection._remove_guild(guild)
            parser(COMPLETIONS[event](payload) if event in COMPLETIONS else payload)
        except (LookupError, TypeError, ValueError) as error:
            log.warning("Skipped a %s event that discord.py cannot read: %r", event, error)

    @property
    def is_globally_limited(self) -> bool:
        return asyncio.get_running_loop().time() < self._limited_until

    async def _note_global_limit(
        self, _session: object, _context: object, ended: aiohttp.TraceRequestEndParams
    ) -> None:
        """discord.py leaves it to the request that met a global limit to let the others go on.

        That request may be cancelled first. And if the wait is long, it holds nothing back at all.
        """
        response = ended.response
        if response.status == TOO_MANY_REQUESTS and response.content_type == "application/json":
            limit, loop, gate = await response.json(), self.loop, self.http._global_over
            if limit.get("global"):
                self._limited_until = loop.time() + limit["retry_after"]
                gate.clear()
                loop.call_at(self._limited_until, gate.set)

    async def log_in(self, token: str) -> tuple[int, discord.SessionStartLimits]:
        """Returns the number of shards that Discord recommends, and its limits on logins.

        Unlike `login`, it can be tried again after a failure.
        """
        await self.http.close()
        self.http.connector = discord.utils.MISSING
        await self.login(token)
        shards, _, limits = await self.http.get_bot_gateway()
        return shards, discord.SessionStartLimits(**limits)

    async def launch_shard(
        self, gateway: yarl.URL, shard_id: int, *, initial: bool = False
    ) -> None:
        # discord.py tries again by calling this, so a long outage would overflow the stack.
        if shard_id in self._launched:
            return
        self._launched.add(shard_id)
        while not (launched := self.get_shard(shard_id)):
            await super().launch_shard(gateway, shard_id, initial=initial)
        # A socket that closes before its HELLO raises this, which would close the whole client.
        launched._parent._handled_exceptions += (ReconnectWebSocket,)
        launched._parent._backoff._max = LONGEST_BACKOFF


async def update_without_echo(interaction: discord.Interaction[Any], **message: Any) -> None:
    """`response.edit_message`, but Discord does not send the message back to be parsed again."""
    kind = discord.InteractionResponseType.message_update
    params = interaction_message_response_params(
        type=kind.value, previous_allowed_mentions=interaction.client.allowed_mentions, **message
    )
    path = "/interactions/{webhook_id}/{webhook_token}/callback"
    route = Route("POST", path, webhook_id=interaction.id, webhook_token=interaction.token)
    await async_context.get().request(route, interaction._session, payload=params.payload)
    interaction.response._response_type = kind


async def translated(
    tree: app_commands.CommandTree[Any], translator: app_commands.Translator
) -> list[Payload]:
    """The tree's commands, as Discord takes them."""
    return [await each.get_translated_payload(tree, translator) for each in tree.get_commands()]


async def list_commands(client: discord.Client) -> list[Any]:
    """As Discord sends them, since discord.py's own models lose part of that."""
    return await client.http.get_global_commands(client.application_id or 0)


async def replace_commands(client: discord.Client, commands: list[Any]) -> None:
    await client.http.bulk_upsert_global_commands(client.application_id or 0, commands)


def _is_news(record: logging.LogRecord) -> bool:
    """A connection that failed takes one line, and the bot needs no voice library."""
    if record.name == "discord.shard" and record.exc_info:
        record.msg, record.args = f"{record.getMessage()} ({record.exc_info[1]})", ()
        record.exc_info = None
    return "voice" not in record.msg


for name in ("discord.client", "discord.shard"):
    logging.getLogger(name).addFilter(_is_news)
