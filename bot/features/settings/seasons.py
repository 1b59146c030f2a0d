"""A new season: the question to the manager, and the announcement to the channel."""

from functools import partial

from discord import ButtonStyle, ui

from bot.chat.client import Client
from bot.chat.exchange import Exchange
from bot.chat.faults import deliver
from bot.chat.layouts import Accent, ButtonId, Layout, Part, button, card
from bot.db.database import Database, Reader
from bot.features.settings.store import SeasonEnd, end_season, mark_announced, unannounced
from bot.features.settings.summary import summary
from bot.games.deadlines import Delivery
from bot.locales.translator import Translator, language_for
from bot.ratings.text import season_winners
from bot.runtime.clock import SECOND

# By then the answer to the manager's click has made the announcement, or has given up.
LEFT_TO_THE_CLICK = 30 * SECOND


def question(tr: Translator, season: int) -> list[Part]:
    end = button(tr("button.end_season"), ButtonId("endseason", step=season), ButtonStyle.red)
    return [
        ui.Separator(),
        tr.heading(tr("season.question", season=season)),
        tr("season.consequences"),
        [end, button(tr("button.cancel"), ButtonId("keepseason", step=season))],
    ]


async def _announcement(reader: Reader, end: SeasonEnd) -> Layout:
    tr = Translator(end.locale, markdown=True)
    return card(
        tr.heading(tr("season.begun", season=end.season + 1)),
        *await season_winners(tr, reader, end.server, end.season),
        accent=Accent.GOLD,
    )


async def on_end(exchange: Exchange, key: ButtonId) -> None:
    """The button names its season, so a second press ends no other."""
    exchange.require_manager()
    interaction, database, tr = exchange.interaction, exchange.context.database, exchange.tr
    locale = language_for(interaction.guild_locale, interaction.locale)
    end = SeasonEnd(exchange.server, key.step, exchange.place.channel, locale, exchange.began)
    if not await end_season(database, end):
        await _answer(exchange, tr("season.ended_before", season=key.step), Accent.QUIET)
        return
    await _answer(exchange, tr("season.ended", season=key.step), Accent.GOOD)
    # A follow-up needs no permission, as a message by the channel would.
    sending = interaction.followup.send(view=await _announcement(database, end))
    delivery, _ = await deliver(sending, "announce a season")
    if delivery is Delivery.SHOWN:
        await _note_announced(database, end)


async def on_keep(exchange: Exchange, key: ButtonId) -> None:
    """Another answer may have ended the season meanwhile. An old button names none."""
    exchange.require_manager()
    current = (await exchange.context.games.server_settings(exchange.server)).season
    if 0 < key.step < current:
        await _answer(exchange, exchange.tr("season.ended_before", season=key.step), Accent.QUIET)
    else:
        await _answer(exchange, exchange.tr("season.kept", season=current), Accent.QUIET)


async def _answer(exchange: Exchange, outcome: str, accent: Accent) -> None:
    """The settings stay in view, since the command that asked may have changed others."""
    parts: list[Part] = [*await summary(exchange), ui.Separator(), exchange.tr.heading(outcome)]
    await exchange.update(card(*parts, accent=accent))


def _name_in_ledger(end: SeasonEnd) -> str:
    return f"season end {end.server} {end.season} {end.ended_at}"


async def _note_announced(database: Database, end: SeasonEnd) -> None:
    database.ledger.note_announced(_name_in_ledger(end))
    await mark_announced(database, end)


async def announce_missed(client: Client) -> None:
    """What a failure at Discord, or a restart, kept the click from announcing."""
    if not client.is_connected():
        return
    context, retries = client.context, client.display.retries
    ended_by = context.clock() - LEFT_TO_THE_CLICK
    missed = await unannounced(context.database, client.own_shards, ended_by)
    for end in set(missed) - retries.keys():
        retries.start(end, partial(_post, client, end), at_once=True)


async def _post(client: Client, end: SeasonEnd) -> Delivery:
    database, delivery = client.context.database, Delivery.SHOWN
    if not database.ledger.was_announced(_name_in_ledger(end)):
        view = await _announcement(database, end)
        delivery = await client.display.post(end.channel, view, str(end.ended_at))
    if delivery.is_final:
        await _note_announced(database, end)
    return delivery
