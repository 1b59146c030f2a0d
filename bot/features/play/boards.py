"""Answering an interaction with a game's board."""

from collections.abc import Awaitable, Sequence
from contextlib import suppress
from typing import NamedTuple

import discord
from discord import ui

from bot.chat.display import Token
from bot.chat.exchange import Exchange
from bot.chat.faults import ALREADY_ANSWERED, DISCORD_FAULTS, code_of
from bot.chat.game_message import challenge_line, note_view, translator_for
from bot.chat.layouts import ButtonId, card, parse_button
from bot.errors import RefusedError
from bot.games.duels import may_ping
from bot.games.game import Game, Status
from bot.games.service import OutOfDateError, seat_of
from bot.games.store import open_games_of
from bot.locales.translator import Translator, countdown


async def require_allowed_channel(exchange: Exchange) -> None:
    allowed = await exchange.game_channels_elsewhere()
    if allowed:
        channels = " ".join(f"<#{channel}>" for channel in allowed)
        raise RefusedError("refused.channel", channels=channels)


class OtherGames(NamedTuple):
    """Lines about the other games that a new game's player has running, which they may lose."""

    on_card: list[str]
    # About games that those who see this card could not: private ones, and those elsewhere.
    in_private: list[str]


async def other_games(exchange: Exchange, game: Game) -> OtherGames:
    visible, hidden = [], []
    for other in await open_games_of(exchange.context.database, exchange.person.id):
        if other.status is Status.RUNNING and other.id != game.id:
            if game.place.private or _is_public_here(exchange, other):
                visible.append(other)
            else:
                hidden.append(other)
    return OtherGames(
        _still_running(exchange, translator_for(game), visible),
        _still_running(exchange, exchange.tr, hidden),
    )


def _still_running(exchange: Exchange, tr: Translator, games: list[Game]) -> list[str]:
    if not games:
        return []
    at_risk = [game for game in games if game.has_moved(seat_of(game, exchange.person))]
    soonest = min(at_risk or games, key=lambda game: game.deadline)
    line = tr(
        "game.others_running",
        name=tr.person(exchange.person),
        count=len(games),
        when=countdown(soonest.deadline),
        link=link_to(exchange, soonest),
    ).strip()
    return [f"⚠️ {line}" if at_risk else tr.small(line)]


async def _add_in_private(exchange: Exchange, lines: list[str]) -> None:
    if lines:
        with suppress(*DISCORD_FAULTS):
            await exchange.interaction.followup.send(view=card(*lines), ephemeral=True)


async def post(exchange: Exchange, game: Game, ping: bool = True) -> Game | None:
    """Answers with the game in a new message, and returns it in that place, if it could stay."""
    games, display, interaction = exchange.context.games, exchange.display, exchange.interaction
    target = ""
    if ping and await may_ping(games, game):
        target = game.player(game.starter.other).id
    others = await other_games(exchange, game)
    message = await exchange.send(
        display.view(game, notes=others.on_card),
        private=game.place.private,
        ping=target,
        ping_text=challenge_line(game) if target else "",
    )
    posted = game.at(exchange.place._replace(message=message, private=exchange.private))
    if exchange.private and not game.level:
        # Without Use External Apps, Discord shows the reply to its caller alone.
        if game.status is Status.OFFERED:
            await games.close(game, Status.WITHDRAWN)
        note = note_view(game, "challenge.hidden")
        await Token(interaction, message, exchange.answered_in_original).edit(note)
        return None
    display.delivered(posted, interaction, exchange.answered_in_original)
    await _add_in_private(exchange, others.in_private)
    return posted


async def begin_in_place(exchange: Exchange, game: Game) -> None:
    """Answers a click by putting a game's first board in its message."""
    others = await other_games(exchange, game)
    await redraw(exchange, game, others.on_card)
    await _add_in_private(exchange, others.in_private)


def _is_public_here(exchange: Exchange, game: Game) -> bool:
    """Outside a server, only those in the same channel can see a game."""
    place, here = game.place, exchange.place
    is_here = place.route == here.route and (bool(here.route) or place.channel == here.channel)
    return is_here and not place.private


def link_to(exchange: Exchange, game: Game) -> str:
    """A link to the game's message, or nothing if that is private or on another server."""
    place = game.place
    if not place.message or place.private or place.route != exchange.place.route:
        return ""
    server = exchange.interaction.guild_id or "@me"
    return f"https://discord.com/channels/{server}/{place.channel}/{place.message}"


async def move_here(exchange: Exchange, game: Game) -> None:
    """Posts the game again, and leaves a pointer in its old message."""
    old_token = exchange.display.token(game)
    posted = await post(exchange, game, ping=False)
    if posted:
        pointer = note_view(game, "game.moved", link=link_to(exchange, posted))
        await exchange.display.replace(game, old_token, pointer)


async def redraw(exchange: Exchange, game: Game, notes: Sequence[str] = ()) -> None:
    """Answers a click by redrawing its message; if that fails, tries once by the channel."""
    here = exchange.place
    try:
        await exchange.update(exchange.display.view(game, notes=notes))
        exchange.display.delivered(game.at(here), exchange.interaction, original=True)
    except DISCORD_FAULTS as error:
        if code_of(error) != ALREADY_ANSWERED:
            latest = await exchange.context.games.load(game.id)
            await exchange.display.show(latest.at(here), by_token=False)
        raise


async def redraw_after(exchange: Exchange, action: Awaitable[Game]) -> None:
    """Carries out what a click asks for, and shows the game as it then stands."""
    try:
        game = await action
    except OutOfDateError as stale:
        await catch_up(exchange, stale.game)
    else:
        await redraw(exchange, game)


async def catch_up(exchange: Exchange, game: Game) -> None:
    """Answers a click on an old board by bringing that up to date."""
    shown = _on_show(exchange.interaction.message)
    is_behind = shown is None or (shown.subject == game.id and shown.step < game.revision)
    # A late click must not wipe out the rematch that the message has gone on to.
    if game.finished_at is not None and not is_behind:
        raise RefusedError("refused.game_over")
    await redraw(exchange, game)


def _on_show(message: discord.Message | None) -> ButtonId | None:
    """The id of a message's first button, which names the game and the revision that it shows."""
    if message is None:
        return None
    for item in ui.LayoutView.from_message(message).walk_children():
        if isinstance(item, ui.Button):
            return parse_button(item.custom_id or "")
    return None
