"""/privacy: deleting one's data, joining the ranking of everyone, and being left in peace."""

import io

import discord
from discord import ButtonStyle, app_commands

from bot.chat.client import Extension, Interaction
from bot.chat.exchange import Exchange
from bot.chat.layouts import ButtonId, Layout, button, card
from bot.chat.options import words
from bot.features.privacy.download import downloads
from bot.features.privacy.service import forget
from bot.players.person import EVERYWHERE
from bot.players.servers import KEPT_AFTER_REMOVAL
from bot.players.store import is_do_not_disturb, load_record, set_do_not_disturb
from bot.ratings.enrolment import join_global
from bot.runtime.clock import DAY
from bot.runtime.queues import PersonLimiter

_erasing = PersonLimiter()


async def _menu(exchange: Exchange) -> Layout:
    tr = exchange.tr
    record = await load_record(exchange.database, exchange.person.id, EVERYWHERE)
    listed = bool(record and record.listed)
    quiet = await is_do_not_disturb(exchange.database, exchange.person.id)
    lines = [
        tr("privacy.summary", days=KEPT_AFTER_REMOVAL // DAY),
        tr.bold(tr("privacy.listed" if listed else "privacy.unlisted")),
        tr.bold(tr("privacy.quiet" if quiet else "privacy.reachable")),
    ]
    listing = ButtonId("listing", step=int(not listed))
    peace = ButtonId("quiet", step=int(not quiet))
    switches = [
        button(tr("button.leave" if listed else "button.join"), listing),
        button(tr("button.allow_pings" if quiet else "button.stop_pings"), peace),
    ]
    data = [
        button(tr("button.download"), ButtonId("download")),
        button(tr("button.delete"), ButtonId("delete"), ButtonStyle.red),
    ]
    return card(*lines, switches, data)


@app_commands.command(description=words("command.privacy"))
async def privacy(interaction: Interaction) -> None:
    async with interaction.client.answering(interaction, private=True) as exchange:
        await exchange.send(await _menu(exchange))


async def on_back(exchange: Exchange, key: ButtonId) -> None:
    await exchange.update(await _menu(exchange))


async def on_listing(exchange: Exchange, key: ButtonId) -> None:
    await join_global(exchange.database, exchange.person, bool(key.step), exchange.began)
    await on_back(exchange, key)


async def on_quiet(exchange: Exchange, key: ButtonId) -> None:
    await set_do_not_disturb(exchange.database, exchange.person.id, bool(key.step), exchange.began)
    await on_back(exchange, key)


async def on_delete(exchange: Exchange, key: ButtonId) -> None:
    tr = exchange.tr
    buttons = [
        button(tr("button.confirm"), ButtonId("erase"), ButtonStyle.red),
        button(tr("button.cancel"), ButtonId("privacy")),
    ]
    await exchange.update(card(tr("privacy.confirm"), buttons))


async def on_erase(exchange: Exchange, key: ButtonId) -> None:
    async with _erasing.take(exchange.person.id):
        await exchange.interaction.client.before_deletion(exchange.person.id)
        ended = await forget(exchange.context.games, exchange.person)
    await exchange.update(card(exchange.tr("privacy.deleted")))
    for game in ended:
        await exchange.display.show(game)


async def on_download(exchange: Exchange, key: ButtonId) -> None:
    largest = exchange.interaction.filesize_limit
    async with downloads(exchange.context).of(exchange.person.id, largest) as (name, data):
        words = exchange.tr("privacy.packed_file" if name.endswith(".gz") else "privacy.file")
        await exchange.send(
            card(words, discord.ui.File(f"attachment://{name}")),
            file=discord.File(io.BytesIO(data), name),
            private=True,
        )


EXTENSION = Extension(
    [privacy],
    {
        "privacy": on_back,
        "listing": on_listing,
        "quiet": on_quiet,
        "delete": on_delete,
        "erase": on_erase,
        "download": on_download,
    },
)
