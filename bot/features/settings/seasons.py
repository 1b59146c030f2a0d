"""A new season: the question to the manager, and the announcement to the channel."""

from discord import ButtonStyle

from bot.chat.client import Client
from bot.chat.exchange import Exchange
from bot.chat.faults import deliver
from bot.chat.layouts import Accent, ButtonId, Layout, Part, button, card
from bot.db.database import Reader
from bot.features.settings.store import SeasonEnd, end_season, mark_announced, unannounced
from bot.games.deadlines import Delivery
from bot.locales.translator import Translator, language_for
from bot.ratings.text import season_winners
from bot.runtime.clock import SECOND

# By then the answer to the manager's click has made the announcement, or has given up.
LEFT_TO_THE_CLICK = 30 * SECOND


def question(tr: Translator, season: int) -> list[Part]:
    end = button(tr("button.end_season"), ButtonId("endseason", step=season), ButtonStyle.red)
    return [
        tr.heading(tr("season.question", season=season)),
        tr("season.consequences"),
        [end, button(tr("button.cancel"), ButtonId("keepseason"))],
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
    interaction, database, tr = exchange.interaction, exchange.database, exchange.tr
    locale = language_for(interaction.guild_locale, interaction.locale)
    end = SeasonEnd(exchange.server, key.step, exchange.place.channel, locale, exchange.began)
    is_news = await end_season(database, end)
    await exchange.update(card(tr("season.ended", season=key.step), accent=Accent.GOOD))
    if is_news:
        # A follow-up needs no permission, as a message by the channel would.
        sending = interaction.followup.send(view=await _announcement(database, end))
        if (await deliver(sending, "announce a season"))[0] is Delivery.SHOWN:
            await mark_announced(database, end)


async def on_keep(exchange: Exchange, key: ButtonId) -> None:
    await exchange.update(card(exchange.tr("season.kept"), accent=Accent.QUIET))


async def announce_missed(client: Client) -> None:
    """What a failure at Discord, or a restart, kept the click from announcing."""
    database, now = client.context.database, client.context.clock()
    if client.is_connected():
        for end in await unannounced(database, client.own_shards, now - LEFT_TO_THE_CLICK):
            view = await _announcement(database, end)
            if (await client.display.post(end.channel, view, str(end.ended_at))).is_final:
                await mark_announced(database, end)
