"""What the bot may do in a server's channels just now."""

from typing import Any

import discord

from bot.locales.translator import Translator


def granted_in(interaction: discord.Interaction[Any], channel: int) -> discord.Permissions | None:
    """The bot's permissions in a channel of this server. None if it has no such channel."""
    guild = interaction.client.get_guild(interaction.guild_id or 0)
    # A server can have the commands without the bot user, which then can do nothing by itself.
    if guild is None or guild.me is None:
        return discord.Permissions.none()
    if channel == interaction.channel_id:
        return discord.Permissions(interaction.app_permissions.value)
    if found := guild.get_channel_or_thread(channel):
        return discord.Permissions(found.permissions_for(guild.me).value)
    return None if guild.channels else discord.Permissions(guild.me.guild_permissions.value)


def missing_names(tr: Translator, needed: discord.Permissions, granted: discord.Permissions) -> str:
    """Those that are needed and not granted, as Discord names them. It is empty if none is."""
    if granted.administrator:
        return ""
    return ", ".join(tr(f"permission.{name}") for name, lacks in needed & ~granted if lacks)
