"""The connection to Discord, and the way from an interaction to its handler."""

import asyncio
import logging
import time
from collections import OrderedDict
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any, NamedTuple

import discord
from discord import app_commands

from bot.chat.display import Display
from bot.chat.exchange import Exchange
from bot.chat.faults import DISCORD_FAULTS, leaves_unanswered
from bot.chat.internals import MendedClient
from bot.chat.layouts import ButtonId, parse_button
from bot.chat.limits import LONGEST_SLEEP, BannedError, Limits
from bot.chat.logins import FailedLogins, wait_for_turn
from bot.chat.reading import SharedReading
from bot.context import Context
from bot.errors import RefusedError, TinkertoeError
from bot.games.outages import Outages
from bot.games.receipts import Receipts
from bot.players.servers import ServerSettings, Shards, change_server
from bot.runtime.clock import wall_clock
from bot.runtime.metrics import Metrics
from bot.runtime.workers import WorkerError

log = logging.getLogger(__name__)

ButtonHandler = Callable[[Exchange, ButtonId], Awaitable[None]]

REMEMBERED_EVENTS = 10_000


class Extension(NamedTuple):
    """The Discord side of a feature."""

    commands: Sequence[
        app_commands.Command[Any, ..., None] | app_commands.Group | app_commands.ContextMenu
    ] = ()
    # By action. That is part of a button's id, which stays in old messages for good.
    buttons: Mapping[str, ButtonHandler] = {}
    # Periodic tasks, by their name in the log. Every process runs them.
    every_second: Mapping[str, Callable[["Client"], Awaitable[object]]] = {}


class Tree(app_commands.CommandTree[Any]):
    """Every feature's commands."""

    def __init__(self, client: discord.Client, extensions: Sequence[Extension]) -> None:
        installs = app_commands.AppInstallationType(guild=True, user=True)
        contexts = app_commands.AppCommandContext(guild=True, dm_channel=True, private_channel=True)
        super().__init__(client, allowed_installs=installs, allowed_contexts=contexts)
        for extension in extensions:
            for command in extension.commands:
                self.add_command(command)

    async def interaction_check(self, interaction: "Interaction") -> bool:
        return interaction.client.admit(interaction)

    async def on_error(
        self, interaction: "Interaction", error: app_commands.AppCommandError
    ) -> None:
        """Reached by a command that is no longer ours, or options that do not fit it."""
        log.warning("Could not start a command: %s", error)
        interaction.client.commands_in_doubt = True
        async with interaction.client.answering(interaction):
            raise RefusedError("refused.unknown_command")


