"""A server's settings in words, with whatever keeps one from working just now."""

from collections.abc import Sequence

import discord

from bot.chat.exchange import Exchange
from bot.chat.permissions import granted_in, missing_names
from bot.features.settings.store import count_removals, load_recap
from bot.locales.translator import countdown
from bot.players.deletions import load_tombstones
from bot.players.store import removed_players
from bot.ratings.text import SHOWN_NAME
from bot.runtime.clock import SECOND
from learner.game.rules import BOARDS

# So many of each fit in a message, beside all the rest.
SHOWN_REMOVED, SHOWN_HIDDEN_CHANNELS = 15, 5
TO_POST = discord.Permissions(view_channel=True, send_messages=True)


async def summary(exchange: Exchange, done: Sequence[str] = ()) -> list[str]:
    """`done` is what the command has just done to people."""
    tr, games = exchange.tr, exchange.context.games
    current = await games.server_settings(exchange.server)
    settings = tr(
        "settings.summary",
        channels=_mentions(current.channels) or tr("settings.all_channels"),
        board=tr.board(BOARDS[current.board]) if current.board else tr("choice.board.last"),
        level=tr(f"level.{current.level}"),
        move_time=round((current.move_time or games.move_time) / SECOND),
        cooldown=current.cooldown // SECOND,
        season=current.season,
    )
    return [
        tr.heading(tr("settings.title")),
        *done,
        settings,
        await _removed(exchange),
        *await _recap(exchange),
        *_hidden_channels(exchange, current.channels),
    ]


def _mentions(channels: Sequence[int]) -> str:
    return " ".join(f"<#{channel}>" for channel in channels)


async def _removed(exchange: Exchange) -> str:
    """Someone who has deleted their data is known only by an alias, and so is only counted."""
    tr, database, server = exchange.tr, exchange.database, exchange.server
    people = await removed_players(database, server)
    names = [
        tr.name(person.name[:SHOWN_NAME]) or f"<@{person.id}>" for person in people[:SHOWN_REMOVED]
    ]
    if len(people) > len(names):
        names.append(tr("ranking.more", others=len(people) - len(names)))
    tombstones = await load_tombstones(database, [person.id for person in people])
    known = sum(server in tombstone.removed_from for tombstone in tombstones.values())
    nameless = await count_removals(database, server) - known
    if nameless:
        names.append(tr("settings.nameless", count=nameless))
    return tr("settings.removed_list", names=", ".join(names) or tr("settings.nobody"))


async def _recap(exchange: Exchange) -> list[str]:
    tr = exchange.tr
    recap = await load_recap(exchange.database, exchange.server)
    if recap is None:
        return [tr("settings.no_recap")]
    channel = _mentions([recap.channel])
    granted = granted_in(exchange.interaction, recap.channel)
    if granted is None:
        return [tr("settings.recap_held", channel=channel), tr("settings.recap_gone")]
    if missing := missing_names(tr, TO_POST, granted):
        warning = tr("settings.cannot_post", permissions=missing)
        return [tr("settings.recap_held", channel=channel), warning]
    return [tr("settings.recap", channel=channel, when=countdown(recap.week_ends))]


def _hidden_channels(exchange: Exchange, channels: Sequence[int]) -> list[str]:
    """A channel for games that is deleted leaves the list by itself. One that is hidden stays."""
    hidden = []
    for channel in channels:
        granted = granted_in(exchange.interaction, channel)
        if granted is not None and not (granted.view_channel or granted.administrator):
            hidden.append(channel)
    if not hidden:
        return []
    return [exchange.tr("settings.cannot_see", channels=_mentions(hidden[:SHOWN_HIDDEN_CHANNELS]))]
