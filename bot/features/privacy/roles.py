"""Taking an event's prize role from someone who has deleted their data."""

from contextlib import suppress

import discord

from bot.chat.client import Client
from bot.chat.faults import deliver
from bot.features.privacy.store import TRIED_FOR, OwedRole, claim_role, forget_role, owed_roles


async def take_roles_of(client: Client, player: str) -> None:
    for owed in await owed_roles(client.context.database):
        if owed.member == player:
            await _try_to_take(client, owed)


async def take_roles_due(client: Client) -> None:
    """Those that Discord could not take at once, or that were owed while no bot was running."""
    for owed in await owed_roles(client.context.database):
        if owed.due_at <= client.context.clock() and client.is_connected():
            await _try_to_take(client, owed)


async def _try_to_take(client: Client, owed: OwedRole) -> None:
    database, now = client.context.database, client.context.clock()
    if not await claim_role(database, owed, now):
        return
    what = f"take back a role on server {owed.server}"
    delivery, _ = await deliver(_remove_role(client, owed), what)
    if delivery.is_final or now - owed.since > TRIED_FOR:
        await forget_role(database, owed)
        await database.scrub()


async def _remove_role(client: Client, owed: OwedRole) -> None:
    with suppress(discord.NotFound):  # they have left, or the role is gone
        guild = client.get_guild(owed.server) or await client.fetch_guild(owed.server)
        member = await guild.fetch_member(int(owed.member))
        await member.remove_roles(discord.Object(owed.role))
