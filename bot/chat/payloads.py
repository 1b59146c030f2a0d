"""Filling in what Discord may leave out of a gateway event, and discord.py takes for granted.

A channel that the bot may not view, or the partial one in an interaction, can lack almost any
field. discord.py would raise in the gateway's loop, and that ends the connection for good.
"""

from typing import Any

Payload = dict[str, Any]

# Nothing reads these values: the bot needs only a channel's id, its type and its parent.
CHANNEL_DEFAULTS = {
    "name": "",
    "position": 0,
    "bitrate": 0,
    "user_limit": 0,
    "owner_id": 0,
    "message_count": 0,
    "member_count": 0,
}


def _channel(channel: Payload) -> Payload:
    return CHANNEL_DEFAULTS | {key: value for key, value in channel.items() if value is not None}


def _guild(guild: Payload) -> Payload:
    lists = guild.keys() & {"channels", "threads"}
    return guild | {key: list(map(_channel, guild[key])) for key in lists}


def _interaction(interaction: Payload) -> Payload:
    """One that names no install is taken to be its server's."""
    owners = interaction.get("authorizing_integration_owners")
    return interaction | {
        "channel": _channel(interaction.get("channel", {})),
        "authorizing_integration_owners": owners or {"0": interaction.get("guild_id") or 0},
    }


COMPLETIONS = {
    "GUILD_CREATE": _guild,
    "THREAD_LIST_SYNC": _guild,
    "CHANNEL_CREATE": _channel,
    "CHANNEL_UPDATE": _channel,
    "THREAD_CREATE": _channel,
    "THREAD_UPDATE": _channel,
    "INTERACTION_CREATE": _interaction,
}
