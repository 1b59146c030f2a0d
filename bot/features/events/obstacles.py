"""What stands in the way of an event's announcement, and of its prize role."""

import discord

from bot.chat.client import Interaction
from bot.chat.permissions import granted_in, missing_names
from bot.errors import RefusedError
from bot.features.events.rules import Event
from bot.locales.translator import Translator


def _needed(in_thread: bool, with_role: bool) -> discord.Permissions:
    return discord.Permissions(
        view_channel=True,
        send_messages=not in_thread,
        send_messages_in_threads=in_thread,
        attach_files=True,
        manage_roles=with_role,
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


def prize_is_gone(interaction: Interaction, event: Event) -> bool:
    guild = interaction.client.get_guild(event.server)
    return bool(event.role and guild and guild.get_role(event.role) is None)


def obstacles(tr: Translator, interaction: Interaction, event: Event) -> list[str]:
    """What would keep the bot from announcing the winners or giving the role, as things stand."""
    guild = interaction.client.get_guild(event.server)
    role = guild.get_role(event.role) if guild else None
    lines = []
    granted = granted_in(interaction, event.channel)
    if granted is None:
        lines.append(tr("event.channel_gone", channel=f"<#{event.channel}>"))
    else:
        # In a channel, the bit of Manage Roles means only Manage Permissions.
        granted.manage_roles = bool(guild and guild.me.guild_permissions.manage_roles)
        if event.channel == interaction.channel_id:
            in_thread = isinstance(interaction.channel, discord.Thread)
        else:
            in_thread = bool(guild and guild.get_thread(event.channel))
        needed = _needed(in_thread, with_role=role is not None)
        if missing := missing_names(tr, needed, granted):
            lines.append(tr("event.missing", permissions=missing, link=_link(interaction, needed)))
    if guild and role and not (guild.me.top_role and guild.me.top_role > role):
        lines.append(tr("event.role_above", role=role.mention))
    return lines


def require_giveable(interaction: Interaction, role: discord.Role) -> None:
    """Refuses a role that the manager could not give: they might win it through the bot."""
    # Only a member is told the order of a server's roles.
    guild = interaction.client.get_guild(interaction.guild_id or 0)
    if guild is None:
        needed = _needed(isinstance(interaction.channel, discord.Thread), with_role=True)
        raise RefusedError("refused.role_needs_member", link=_link(interaction, needed))
    if role.is_default() or role.managed:
        raise RefusedError("refused.role_fixed")
    manager = interaction.user
    may_manage = isinstance(manager, discord.Member) and (
        manager.guild_permissions.manage_roles and manager.top_role > role
    )
    if manager.id != guild.owner_id and not may_manage:
        raise RefusedError("refused.role_too_high")
