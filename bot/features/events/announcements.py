"""Winding up the events that have ended: the winner's role, and the announcement."""

import asyncio
import io
from collections.abc import Awaitable
from contextlib import suppress
from functools import partial

import discord

from bot.chat.client import Client
from bot.chat.display import mentioning
from bot.chat.faults import MISSING_ACCESS, UNKNOWN_CHANNEL, code_of, deliver, is_refusal
from bot.chat.layouts import Accent, card, picture
from bot.errors import TinkertoeError
from bot.features.events import store, text
from bot.features.events.rules import Event, EventTable, JobState
from bot.features.events.service import scores_of
from bot.features.events.store import Holder
from bot.games.deadlines import Delivery
from bot.locales.translator import Translator
from bot.players.person import DELETED
from bot.players.store import is_do_not_disturb


async def announce_ended(client: Client) -> None:
    if client.is_connected():
        context = client.context
        ended = await store.claim_ended(context.database, client.own_shards, context.clock())
        await asyncio.gather(*(_wind_up(client, event) for event in ended))


async def _wind_up(client: Client, event: Event) -> None:
    """Each job is saved as soon as it is over, so that none is run twice."""
    database = client.context.database
    scores = await scores_of(database, event, final=True)
    if event.handover is JobState.WAITING:
        handover = JobState.DONE
        if event.role and scores.winners and (winner := scores.winners[0].person.id) != DELETED:
            handover = await _run(event, hand_over(client, event, winner))
        event = event._replace(handover=handover)
    await store.save_job_states(database, event)
    if event.announcement is JobState.WAITING:
        announcement = await _run(event, _announce(client, scores._replace(event=event)))
        await store.save_job_states(database, event._replace(announcement=announcement))


async def _run(event: Event, job: Awaitable[None]) -> JobState:
    """Discord bans an address that is refused too often, so a refusal is final."""
    delivery, _ = await deliver(job, f"wind up the event on server {event.server}")
    over = {Delivery.SHOWN: JobState.DONE, Delivery.GONE: JobState.FAILED}
    return over.get(delivery, JobState.WAITING)


async def _announce(client: Client, scores: EventTable) -> None:
    event, context = scores.event, client.context
    tr = Translator(event.locale, markdown=True)
    winners = [total.person.id for total in scores.winners if total.person.id != DELETED]
    mentioned = [each for each in winners if not await is_do_not_disturb(context.database, each)]
    report, rows = text.podium(tr, scores), text.rows(tr, scores, mentioned)

    async def post(*files: discord.File) -> None:
        shown = (picture(file.filename, report.alt_text) for file in files)
        view = card(report.text, *shown, *rows, *text.mishaps(tr, event), accent=Accent.GOLD)
        # If this process dies before it has saved, the nonce makes Discord drop the repeat.
        await client.get_partial_messageable(event.channel).send(
            view=view, files=files, allowed_mentions=mentioning(*mentioned), nonce=event.id
        )

    if not scores.winners:
        return await post()
    try:
        png = await context.painter.on_behalf_of(event.id)(report.draw)
        await post(discord.File(io.BytesIO(png), "event.png"))
    except TinkertoeError:
        await post()
    except discord.HTTPException as error:
        if not is_refusal(error) or code_of(error) in (MISSING_ACCESS, UNKNOWN_CHANNEL):
            raise
        await post()  # it may be only the picture that is not allowed


async def _member(client: Client, holder: Holder) -> discord.Member:
    guild = client.get_guild(holder.server) or await client.fetch_guild(holder.server)
    return await guild.fetch_member(int(holder.player))


async def _remove_role(client: Client, holder: Holder) -> None:
    with suppress(discord.NotFound):  # they have left, or the role is gone
        await (await _member(client, holder)).remove_roles(discord.Object(holder.role))


async def hand_over(client: Client, event: Event, winner: str) -> None:
    """Safe to repeat. The last winner keeps the role unless the new one gets it."""
    database, new = client.context.database, Holder(event.server, event.role, winner)
    if holders := await store.add_holder(database, new, event):
        await (await _member(client, new)).add_roles(discord.Object(event.role))
        for old in holders - {new}:
            await _remove_role(client, old)
            await store.delete_holder(database, old)


async def take_back_roles(client: Client, player: str) -> None:
    """Before a person's data is deleted, since afterwards nobody knows that they hold one."""

    async def attempt(holder: Holder) -> Delivery:
        what = f"take back a role on server {holder.server}"
        return (await deliver(_remove_role(client, holder), what))[0]

    for holder in await store.held_by(client.context.database, player):
        if not (await attempt(holder)).is_final:
            client.display.retries.start(holder, partial(attempt, holder))
