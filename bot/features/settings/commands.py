"""/settings, for those who can manage the server."""

import discord
from discord import app_commands

from bot.chat.client import Client, Extension, Interaction
from bot.chat.exchange import Exchange, person_of
from bot.chat.layouts import Accent, card
from bot.chat.options import choices, slash
from bot.errors import RefusedError
from bot.features.settings import seasons, store
from bot.features.settings.recap import end_of_week, post_recaps
from bot.features.settings.store import Recap
from bot.features.settings.summary import summary
from bot.locales.translator import language_for
from bot.players.servers import ServerSettings, change_server
from bot.ratings.enrolment import is_removed, set_removed
from bot.runtime.clock import SECOND
from bot.runtime.config import LONGEST_MOVE_TIMEOUT
from learner.agents.levels import Level
from learner.game.rules import BOARDS

MOST_CHANNELS = 50
SHORTEST_MOVE_TIME = 5
LAST_PLAYED = "last"


class ChannelId(app_commands.Transformer[Client]):
    """Offers the channels that a game can be played in, and needs none of them to be cached."""

    @property
    def type(self) -> discord.AppCommandOptionType:
        return discord.AppCommandOptionType.channel

    @property
    def channel_types(self) -> list[discord.ChannelType]:
        kinds = discord.ChannelType
        return [kinds.text, kinds.news, kinds.voice, kinds.forum]

    async def transform(
        self, interaction: Interaction, value: app_commands.AppCommandChannel
    ) -> int:
        return value.id


class PostChannelId(ChannelId):
    """Of those, the ones that a post can go to."""

    @property
    def channel_types(self) -> list[discord.ChannelType]:
        return [discord.ChannelType.text, discord.ChannelType.news]


def _toggled(channels: tuple[int, ...], channel: int) -> tuple[int, ...]:
    if channel not in channels and len(channels) >= MOST_CHANNELS:
        raise RefusedError("refused.too_many_channels", most=MOST_CHANNELS)
    return tuple(sorted(set(channels) ^ {channel}))


async def _check_players(
    exchange: Exchange, removing: discord.User | None, restoring: discord.User | None
) -> None:
    """Refuses a removal or a restoration that would do nothing."""
    database, server = exchange.database, exchange.server
    if removing and removing == restoring:
        raise RefusedError("refused.opposites", one="remove_player", other="restore_player")
    if removing and removing.bot:
        raise RefusedError("refused.remove_bot")
    if removing and await is_removed(database, str(removing.id), server):
        raise RefusedError("refused.already_removed", name=exchange.tr.person(person_of(removing)))
    if restoring and not await is_removed(database, str(restoring.id), server):
        raise RefusedError("refused.not_removed", name=exchange.tr.person(person_of(restoring)))


@slash("command.settings", board="option.default_board", level="option.default_level")
@app_commands.choices(board=choices("board", *BOARDS, LAST_PLAYED))
@app_commands.default_permissions(manage_guild=True)
@app_commands.allowed_installs(guilds=True, users=False)
@app_commands.allowed_contexts(guilds=True, dms=False, private_channels=False)
async def settings(
    interaction: Interaction,
    channel: app_commands.Transform[int, ChannelId] | None = None,
    all_channels: bool = False,
    board: str | None = None,
    level: str | None = None,
    move_time: app_commands.Range[int, SHORTEST_MOVE_TIME, LONGEST_MOVE_TIMEOUT] | None = None,
    cooldown: app_commands.Range[int, 0, 86_400] | None = None,
    recap: app_commands.Transform[int, PostChannelId] | None = None,
    no_recap: bool = False,
    new_season: bool = False,
    remove_player: discord.User | None = None,
    restore_player: discord.User | None = None,
) -> None:
    def change(old: ServerSettings) -> ServerSettings:
        channels = () if all_channels else old.channels
        return ServerSettings(
            channels=_toggled(channels, channel) if channel else channels,
            board="" if board == LAST_PLAYED else board or old.board,
            level=Level(level or old.level),
            move_time=move_time * SECOND if move_time else old.move_time,
            cooldown=old.cooldown if cooldown is None else cooldown * SECOND,
            season=old.season,
        )

    async with interaction.client.answering(interaction, private=True) as exchange:
        exchange.require_manager()
        tr, database, server = exchange.tr, exchange.database, exchange.server
        # Whatever is refused is refused before anything changes.
        if recap and no_recap:
            raise RefusedError("refused.opposites", one="recap", other="no_recap")
        await _check_players(exchange, remove_player, restore_player)

        current = await change_server(database, server, change, exchange.began)
        if no_recap:
            await store.stop_recaps(database, server)
        if recap:
            locale = language_for(interaction.guild_locale, interaction.locale)
            first = end_of_week(exchange.began)
            await store.start_recaps(database, Recap(server, recap, locale, first, first))
        done = []
        if remove_player:
            await set_removed(database, str(remove_player.id), server, removed=True)
            done.append(tr("settings.removed", name=tr.person(person_of(remove_player))))
        if restore_player:
            await set_removed(database, str(restore_player.id), server, removed=False)
            done.append(tr("settings.restored", name=tr.person(person_of(restore_player))))

        lines = await summary(exchange, done)
        if new_season:
            question = seasons.question(tr, current.season)
            await exchange.send(card(*lines, *question, accent=Accent.GOLD))
        else:
            await exchange.send(card(*lines))


EXTENSION = Extension(
    [settings],
    {"endseason": seasons.on_end, "keepseason": seasons.on_keep},
    every_second={"Announcing seasons": seasons.announce_missed, "Posting recaps": post_recaps},
)
