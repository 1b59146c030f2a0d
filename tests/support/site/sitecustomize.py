"""Points discord.py at the stand-in, in any process that has this directory on PYTHONPATH."""

import os
import sys
import time

# Workers never import discord, and doing it for them would distort their memory.
if not any(word.startswith("bot.runtime.") for word in sys.orig_argv):
    import discord.gateway
    import discord.http
    import yarl

    address = os.environ["STANDIN_ADDRESS"]
    discord.http.Route.BASE = f"http://{address}/api/v10"
    discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(f"ws://{address}/gateway")

    # A test moves the bot's wall clock by making this file that many seconds long.
    if clock_file := os.environ.get("CLOCK_FILE"):
        clock, true_time = os.open(clock_file, os.O_RDONLY), time.time_ns
        time.time_ns = lambda: true_time() + os.fstat(clock).st_size * 10**9
