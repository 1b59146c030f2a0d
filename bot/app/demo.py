"""`tinkertoe demo`: the bot of `run`, in a simulated channel that a browser shows."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import AsyncExitStack
from typing import NamedTuple

import discord
from simcord import ChannelHandle, Env, MemberActor, SetupError

from bot.app.application import Application, cancel_all, open_for_serving
from bot.app.simulation import LivePreview, simulated_discord, start_clock
from bot.chat.client import Client
from bot.chat.layouts import card
from bot.errors import TinkertoeError, UsageError
from bot.games.game import Status
from bot.games.store import open_games_of
from bot.players.person import THE_BOT
from bot.players.servers import Shards
from bot.runtime.config import Settings

WELCOME = (
    "### Press a cell to play me",
    "I began knowing nothing, and I learn while you watch: see `/winrate`. "
    "`/play` has more boards, such as Connect Four.",
    "-# The arrow sends a command. “Viewing as” changes seats, and Host is a manager.",
)
MANAGER = discord.Permissions(manage_guild=True, manage_roles=True)
# Seconds that the bot may take to register its commands.
LONGEST_START = 60


class Demo(NamedTuple):
    app: Application
    world: Env
    channel: ChannelHandle
    host: MemberActor
    guest: MemberActor
    preview: LivePreview


async def show_demo(
    settings: Settings, port: int, announce: Callable[[str], None], stack: AsyncExitStack
) -> None:
    """Announces the page's address, and serves it until someone ends the session there."""
    # It would send the host to Discord's developer portal.
    logging.getLogger("bot.chat.registration").setLevel(logging.WARNING)
    demo = await open_demo(settings, port, stack)
    await _greet(demo)
    announce(demo.preview.url)
    await demo.preview.wait_closed()


async def open_demo(settings: Settings, port: int, stack: AsyncExitStack) -> Demo:
    """An empty channel, with the bot ready for commands. `stack` closes it."""
    database = await open_for_serving(settings, stack)
    lease = database.lease("demo")
    stack.push_async_callback(lease.release)

    async def claim(shards: Shards) -> None:
        if not await lease.hold():
            raise TinkertoeError(
                f"another demo is already using {settings.data_dir}. "
                "Stop it first, or set another DATA_DIR."
            )

    await claim(Shards())
    app = Application(settings, database, stack, claim)
    await app.learning.load()
    world = await stack.enter_async_context(simulated_discord(app.client, THE_BOT.name))
    stack.push_async_callback(app.close)
    demo = _furnish(app, world, port)
    try:
        await demo.preview.__aenter__()  # the world closes it, once the bot has answered
    except SetupError as error:
        if not isinstance(error.__cause__, OSError):
            raise
        raise UsageError(
            f"port {port} is busy, or closed to this user. "
            "Choose another with --port, or leave that out to get a free one."
        ) from None
    stack.push_async_callback(cancel_all, list(map(asyncio.create_task, app.periodic.tasks())))
    await _until_registered(app.client)
    return demo


def _furnish(app: Application, world: Env, port: int) -> Demo:
    """One server with one channel. Its two seats find their records again in the next run."""
    host, guest = world.create_user("Host"), world.create_user("Guest")
    server = world.create_guild("Demo")
    channel = server.create_text_channel("games")
    manager = server.create_role("Manager", permissions=MANAGER)
    server.create_role("Champion")  # to offer as the prize of an event
    seats = server.add_member(host, roles=[manager]), server.add_member(guest)
    start_clock(world)
    return Demo(app, world, channel, *seats, LivePreview(world, channel, seats, port))


async def _until_registered(client: Client) -> None:
    try:
        async with asyncio.timeout(LONGEST_START):
            while client.commands_in_doubt:
                await asyncio.sleep(0.02)
    except TimeoutError:
        raise TinkertoeError("the bot could not register its commands; the log says why") from None


async def _greet(demo: Demo) -> None:
    """The board is the answer to a real command, as if the first seat had typed it."""
    client = demo.app.client
    await client.get_partial_messageable(demo.channel.id).send(view=card(*WELCOME))
    games = await open_games_of(client.context.database, str(demo.host.id))
    unfinished = any(game.status is Status.RUNNING for game in games)
    await demo.host.slash(demo.channel, "resume" if unfinished else "play")
