"""`tinkertoe demo`: the bot of `run`, in a simulated channel that a browser shows."""

import asyncio
import logging
import sys
import webbrowser
from contextlib import AsyncExitStack
from threading import Thread
from typing import NamedTuple

import discord
from simcord import ChannelHandle, Env, MemberActor

from bot.app.application import Application
from bot.app.simulation import LivePreview, WallClock, log_in
from bot.chat.layouts import card
from bot.chat.registration import register_commands
from bot.games.game import Status
from bot.games.store import open_games_of
from bot.players.person import THE_BOT
from bot.runtime.clock import cancel_all
from bot.runtime.config import Settings

WELCOME = (
    "### Press a cell to play me",
    "I began knowing nothing, and I learn while you watch: see `/winrate`. "
    "`/play` has more boards, such as Connect Four.",
    "-# The arrow sends a command. “Viewing as” changes seats, and Host is a manager.",
)
MANAGER = discord.Permissions(manage_guild=True, manage_roles=True)
ALREADY_SERVED = "another demo is already using this data. Stop it first, or set another DATA_DIR."


class Demo(NamedTuple):
    app: Application
    world: Env
    channel: ChannelHandle
    host: MemberActor
    guest: MemberActor
    preview: LivePreview


async def show_demo(settings: Settings, port: int, browse: bool, stack: AsyncExitStack) -> None:
    """The opening board answers a real command, as if the first seat had typed it."""
    # It would send the host to Discord's developer portal.
    logging.getLogger("bot.chat.registration").setLevel(logging.WARNING)
    app, _, channel, host, _, preview = await open_demo(settings, port, stack)
    await app.client.get_partial_messageable(channel.id).send(view=card(*WELCOME))
    games = await open_games_of(app.client.context.database, str(host.id))
    unfinished = any(game.status is Status.RUNNING for game in games)
    await host.slash(channel, "resume" if unfinished else "play")
    print("The demo runs at this address, until you press Ctrl-C:", file=sys.stderr)
    print(preview.url, flush=True)
    if browse:  # with some browsers, the call lasts until their window is closed
        Thread(target=webbrowser.open, args=[preview.url], daemon=True).start()
    await preview.wait_closed()


async def open_demo(settings: Settings, port: int, stack: AsyncExitStack) -> Demo:
    """An empty channel, with the bot ready for commands. `stack` closes it."""
    app = Application(settings, stack, ALREADY_SERVED)
    await app.open()
    world = await log_in(app.client, THE_BOT.name, stack)
    stack.push_async_callback(app.close)
    demo = _furnish(app, world, port)
    await demo.preview.__aenter__()  # the world closes it, once the bot has answered
    await register_commands(app.client)
    stack.push_async_callback(cancel_all, list(map(asyncio.create_task, app.periodic.tasks())))
    return demo


def _furnish(app: Application, world: Env, port: int) -> Demo:
    """Until the clock runs, every run hands out the same ids, so the seats keep their records."""
    host, guest = world.create_user("Host"), world.create_user("Guest")
    server = world.create_guild("Demo")
    channel = server.create_text_channel("games")
    manager = server.create_role("Manager", permissions=MANAGER)
    server.create_role("Champion")  # to offer as the prize of an event
    seats = server.add_member(host, roles=[manager]), server.add_member(guest)
    world.backend.clock = WallClock()
    return Demo(app, world, channel, *seats, LivePreview(world, channel, seats, port))
