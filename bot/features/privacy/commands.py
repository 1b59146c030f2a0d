"""/privacy: deleting one's data, joining the ranking of everyone, and being left in peace."""

import asyncio
import io

import discord
from discord import ButtonStyle

from bot.chat.client import Client, Extension, Interaction
from bot.chat.exchange import Exchange
from bot.chat.layouts import Accent, ButtonId, Layout, Part, button, card
from bot.chat.options import slash
from bot.errors import RefusedError
from bot.features.privacy.download import MEGABYTE, data_file
from bot.features.privacy.roles import take_roles_due, take_roles_of
from bot.features.privacy.service import LEFT_UNFINISHED, begin_deletion, finish_deletion
from bot.games.game import Game
from bot.players.deletions import being_erased, refuse_if_erasing
from bot.players.person import EVERYWHERE
from bot.players.store import is_do_not_disturb, load_record, set_do_not_disturb
from bot.ratings.enrolment import join_global
from bot.runtime.queues import PersonLimiter

# Seconds of work that need no sign.
UNNOTICED = 0.5

_erasing = PersonLimiter()
# One file at a time, so that nobody waits for more than one of another's.
_downloading = PersonLimiter(1, "refused.download_running")


async def _menu(exchange: Exchange) -> Layout:
    tr = exchange.tr
    await refuse_if_erasing(exchange.database, exchange.person.id)
    record = await load_record(exchange.database, exchange.person.id, EVERYWHERE)
    listed = bool(record and record.listed)
    quiet = await is_do_not_disturb(exchange.database, exchange.person.id)
    listing = ButtonId("listing", step=int(not listed))
    peace = ButtonId("quiet", step=int(not quiet))
    switches: list[Part] = [
        tr("privacy.listed" if listed else "privacy.unlisted"),
        [button(tr("button.leave" if listed else "button.join"), listing)],
        tr("privacy.quiet" if quiet else "privacy.reachable"),
        [button(tr("button.allow_pings" if quiet else "button.stop_pings"), peace)],
    ]
    data = [
        button(tr("button.download"), ButtonId("download")),
        button(tr("button.delete"), ButtonId("delete"), ButtonStyle.red),
    ]
    heading = tr.heading(tr("privacy.title"))
    application = exchange.interaction.client.application
    link = application and application.privacy_policy_url
    policy = f"[{tr('privacy.policy')}](<{link}>)" if link else ""
    return card(heading, tr("privacy.summary"), policy, data, discord.ui.Separator(), *switches)


@slash("command.privacy")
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
    lines = tr.heading(tr("privacy.ask")), tr("privacy.confirm"), tr.small(tr("privacy.stays"))
    await exchange.update(card(*lines, buttons, accent=Accent.BAD))


async def _finish(client: Client, player: str) -> None:
    async def show(game: Game) -> None:
        await client.finish_clicks_on(game.id)  # their answers may still have the name
        await client.display.show(game)

    async with _erasing.take(player):
        await take_roles_of(client, player)
        await finish_deletion(client.context.games, player, show)


async def finish_cut_short(client: Client) -> None:
    context = client.context
    for player in await being_erased(context.database, context.clock() - LEFT_UNFINISHED):
        await _finish(client, player)


async def on_erase(exchange: Exchange, key: ButtonId) -> None:
    """A bot that is stopping answers at once, and leaves the rest to `finish_cut_short`."""
    client, tr = exchange.interaction.client, exchange.tr
    await begin_deletion(exchange.context.games, exchange.person.id)
    work = asyncio.create_task(_finish(client, exchange.person.id))
    try:
        await asyncio.wait([work], timeout=UNNOTICED)
        if not work.done():
            exchange.defer()  # so that the message can be changed twice
            await exchange.update(card(tr("refused.being_deleted"), accent=Accent.QUIET))
        while not work.done() and client.is_connected():
            await asyncio.wait([work], timeout=UNNOTICED)
    finally:
        work.cancel()
        await asyncio.wait([work])
    if not work.cancelled():
        work.result()
        await exchange.update(card(tr.heading(tr("privacy.deleted")), accent=Accent.GOOD))


async def on_download(exchange: Exchange, key: ButtonId) -> None:
    context, player = exchange.context, exchange.person.id
    largest = exchange.interaction.filesize_limit
    async with _downloading.take(player, request=object()):
        made = await context.packer(data_file, context.database.location, player, largest)
        if not made:
            raise RefusedError("refused.download_too_large", megabytes=largest // MEGABYTE)
        name, data = made
        tr = exchange.tr
        file = discord.ui.File[Layout](f"attachment://{name}")
        packed = tr.small(tr("privacy.packed_file")) if name.endswith(".gz") else ""
        await exchange.send(
            card(tr.heading(tr("privacy.file")), file, packed, accent=Accent.GOOD),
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
    every_second={"Finishing deletions": finish_cut_short, "Taking back roles": take_roles_due},
)
