"""The role for an event's winner: who may offer it, and moving it from one winner to the next."""

import logging
from contextlib import suppress

import discord

from bot.chat.client import Client, Interaction
from bot.chat.faults import DISCORD_FAULTS
from bot.domain.events import Event
from bot.errors import RefusedError
from bot.services.events import note_holder
from bot.storage.events import Holder, delete_holder, held_by, holders_of

log = logging.getLogger(__name__)


def require_giveable(interaction: Interaction, guild: discord.Guild, role: discord.Role) -> None:
    """Otherwise a manager could win, through the bot, a role that is out of their own reach."""
    if role.is_default() or role.managed:
        raise RefusedError("refused.role_fixed")
    manager, rights = interaction.user, interaction.permissions
    may_manage = rights.manage_roles or rights.administrator
    outranks = isinstance(manager, discord.Member) and manager.top_role and manager.top_role > role
    if manager.id != guild.owner_id and not (may_manage and outranks):
        raise RefusedError("refused.role_too_high")


async def _member(client: Client, holder: Holder) -> discord.Member:
    guild = client.get_guild(holder.server) or await client.fetch_guild(holder.server)
    return await guild.fetch_member(int(holder.player))


async def _take_back(client: Client, holder: Holder) -> None:
    with suppress(discord.NotFound):  # they have left, or the role is gone
        await (await _member(client, holder)).remove_roles(discord.Object(holder.role))
    await delete_holder(client.services.database, holder)


async def hand_over(client: Client, event: Event, winner: str) -> None:
    """Safe to repeat. The last winner keeps the role unless the new one gets it."""
    database, new = client.services.database, Holder(event.server, event.role, winner)
    if await note_holder(database, new, event):
        await (await _member(client, new)).add_roles(discord.Object(event.role))
        for old in set(await holders_of(database, event.server, event.role)) - {new}:
            await _take_back(client, old)


async def take_back_roles(client: Client, player: str) -> None:
    """Before a person's data is deleted, since afterwards nobody knows that they hold one."""
    for holder in await held_by(client.services.database, player):
        try:
            await _take_back(client, holder)
        except DISCORD_FAULTS as error:
            log.warning("Could not take back a role on server %d: %s", holder.server, error)
