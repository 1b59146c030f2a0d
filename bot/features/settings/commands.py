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
from bot.features.settings.store import Recap, RecapState
from bot.locales.translator import countdown, language_for
from bot.players.servers import ServerSettings, change_server
from bot.ratings.enrolment import set_removed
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


def _summary(exchange: Exchange, current: ServerSettings) -> str:
    tr = exchange.tr
    channels = " ".join(f"<#{channel}>" for channel in current.channels)
    return tr(
        "settings.summary",
        channels=channels or tr("settings.all_channels"),
        board=tr.board(BOARDS[current.board]) if current.board else tr("choice.board.last"),
        level=tr(f"level.{current.level}"),
        move_time=round((current.move_time or exchange.context.games.move_time) / SECOND),
        cooldown=current.cooldown // SECOND,
        season=current.season,
    )


def _recap_lines(exchange: Exchange, recap: Recap | None) -> list[str]:
    tr, guild = exchange.tr, exchange.interaction.client.get_guild(exchange.server)
    if recap is None:
        return [tr("settings.no_recap")]
    lines = [tr("settings.recap", channel=f"<#{recap.channel}>", when=countdown(recap.week_ends))]
    channel = guild and guild.get_channel(recap.channel)
    may_post = guild and (not channel or channel.permissions_for(guild.me).send_messages)
    if not may_post or recap.state is RecapState.REFUSED:
        lines.append(tr("settings.cannot_post"))
    return lines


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
        current = await change_server(database, server, change, exchange.began)
        if no_recap:
            await store.stop_recaps(database, server)
        elif recap:
            locale = language_for(interaction.guild_locale, interaction.locale)
            first = end_of_week(exchange.began)
            await store.start_recaps(database, Recap(server, recap, locale, first, first))
        lines = []
        for user, key in ((remove_player, "removed"), (restore_player, "restored")):
            if user:
                await set_removed(database, str(user.id), server, key == "removed")
                lines.append(tr(f"settings.{key}", name=tr.person(person_of(user))))
        if new_season:
            view = card(*lines, *seasons.question(tr, current.season), accent=Accent.GOLD)
        else:
            lines.append(_summary(exchange, current))
            lines += _recap_lines(exchange, await store.load_recap(database, server))
            view = card(tr.heading(tr("settings.title")), *lines)
        await exchange.send(view)


EXTENSION = Extension(
    [settings],
    {"endseason": seasons.on_end, "keepseason": seasons.on_keep},
    every_second={"Announcing seasons": seasons.announce_missed, "Posting recaps": post_recaps},
)
