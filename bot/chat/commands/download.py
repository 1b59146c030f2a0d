"""The button of /privacy that gives a person their data."""

import io

import discord

from bot.chat.buttons import ButtonId
from bot.chat.client import Feature
from bot.chat.exchange import Exchange
from bot.services.download import data_file


async def on_download(exchange: Exchange, key: ButtonId) -> None:
    name, data = await data_file(
        exchange.database, exchange.person.id, exchange.interaction.filesize_limit
    )
    await exchange.send(
        exchange.voice("privacy.file"), file=discord.File(io.BytesIO(data), name), private=True
    )


FEATURE = Feature(buttons={"download": on_download})
