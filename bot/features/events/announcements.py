"""Winding up the events that have ended: the winner's role, and the announcement."""

import asyncio
import io
import logging
from collections.abc import Awaitable
from contextlib import suppress

import discord

from bot.chat.client import Client
from bot.chat.display import LONGEST_REQUEST, mentioning
from bot.chat.faults import DISCORD_FAULTS, UNKNOWN_CHANNEL, code_of, is_refusal
from bot.errors import TinkertoeError
from bot.features.events.rules import Event, EventTable, JobState
from bot.features.events.service import claim_ended, note_holder, scores_of
from bot.features.events.store import Holder, delete_holder, held_by, holders_of, save_job_states
from bot.features.events.text import result, with_table
from bot.locales.translator import Translator
from bot.players.store import is_do_not_disturb

log = logging.getLogger(__name__)

MISSING_ACCESS = 50001


async def announce_ended(client: Client) -> None:
    if client.is_connected():
        context = client.context
        ended = await claim_ended(context.database, client.own_shards, context.clock())
        winding_up = (_wind_up(client, event) for event in ended)
        for failure in filter(None, await asyncio.gather(*winding_up, return_exceptions=True)):
            raise failure


async def _wind_up(client: Client, event: Event) -> None:
    """Each job is saved as soon as it is over, so that none is run twice."""
    database = client.context.database
    scores = await scores_of(database, event)
    if event.handover is JobState.WAITING:
        handover = JobState.DONE
        if event.role and scores.winners:
            handover = await _run(event, hand_over(client, event, scores.winners[0].player))
        await save_job_states(database, event := event._replace(handover=handover))
    if event.announcement is JobState.WAITING:
        announcement = await _run(event, _announce(client, scores._replace(event=event)))
        await save_job_states(database, event._replace(announcement=announcement))


async def _run(event: Event, job: Awaitable[None]) -> JobState:
    """Discord bans an address that is refused too often, so a refusal is final."""
    try:
        async with asyncio.timeout(LONGEST_REQUEST):
            await job
    except DISCORD_FAULTS as error:
        log.warning("Could not wind up the event on server %d: %s", event.server, error)
        return JobState.FAILED if is_refusal(error) else JobState.WAITING
    return JobState.DONE


async def _announce(client: Client, scores: EventTable) -> None:
    event, context = scores.event, client.context
    tr, channel = (
        Translator(event.locale, markdown=True),
        client.get_partial_messageable(event.channel),
    )
    winners = [total.player for total in scores.winners]
    mentioned = [each for each in winners if not await is_do_not_disturb(context.database, each)]
    report = with_table(tr, scores, result(tr, scores, mentioned))

    async def post(*files: discord.File) -> None:
        # If this process dies before it has saved, the nonce makes Discord drop the repeat.
        mentions = mentioning(*mentioned)
        await channel.send(report.text, files=files, allowed_mentions=mentions, nonce=event.id)

    if not winners:
        return await post()
    try:
        png = await context.painter.on_behalf_of(event.id)(report.draw)
        await post(discord.File(io.BytesIO(png), "event.png", description=report.alt_text))
    except TinkertoeError:
        await post()
    except discord.HTTPException as error:
        if not is_refusal(error) or code_of(error) in (MISSING_ACCESS, UNKNOWN_CHANNEL):
            raise
        await post()  # it may be only the picture that is not allowed


async def _member(client: Client, holder: Holder) -> discord.Member:
    guild = client.get_guild(holder.server) or await client.fetch_guild(holder.server)
    return await guild.fetch_member(int(holder.player))


async def _take_back(client: Client, holder: Holder) -> None:
    with suppress(discord.NotFound):  # they have left, or the role is gone
        await (await _member(client, holder)).remove_roles(discord.Object(holder.role))
    await delete_holder(client.context.database, holder)


async def hand_over(client: Client, event: Event, winner: str) -> None:
    """Safe to repeat. The last winner keeps the role unless the new one gets it."""
    database, new = client.context.database, Holder(event.server, event.role, winner)
    if await note_holder(database, new, event):
        await (await _member(client, new)).add_roles(discord.Object(event.role))
        for old in set(await holders_of(database, event.server, event.role)) - {new}:
            await _take_back(client, old)


async def take_back_roles(client: Client, player: str) -> None:
    """Before a person's data is deleted, since afterwards nobody knows that they hold one."""
    for holder in await held_by(client.context.database, player):
        try:
            await _take_back(client, holder)
        except DISCORD_FAULTS as error:
            log.warning("Could not take back a role on server %d: %s", holder.server, error)
