"""/event: a contest on one server, which its managers start."""

import unicodedata

import discord
from discord import ButtonStyle, app_commands, ui

from bot.chat.client import Extension, Interaction
from bot.chat.exchange import Exchange
from bot.chat.layouts import Accent, Button, ButtonId, button, card
from bot.chat.options import slash, words
from bot.errors import RefusedError
from bot.features.events import text
from bot.features.events.announcements import announce_ended
from bot.features.events.lengths import LONGEST_TEXT, parse_length
from bot.features.events.obstacles import obstacles, prize_is_gone, require_giveable
from bot.features.events.rules import Event, EventTable
from bot.features.events.service import scores_of, sitting_out, start_event
from bot.features.events.store import end_event, latest_event, save_message
from bot.locales.translator import language_for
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


async def _invitation(exchange: Exchange, event: Event) -> tuple[list[str], list[Button]]:
    """Its words, and a button if games may start here. Both lead to a game that scores."""
    tr = exchange.tr
    settings = await exchange.context.games.server_settings(exchange.server)
    elsewhere = await exchange.game_channels_elsewhere()
    lines = text.invitation(tr, event, settings.level, elsewhere)
    if prize_is_gone(exchange.interaction, event):
        lines.append(tr("event.prize_gone"))
    elif event.role:
        lines.append(tr("event.prize", role=f"<@&{event.role}>"))
    play = button(tr("button.play"), ButtonId("play", event.board), ButtonStyle.green)
    return lines, [] if elsewhere else [play]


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
            require_giveable(interaction, role)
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
        lines, buttons = await _invitation(exchange, event)
        lines += [text.small_print(exchange.tr), *obstacles(exchange.tr, interaction, event)]
        message = await exchange.send(card(*lines, buttons, accent=Accent.GOLD))
        await save_message(exchange.database, event, message)


async def _show_running(exchange: Exchange, scores: EventTable) -> None:
    tr, event, interaction = exchange.tr, scores.event, exchange.interaction
    own = text.own_place(tr, scores) or tr.small(tr("event.not_entered"))
    if await sitting_out(exchange.database, [(event, exchange.person.id)]):
        exchange.private = True
        own = tr("event.sitting_out")
    lines, buttons = await _invitation(exchange, event)
    below = [*(text.rows(tr, scores) or [tr("event.empty")]), own, text.small_print(tr)]
    if interaction.permissions.manage_guild:
        below += obstacles(tr, interaction, event)
    await exchange.send(card(*lines, ui.Separator(), *below, buttons, accent=Accent.GOLD))


async def _show(exchange: Exchange) -> None:
    database, tr = exchange.database, exchange.tr
    event = await latest_event(database, exchange.server)
    if event is None:
        raise RefusedError("refused.no_event")
    scores = await scores_of(database, event, exchange.person.id)
    if event.ends_at > exchange.context.clock():
        await _show_running(exchange, scores)
    elif scores.winners:
        below = *text.rows(tr, scores), text.own_place(tr, scores), *text.mishaps(tr, event)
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

EXTENSION = Extension([group], every_second={"Ending events": announce_ended})
