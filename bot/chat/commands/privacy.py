"""/privacy: a person's data as a file, deleting it, and joining the ranking of everyone."""

import io

import discord
from discord import ButtonStyle, app_commands

from bot.chat.buttons import ButtonId
from bot.chat.client import Interaction
from bot.chat.commands.options import words
from bot.chat.exchange import Exchange
from bot.chat.views import Layout, button
from bot.clock import DAY
from bot.game import EVERYWHERE
from bot.privacy import data_file, forget
from bot.storage.players import load_record
from bot.storage.servers import KEPT_AFTER_REMOVAL
from bot.storage.standings import set_listed


async def _menu(exchange: Exchange) -> Layout:
    voice = exchange.voice
    record = await load_record(exchange.database, exchange.person.id, EVERYWHERE)
    listed = bool(record and record.listed)
    lines = [
        voice("privacy.summary", days=KEPT_AFTER_REMOVAL // DAY),
        voice.bold(voice("privacy.listed" if listed else "privacy.unlisted")),
    ]
    buttons = [
        button(voice("button.download"), ButtonId("download")),
        button(
            voice("button.leave" if listed else "button.join"),
            ButtonId("listing", step=int(not listed)),
        ),
        button(voice("button.delete"), ButtonId("delete"), ButtonStyle.red),
    ]
    return Layout([buttons], lines)


@app_commands.command(description=words("command.privacy"))
async def privacy(interaction: Interaction) -> None:
    async with interaction.client.answering(interaction, private=True) as exchange:
        await exchange.send(view=await _menu(exchange))


async def on_back(exchange: Exchange, key: ButtonId) -> None:
    await exchange.update(await _menu(exchange))


async def on_listing(exchange: Exchange, key: ButtonId) -> None:
    await set_listed(exchange.database, exchange.person, EVERYWHERE, bool(key.step))
    await on_back(exchange, key)


async def on_download(exchange: Exchange, key: ButtonId) -> None:
    name, data = await data_file(
        exchange.database, exchange.person.id, exchange.interaction.filesize_limit
    )
    await exchange.send(
        exchange.voice("privacy.file"), file=discord.File(io.BytesIO(data), name), private=True
    )


async def on_delete(exchange: Exchange, key: ButtonId) -> None:
    voice = exchange.voice
    buttons = [
        button(voice("button.confirm"), ButtonId("erase"), ButtonStyle.red),
        button(voice("button.cancel"), ButtonId("privacy")),
    ]
    await exchange.update(Layout([buttons], [voice("privacy.confirm")]))


async def on_erase(exchange: Exchange, key: ButtonId) -> None:
    ended = await forget(exchange.service, exchange.person)
    await exchange.update(Layout([], [exchange.voice("privacy.deleted")]))
    for game in ended:
        await exchange.client.display.show(game)
