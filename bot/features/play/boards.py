"""Answering an interaction with a game's board."""

from collections.abc import Awaitable

import discord
from discord import ui

from bot.chat.display import Token
from bot.chat.exchange import Exchange
from bot.chat.faults import ALREADY_ANSWERED, DISCORD_FAULTS, code_of
from bot.chat.game_message import challenge_line, note_view
from bot.chat.layouts import ButtonId, parse_button
from bot.errors import RefusedError
from bot.games.duels import may_ping
from bot.games.game import Game, Status
from bot.games.service import OutOfDateError


async def require_allowed_channel(exchange: Exchange) -> None:
    if allowed := await exchange.game_channels_elsewhere():
        raise RefusedError(
            "refused.channel", channels=" ".join(f"<#{channel}>" for channel in allowed)
        )


async def post(exchange: Exchange, game: Game, ping: bool = True) -> Game | None:
    """Answers with the game in a new message, and returns it in that place, if it could stay."""
    games, display, interaction = exchange.context.games, exchange.display, exchange.interaction
    target = game.player(game.starter.other).id if ping and await may_ping(games, game) else ""
    message = await exchange.send(
        display.view(game),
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
    return posted


def link_to(exchange: Exchange, game: Game) -> str:
    """To its message, if that can be reached."""
    server, place = exchange.interaction.guild_id or "@me", game.place
    link = f"https://discord.com/channels/{server}/{place.channel}/{place.message}"
    return link if place.message and not place.private else ""


async def move_here(exchange: Exchange, game: Game) -> None:
    """Posts the game again, and leaves a pointer in its old message."""
    old_token = exchange.display.token(game)
    if posted := await post(exchange, game, ping=False):
        pointer = note_view(game, "game.moved", link=link_to(exchange, posted))
        await exchange.display.replace(game, old_token, pointer)


async def redraw(exchange: Exchange, game: Game) -> None:
    """Answers a click by redrawing its message; if that fails, tries once by the channel."""
    here = exchange.place
    try:
        await exchange.update(exchange.display.view(game))
        exchange.display.delivered(game.at(here), exchange.interaction, original=True)
    except DISCORD_FAULTS as error:
        if code_of(error) != ALREADY_ANSWERED:
            latest = await exchange.context.games.load(game.id)
            await exchange.display.show(latest.at(here), by_token=False)
        raise


async def redraw_after(exchange: Exchange, action: Awaitable[Game]) -> None:
    """A click on an old board brings it up to date. On one that shows the end, it is refused."""
    try:
        game = await action
    except OutOfDateError as stale:
        game, shown = stale.game, _on_show(exchange.interaction.message)
        # A late click must not wipe out the rematch that the message has gone on to.
        is_behind = shown is None or (shown.subject == game.id and shown.step < game.revision)
        if game.finished_at is not None and not is_behind:
            raise RefusedError("refused.game_over") from None
    await redraw(exchange, game)


def _on_show(message: discord.Message | None) -> ButtonId | None:
    """The game and the revision that a message shows."""
    for item in ui.LayoutView.from_message(message).walk_children() if message else ():
        if isinstance(item, ui.Button) and (key := parse_button(item.custom_id or "")):
            return key
    return None
