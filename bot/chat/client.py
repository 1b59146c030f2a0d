"""The connection to Discord, and the way from an interaction to its handler."""

import asyncio
import logging
import time
from collections import OrderedDict
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager

import discord
from discord import app_commands

from bot.chat.buttons import ButtonId, parse_button
from bot.chat.display import Display
from bot.chat.exchange import DISCORD_FAULTS, Exchange
from bot.chat.logins import wait_for_turn
from bot.deadlines import Timekeeper
from bot.errors import RefusedError, TinkertoeError
from bot.games import GameService
from bot.metrics import Metrics
from bot.puzzles import Puzzles
from bot.storage.games import Shards
from bot.workers import Worker, WorkerError

log = logging.getLogger(__name__)

ButtonHandler = Callable[[Exchange, ButtonId], Awaitable[None]]

REMEMBERED_EVENTS = 10_000
# Too large, blocked by AutoMod, or malformed: the interaction can still take another answer.
MESSAGE_REJECTED = (40005, 200000, 50035)


class Tree(app_commands.CommandTree["Client"]):
    async def interaction_check(self, interaction: "Interaction") -> bool:
        return self.client.admit(interaction)

    async def on_error(
        self, interaction: "Interaction", error: app_commands.AppCommandError
    ) -> None:
        """Reached by a command that is no longer ours, or options that do not fit it."""
        log.warning("Could not start a command: %s", error)
        await Exchange(interaction, private=True).refuse("refused.unknown_command")


class Client(discord.AutoShardedClient):
    def __init__(self, service: GameService, buttons: Mapping[str, ButtonHandler]) -> None:
        super().__init__(
            intents=discord.Intents(guilds=True),
            allowed_mentions=discord.AllowedMentions.none(),
            member_cache_flags=discord.MemberCacheFlags.none(),
            max_messages=None,
            max_ratelimit_timeout=30,
            guild_ready_timeout=0.5,
        )
        self.service = service
        self.tree = Tree(
            self,
            allowed_installs=app_commands.AppInstallationType(guild=True, user=True),
            allowed_contexts=app_commands.AppCommandContext(
                guild=True, dm_channel=True, private_channel=True
            ),
        )
        self.painter = Worker("painter", timeout=30)
        self.solver = Worker("solver", timeout=60)
        self.puzzles = Puzzles(service.database, self.solver, service.clock)
        self.timekeeper = Timekeeper(
            service, lambda game: self.display.show(game), self.is_connected
        )
        self.display: Display = Display(self, self.timekeeper.seen)
        self.metrics = Metrics()
        self.login_concurrency = 1
        self.membership_changed = False
        self._buttons = buttons
        self._shards_up: set[int] = set()
        self._events: OrderedDict[int, None] = OrderedDict()
        self._in_hand = 0
        self._stopping = False

    def serve_shards(self, shards: Shards, login_concurrency: int) -> None:
        self.shard_count, self.shard_ids = shards.total, list(shards.ids)
        self.timekeeper.shards = shards
        self.login_concurrency = login_concurrency

    def is_connected(self) -> bool:
        return not self._stopping and self._shards_up == set(self.timekeeper.shards.ids)

    async def before_identify_hook(self, shard_id: int | None, *, initial: bool = False) -> None:
        if self.shard_count == 1:
            await super().before_identify_hook(shard_id, initial=initial)
        else:
            await wait_for_turn(self.service.database, (shard_id or 0) % self.login_concurrency)

    async def on_shard_connect(self, shard_id: int) -> None:
        log.info("Shard %d is connected", shard_id)
        self._shards_up.add(shard_id)

    on_shard_resumed = on_shard_connect

    async def on_shard_disconnect(self, shard_id: int) -> None:
        self._shards_up.discard(shard_id)
        await self.timekeeper.watch()

    async def on_ready(self, guild: discord.Guild | None = None) -> None:
        self.membership_changed = True

    on_guild_join = on_guild_remove = on_ready

    def admit(self, interaction: "Interaction") -> bool:
        """False for an event that Discord has already delivered."""
        if interaction.id in self._events:
            return False
        self._events[interaction.id] = None
        if len(self._events) > REMEMBERED_EVENTS:
            self._events.popitem(last=False)
        return True

    async def on_interaction(self, interaction: "Interaction") -> None:
        if interaction.type is discord.InteractionType.component and self.admit(interaction):
            key = parse_button(interaction.custom_id or "")
            async with self.answering(interaction) as exchange:
                if key is None or key.action not in self._buttons:
                    raise RefusedError("refused.unknown_button")
                await self._buttons[key.action](exchange, key)

    @asynccontextmanager
    async def answering(
        self, interaction: "Interaction", private: bool = False
    ) -> AsyncIterator[Exchange]:
        """Whatever goes wrong inside, the person gets one private answer."""
        exchange, started = Exchange(interaction, private), time.monotonic()
        self._in_hand += 1
        outcome = "failed"
        try:
            yield exchange
            outcome = "answered"
        except RefusedError as refusal:
            outcome = "refused"
            await exchange.refuse(refusal.key, **refusal.details)
        except TinkertoeError as error:
            log.warning("%s", error)
            await exchange.refuse(
                "error.unexpected" if isinstance(error, WorkerError) else "error.storage"
            )
        except DISCORD_FAULTS as error:
            log.warning("Could not answer an interaction: %s", error)
            if getattr(error, "code", 0) in MESSAGE_REJECTED:
                exchange.answered = False
            await exchange.refuse("error.unexpected")
        except Exception:
            log.exception("An interaction failed")
            await exchange.refuse("error.unexpected")
        finally:
            await exchange.settle()
            # An interaction refers to itself, so its message would wait for the garbage collector.
            interaction.message = None
            self._in_hand -= 1
            self.metrics.count(outcome, time.monotonic() - started)

    async def finish_in_hand(self, seconds: float) -> None:
        """Stops listening, and waits for the interactions that have already come in."""
        self._stopping = True
        deadline = time.monotonic() + seconds
        closing = [asyncio.create_task(shard.disconnect()) for shard in self.shards.values()]
        await asyncio.sleep(0.05)
        while self._in_hand and time.monotonic() < deadline:
            await asyncio.sleep(0.02)
        for task in closing:
            task.cancel()


Interaction = discord.Interaction[Client]
