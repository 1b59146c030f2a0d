"""Uploading the board's tiles as application emojis, which work wherever the app does."""

import asyncio
import logging

from bot.chat.client import Client
from bot.chat.faults import DISCORD_FAULTS, is_refusal
from bot.chat.limits import BannedError
from bot.features.play.picture import NAMES, draw_tile
from bot.locales.translator import TILES

log = logging.getLogger(__name__)

# Old messages go on showing the old tiles, so redrawn ones need another suffix.
SUFFIX = "_v1"
# Seconds until the next look, which also replaces a tile that the host has deleted.
USUALLY, AFTER_A_FAULT = 3600, 30


async def upload_tiles(client: Client) -> None:
    """Uploads the missing tiles. All come into use at once, so that no board mixes two kinds."""
    emojis = {emoji.name: emoji for emoji in await client.fetch_application_emojis()}
    for tile in NAMES:
        name = tile + SUFFIX
        if name not in emojis:
            image = await asyncio.to_thread(draw_tile, tile)
            emojis[name] = await client.create_application_emoji(name=name, image=image)
    TILES.update({tile: str(emojis[tile + SUFFIX]) for tile in NAMES})


async def keep_tiles_uploaded(client: Client) -> None:
    refused_before = False
    while True:
        try:
            await upload_tiles(client)
        except BannedError:
            return  # it is called again once the ban is over
        except DISCORD_FAULTS as error:
            log.warning("Could not upload Connect Four's emojis; ordinary ones stand in: %s", error)
            # With several processes, a first refusal may only mean that another took the name.
            hopeless = is_refusal(error) and refused_before
            refused_before = is_refusal(error)
            await asyncio.sleep(USUALLY if hopeless else AFTER_A_FAULT)
        else:
            refused_before = False
            await asyncio.sleep(USUALLY)
