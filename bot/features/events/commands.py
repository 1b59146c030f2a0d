"""/event: a contest on one server, which its managers start."""

import unicodedata

import discord
from discord import app_commands, ui

from bot.chat.client import Extension, Interaction
from bot.chat.exchange import Exchange
from bot.chat.layouts import Accent, card
from bot.chat.options import slash, words
from bot.errors import RefusedError
from bot.features.events import text
from bot.features.events.announcements import announce_ended, take_back_roles
from bot.features.events.lengths import LONGEST_TEXT, parse_length
from bot.features.events.rules import Event
from bot.features.events.service import scores_of, sitting_out, start_event
from bot.features.events.store import end_event, latest_event
from bot.locales.translator import Translator, language_for
from bot.players.person import LONGEST_NAME, clean_name
from learner.game.rules import BOARDS

# Letters and signs that are drawn as nothing.
BLANKS = "\u115f\u1160\u2800\u3164\uffa0"

group = app_commands.Group(
    name="event",
    description=words("command.event"),
    allowed_installs=app_commands.AppInstallationType(guild=True, user=False),
    allowed_contexts=app_commands.AppCommandContext(
        guild=True, dm_channel=False, private_channel=False
    ),
)


def _name(typed: str) -> str:
    name = " ".join(map(clean_name, typed.split())).strip()
    if not any(unicodedata.category(c)[0] in "LNPS" and c not in BLANKS for c in name):
        raise RefusedError("refused.event_name")
    return name


def _needed(interaction: Interaction, role: discord.Role | None) -> discord.Permissions:
    in_thread = isinstance(interaction.channel, discord.Thread)
    return discord.Permissions(
        view_channel=True,
        send_messages=not in_thread,
        send_messages_in_threads=in_thread,
        attach_files=True,
        manage_roles=role is not None,
    )


def _link(interaction: Interaction, needed: discord.Permissions) -> str:
    """An invite replaces what the last one granted, so this one asks for that again."""
    guild = interaction.client.get_guild(interaction.guild_id or 0)
    own_role = guild.self_role if guild else None
    return discord.utils.oauth_url(
        interaction.application_id,
        permissions=needed | own_role.permissions if own_role else needed,
        guild=discord.Object(interaction.guild_id or 0),
        disable_guild_select=True,
    )


def _obstacles(tr: Translator, interaction: Interaction, role: discord.Role | None) -> list[str]:
    """What would keep the bot from announcing the winners, or from giving the role."""
    guild = interaction.client.get_guild(interaction.guild_id or 0)
    # A server can have the commands without the bot user, which then can do nothing by itself.
    granted = discord.Permissions(interaction.app_permissions.value if guild else 0)
    granted.manage_roles = bool(guild and guild.me.guild_permissions.manage_roles)
    needed, lines = _needed(interaction, role), []
    missing = [tr(f"permission.{name}") for name, on in needed & ~granted if on]
    if missing and not granted.administrator:
        link = _link(interaction, needed)
        lines.append(tr("event.missing", permissions=", ".join(missing), link=link))
    if guild and role and not (guild.me.top_role and guild.me.top_role > role):
        lines.append(tr("event.role_above", role=role.mention))
    return lines


def _require_giveable(interaction: Interaction, role: discord.Role) -> None:
    """Otherwise a manager could win, through the bot, a role that is out of their own reach."""
    # Only a member is told the order of a server's roles.
    if not (guild := interaction.client.get_guild(interaction.guild_id or 0)):
        link = _link(interaction, _needed(interaction, role))
        raise RefusedError("refused.role_needs_member", link=link)
    if role.is_default() or role.managed:
        raise RefusedError("refused.role_fixed")
    manager = interaction.user
    # In a channel, the bit of Manage Roles means only Manage Permissions.
    may_manage = isinstance(manager, discord.Member) and (
        manager.guild_permissions.manage_roles and manager.top_role > role
    )
    if manager.id != guild.owner_id and not may_manage:
        raise RefusedError("refused.role_too_high")


@slash(
    "command.event_start",
    name="option.event_name",
    length="option.event_length",
    board="option.event_board",
    role="option.event_role",
)
async def start(
    interaction: Interaction,
    name: app_commands.Range[str, 1, LONGEST_NAME],
    length: app_commands.Range[str, 1, LONGEST_TEXT],
    board: str | None = None,
    role: discord.Role | None = None,
) -> None:
    async with interaction.client.answering(interaction) as exchange:
        exchange.require_manager()
        if role:
            _require_giveable(interaction, role)
        now = exchange.context.clock()
        event = Event(
            id=str(interaction.id),
            server=exchange.server,
            channel=exchange.place.channel,
            name=_name(name),
            started_at=now,
            ends_at=now + parse_length(length),
            board=BOARDS[board].name if board else "",
            role=role.id if role else 0,
            locale=language_for(interaction.guild_locale, interaction.locale),
        )
        await start_event(exchange.database, event)
        tr = exchange.tr
        lines = [*text.invitation(tr, event), text.small_print(tr)]
        await exchange.send(card(*lines, *_obstacles(tr, interaction, role), accent=Accent.GOLD))


async def _show(exchange: Exchange) -> None:
    database, tr, player = exchange.database, exchange.tr, exchange.person.id
    if not (event := await latest_event(database, exchange.server)):
        raise RefusedError("refused.no_event")
    scores = await scores_of(database, event, player)
    rows, own = text.rows(tr, scores), text.own_place(tr, scores)
    if event.ends_at > exchange.context.clock():
        if await sitting_out(database, event, [player]):
            exchange.private, own = True, tr("event.sitting_out")
        head, table = text.invitation(tr, event), rows or [tr("event.empty")]
        view = card(*head, ui.Separator(), *table, own, text.small_print(tr), accent=Accent.GOLD)
        await exchange.send(view)
    elif scores.winners:
        below = *rows, own, *text.mishaps(tr, event)
        await exchange.send_picture(text.podium(tr, scores), "event", *below, accent=Accent.GOLD)
    else:
        parts = text.verdict(tr, scores), *text.mishaps(tr, event)
        await exchange.send(card(*parts, accent=Accent.QUIET))


@slash("command.event_show")
async def show(interaction: Interaction) -> None:
    async with interaction.client.reporting(interaction) as exchange:
        await _show(exchange)


@slash("command.event_end")
async def end(interaction: Interaction) -> None:
    """The answer is private: everyone else learns of it from the announcement."""
    async with interaction.client.answering(interaction, private=True) as exchange:
        exchange.require_manager()
        if not await end_event(exchange.database, exchange.server, exchange.context.clock()):
            raise RefusedError("refused.no_event")
        await _show(exchange)


for subcommand in (start, show, end):
    group.add_command(subcommand)

EXTENSION = Extension(
    [group], every_second={"Ending events": announce_ended}, before_deletion=take_back_roles
)
