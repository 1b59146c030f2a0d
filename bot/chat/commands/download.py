"""The button of /privacy that gives a person their data."""

import io

import discord

from bot.chat.buttons import ButtonId
from bot.chat.client import Feature
from bot.chat.exchange import Exchange


async def on_download(exchange: Exchange, key: ButtonId) -> None:
    largest = exchange.interaction.filesize_limit
    async with exchange.services.downloads.of(exchange.person.id, largest) as (name, data):
        words = exchange.voice("privacy.packed_file" if name.endswith(".gz") else "privacy.file")
        await exchange.send(words, file=discord.File(io.BytesIO(data), name), private=True)


FEATURE = Feature(buttons={"download": on_download})
