"""The bot, started in the simulated server, and what a visitor can do there."""

import asyncio
import logging
import math
import time
from contextlib import AsyncExitStack
from typing import Any

from bot.app.application import Application
from bot.chat.client import Interaction
from bot.chat.registration import register_commands
from bot.demo.members import Members
from bot.demo.world import World
from bot.errors import UsageError
from bot.features.play.boards import post
from bot.features.play.emojis import upload_tiles
from bot.games.store import open_games_of
from bot.runtime.clock import cancel_all
from bot.runtime.config import Settings

ALREADY_SERVED = "another demo is already using this data. Stop it first, or set another DATA_DIR."


async def reopen(interaction: Interaction, game: str) -> None:
    """A command of the demo's own, since its channel does not outlive it as Discord's would."""
    async with interaction.client.answering(interaction) as exchange:
        stored = await exchange.context.games.load(game)
        await post(exchange, stored._replace(deadline=exchange.began + stored.move_time), False)


class Demo:
    """The bot in its simulated server. A *wish* is something that a page asks it to do."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._visited = False
        self._last_wish = -math.inf

    async def open(self, stack: AsyncExitStack) -> None:
        """An empty channel, with the bot ready for commands. `stack` closes it."""
        # It would send the host to Discord's developer portal.
        logging.getLogger("bot.chat.registration").setLevel(logging.WARNING)
        self.app = app = Application(self._settings, stack, ALREADY_SERVED)
        await app.open()
        self.world = World(app.client)
        await self.world.open(stack)
        stack.push_async_callback(app.close)
        self.members = Members(self.world, app.client.context)
        tree = app.client.tree
        self.commands = [command.to_dict(tree) for command in tree.get_commands()]
        tree.command(description="Posts an open game")(reopen)
        await register_commands(app.client)
        await upload_tiles(app.client)
        # As in an outage, the clocks of open games stand still until someone can see them.
        app.client.dispatch("shard_disconnect", 0)
        periodic = [asyncio.create_task(job) for job in app.periodic.tasks()]
        stack.push_async_callback(cancel_all, periodic)

    async def welcome(self) -> None:
        """Whoever opens the address finds the open games, or after a long pause a new one."""
        world, client = self.world, self.app.client
        games = {
            game.id: seat
            for seat in (world.guest, world.host)
            for game in reversed(await open_games_of(client.context.database, str(seat.id)))
        }
        if not self._visited:
            self._visited = True
            for game, seat in games.items():
                await world.act(seat.slash(world.channel, "reopen", game=game))
            client.dispatch("shard_resumed", 0)
        idle = time.monotonic() - self._last_wish > self._settings.move_timeout
        if idle and world.host not in games.values():
            await self.carry_out({"command": "play", "options": {}, "named": {}})

    async def carry_out(self, wish: dict[str, Any]) -> None:
        world = self.world
        seat = world.guest if wish.get("seat") == "Guest" else world.host
        self._last_wish = time.monotonic()
        match wish:
            case {"command": str(name), "options": dict(options), "named": dict(named)}:
                for option, (kind, place) in named.items():
                    options[option] = world.named[kind][place]
                world.dismiss_notes()
                await world.act(seat.slash(world.channel, name, **options))
            case {"message": message, "control": str(control)}:
                world.dismiss_notes()
                await world.press(seat, int(message), control, wish.get("values"))
            case {"dismiss": message}:
                world.dismiss(int(message))
            case {"simulate": True}:
                await self.members.play()
            case _:
                raise UsageError("The demo does not know that wish.")