class Client(MendedClient):
    """The bot at Discord: it knows what is connected, and answers each interaction."""

    def __init__(
        self,
        extensions: Sequence[Extension],
        context: Context,
        receipts: Receipts,
        outages: Outages,
        metrics: Metrics,
    ) -> None:
        self.limits = Limits(self._update_outages, self.hold_requests)
        super().__init__(
            intents=discord.Intents(guilds=True),
            allowed_mentions=discord.AllowedMentions.none(),
            member_cache_flags=discord.MemberCacheFlags.none(),
            max_messages=None,
            max_ratelimit_timeout=LONGEST_SLEEP,
            http_trace=self.limits.trace,
            guild_ready_timeout=0.5,
        )
        self.extensions = extensions
        self.context = context
        self.tree = Tree(self, extensions)
        self._buttons: dict[str, ButtonHandler] = {}
        for extension in extensions:
            self._buttons.update(extension.buttons)
        self.login_concurrency = 1
        # By shard. The demo has none.
        self.failed_logins: dict[int, FailedLogins] = {}
        self._has_logged_in = False
        self._connected_shards: set[int] = set()
        self.membership_changed = False
        self.commands_in_doubt = True
        # By name. Empty until the commands are registered.
        self.command_ids: dict[str, int] = {}
        self.display = Display(self, self.limits, receipts, context.features)
        self.outages = outages
        self._metrics = metrics
        self._reading = SharedReading(context.database)
        self._events: OrderedDict[int, None] = OrderedDict()
        # With the id of the button, if it is a click.
        self._in_hand: dict[asyncio.Task[Any], str] = {}
        self._stopping = False

    @property
    def own_shards(self) -> Shards:
        return self.outages.shards

    def take_shards(self, shards: Shards) -> None:
        self.outages.shards = shards
        self.shard_count, self.shard_ids = shards.total, list(shards.ids)

    def is_connected(self) -> bool:
        """Whether every shard is up, and Discord lets the bot make requests."""
        return self.outages.all_up and not self.limits.is_globally_limited

    async def before_identify_hook(self, shard_id: int | None, *, initial: bool = False) -> None:
        """discord.py calls this just before it sends a login."""
        shard = shard_id or 0
        if self.shard_count == 1:
            await super().before_identify_hook(shard, initial=not self._has_logged_in)
        else:
            await wait_for_turn(self.context.database, shard % self.login_concurrency)
        self._has_logged_in = True
        self.failed_logins[shard].add(wall_clock())

    async def on_shard_connect(self, shard_id: int) -> None:
        log.info("Shard %d is connected", shard_id)
        self._connected_shards.add(shard_id)
        self._update_outages()

    on_shard_resumed = on_shard_connect

    async def on_shard_disconnect(self, shard_id: int) -> None:
        self._connected_shards.discard(shard_id)
        self._update_outages()

    def _update_outages(self) -> None:
        """Games' clocks run only while their players can be heard and answered."""
        can_answer = not (self._stopping or self.limits.is_banned)
        for shard in self.own_shards.ids:
            if can_answer and shard in self._connected_shards:
                self.outages.shard_up(shard)
            else:
                self.outages.shard_down(shard)

    async def on_shard_ready(self, _: object) -> None:
        self.membership_changed = True

    on_guild_join = on_guild_remove = on_shard_ready

    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        await self._drop_channels(channel.guild.id, lambda key: key == channel.id)

    async def on_guild_available(self, guild: discord.Guild) -> None:
        """A channel may have been deleted while the bot was away."""
        if guild.channels:
            await self._drop_channels(guild.id, lambda key: not guild.get_channel(key))

    async def _drop_channels(self, server: int, is_gone: Callable[[int], bool]) -> None:
        """Takes deleted channels off the list of those where games are allowed."""

        def without(settings: ServerSettings) -> ServerSettings:
            return settings._replace(channels=tuple(c for c in settings.channels if not is_gone(c)))

        settings = await self.context.games.server_settings(server)
        if any(map(is_gone, settings.channels)):
            await change_server(self.context.database, server, without, self.context.clock())

    def admit(self, interaction: "Interaction") -> bool:
        """Whether to act on it: not if it has come before, or if no answer could be sent."""
        if interaction.id in self._events:
            return False
        if self.limits.is_banned:
            self._metrics.count("failed", 0)
            return False
        self._events[interaction.id] = None
        if len(self._events) > REMEMBERED_EVENTS:
            self._events.popitem(last=False)
        return True

    async def on_interaction(self, interaction: "Interaction") -> None:
        """Routes a click by its button's id. Commands go through the tree."""
        if interaction.type is not discord.InteractionType.component or not self.admit(interaction):
            return
        key = parse_button(interaction.custom_id or "")
        async with self.answering(interaction) as exchange:
            if key is None or key.action not in self._buttons:
                raise RefusedError("refused.unknown_button")
            await self._buttons[key.action](exchange, key)

    @asynccontextmanager
    async def answering(
        self, interaction: "Interaction", private: bool = False
    ) -> AsyncIterator[Exchange]:
        """Surrounds a handler. Whatever goes wrong inside, the person gets one private answer."""
        exchange = Exchange(interaction, self.context, self.display, self._reading, private)
        started, outcome = time.monotonic(), "failed"
        task = asyncio.current_task()
        assert task
        self._in_hand[task] = interaction.custom_id or ""
        try:
            yield exchange
            outcome = "answered"
        except RefusedError as refusal:
            outcome = "refused"
            await exchange.refuse(refusal.key, **refusal.details)
        except TinkertoeError as error:
            log.warning("%s", error)
            is_worker = isinstance(error, WorkerError)
            await exchange.refuse("error.unexpected" if is_worker else "error.storage")
        except BannedError:
            pass  # nothing can be sent, and the log has said why
        except DISCORD_FAULTS as error:
            log.warning("Discord did not take an answer: %s", error)
            if leaves_unanswered(error):
                exchange.answered = False
            await exchange.refuse("error.blocked")
        except asyncio.CancelledError:
            await exchange.refuse("error.stopping")
            raise
        except Exception:
            log.exception("An interaction failed")
            await exchange.refuse("error.unexpected")
        finally:
            await exchange.settle()
            self._in_hand.pop(task, None)
            self._metrics.count(outcome, time.monotonic() - started)
        if outcome != "failed":
            self._note_good_login(exchange.route % self.own_shards.total)

    def _note_good_login(self, shard: int) -> None:
        """A login that has served someone was not in vain."""
        if shard in self.failed_logins:
            self.failed_logins[shard].clear()

    @asynccontextmanager
    async def reporting(self, interaction: "Interaction") -> AsyncIterator[Exchange]:
        """As `answering`, for a report: it is public only where games are allowed."""
        async with self.answering(interaction) as exchange:
            # A context manager must reach its yield, so a failure here is left for the report.
            with suppress(TinkertoeError):
                exchange.private = bool(await exchange.game_channels_elsewhere())
            yield exchange

    async def finish_clicks_on(self, game_id: str) -> None:
        """Waits for the answers that are on their way, which could land on top of a later edit."""
        clicks = {task for task, button in self._in_hand.items() if game_id in button}
        others = clicks - {asyncio.current_task()}
        if others:
            await asyncio.wait(others)

    async def finish_in_hand(self, seconds: float) -> None:
        """Waits for the interactions in hand, at a shutdown. Slow ones are refused."""
        self._stopping = True
        self._update_outages()
        deadline = time.monotonic() + seconds
        await asyncio.sleep(0.05)
        while self._in_hand and time.monotonic() < deadline:
            await asyncio.sleep(0.02)
        self.display.retries.cancel_all()
        for task in self._in_hand:
            task.cancel()
        if self._in_hand:
            await asyncio.wait(self._in_hand, timeout=0.4)


Interaction = discord.Interaction[Client]
