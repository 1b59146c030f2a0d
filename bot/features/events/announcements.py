"""Winding up the events that have ended: the winner's role, and the announcement."""

import io
from collections.abc import Awaitable, Callable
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

STARTED_AT_ONCE = 10


async def announce_ended(client: Client) -> None:
    """Winds up each event in a task of its own, so that none waits for another."""
    if not client.is_connected():
        return
    context = client.context
    ended = await store.ended_events(context.database, client.own_shards, context.clock())
    retries = client.display.retries
    started = retries.keys()
    waiting = [key for key in ended if ("event", key) not in started]
    for key in waiting[:STARTED_AT_ONCE]:
        retries.start(("event", key), partial(_wind_up, client, key), at_once=True)


async def _wind_up(client: Client, key: str) -> Delivery:
    """Each job is saved as soon as it is over, so that none is run twice."""
    database = client.context.database
    event = await store.load_event(database, key)
    if event is None:
        return Delivery.GONE
    scores = await scores_of(database, event, final=True)
    if event.handover is JobState.WAITING:
        event = event._replace(handover=await _hand_over(client, scores))
    await store.save_job_states(database, event)
    if event.announcement is JobState.WAITING:
        announce = partial(_announce, client, scores._replace(event=event))
        event = event._replace(announcement=await _once(client, f"event end {key}", announce))
        await store.save_job_states(database, event)
    if JobState.WAITING in (event.handover, event.announcement):
        return Delivery.FAILED
    await _close_invitation(client, event)
    return Delivery.SHOWN


async def _once(client: Client, name: str, job: Callable[[], Awaitable[None]]) -> JobState:
    """Runs a job, unless it was done before a restore.

    Discord bans an address that is refused too often, so a refusal is final.
    """
    ledger = client.context.database.ledger
    if ledger.was_announced(name):
        return JobState.DONE
    delivery, _ = await deliver(job(), f"finish the job `{name}`")
    if delivery is Delivery.SHOWN:
        ledger.note_announced(name)
        return JobState.DONE
    return JobState.FAILED if delivery is Delivery.GONE else JobState.WAITING


async def _close_invitation(client: Client, event: Event) -> None:
    """It is tried once: the invitation's own words say that they hold only while the event runs."""
    if event.message and client.get_guild(event.server):
        message = client.get_partial_messageable(event.channel).get_partial_message(event.message)
        tr = Translator(event.locale, markdown=True)
        view = card(*text.closed(tr, event), accent=Accent.QUIET)
        await client.display.by_channel(event.channel, "edit", lambda: message.edit(view=view))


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


async def _hand_over(client: Client, scores: EventTable) -> JobState:
    """The winner is stored as a holder even after a restore, so that the role can be taken back."""
    event = scores.event
    if not event.role or not scores.winners or scores.winners[0].person.id == DELETED:
        return JobState.DONE
    new = Holder(event.server, event.role, scores.winners[0].person.id)
    holders = await store.add_holder(client.context.database, new, event)
    if not holders:
        return JobState.DONE
    move = partial(_move_role, client, new, holders - {new})
    return await _once(client, f"event role {event.id}", move)


async def _move_role(client: Client, new: Holder, earlier: set[Holder]) -> None:
    """Safe to repeat. The last winner keeps the role unless the new one gets it."""
    await (await _member(client, new)).add_roles(discord.Object(new.role))
    for old in earlier:
        await _remove_role(client, old)
        await store.delete_holder(client.context.database, old)
