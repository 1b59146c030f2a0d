"""Teaching the pupils in the background, and showing what they have learned."""

import asyncio
import time

from bot.chat.client import Client
from bot.games.clocks import is_replaced
from bot.pupil.service import is_busy
from bot.pupil.store import pupils_with_work

# While the bot is busy, learning rests for this many times as long as it worked.
REST = 4


async def teach_pupils(client: Client) -> bool:
    """Each process sees to its own shards' servers. While the bot is busy, clicks come first."""
    context, database = client.context, client.context.database
    due = await pupils_with_work(database)
    keys = [key for key in due if client.own_shards.serve(key.server >> 22)]
    for key in keys:
        began = time.monotonic()
        for game in await context.pupils.work_on(key):
            if game.place.message and not await is_replaced(database, game):
                client.display.owe(game)
        if await is_busy(database, context.clock()):
            await asyncio.sleep(REST * (time.monotonic() - began))
    return bool(keys)
