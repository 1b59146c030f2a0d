"""/play and /resume, and the buttons of games, challenges and rematches."""

from collections.abc import Mapping
from typing import Any

import discord
from discord import ButtonStyle, app_commands

from bot.chat.client import Extension, Interaction
from bot.chat.exchange import Exchange, person_of
from bot.chat.layouts import Accent, ButtonId, button, card
from bot.chat.options import choices, slash, words
from bot.errors import RefusedError
from bot.features.play import boards
from bot.features.play.emojis import keep_tiles_uploaded
from bot.features.play.help import show_help
from bot.games import duels
from bot.games.deadlines import Delivery
from bot.games.duels import rematch
from bot.games.game import Status
from bot.games.service import NewGame, OutOfDateError, seat_of
from bot.games.store import open_games_of
from bot.locales.translator import language_for
from bot.players.person import ANYONE, EVERYWHERE, THE_BOT, Person
from learner.brain import Level
from learner.game.rules import BOARDS, Side


def _opponent(interaction: Interaction, named: discord.User | None, anyone: bool) -> Person:
    if named and anyone:
        raise RefusedError("refused.opponent_and_open")
    if named is None or named == interaction.client.user:
        return ANYONE if anyone else THE_BOT
    if named.bot:
        raise RefusedError("refused.other_bot")
    return person_of(named)


async def _start(exchange: Exchange, request: NewGame) -> None:
    await boards.require_allowed_channel(exchange)
    if request.opponent is not THE_BOT:
        language = language_for(exchange.interaction.guild_locale, request.place.locale)
        request = request._replace(place=request.place._replace(locale=language))
    try:
        game = await exchange.context.games.start(request)
    except OutOfDateError as repeated:  # the event came again, after a restart
        game = repeated.game
    await boards.post(exchange, game)


@slash("command.play", anyone="option.open")
@app_commands.rename(anyone="open")
@app_commands.choices(first=choices("first", "me", "opponent"))
async def play(
    interaction: Interaction,
    board: str | None = None,
    level: str | None = None,
    first: str | None = None,
    opponent: discord.User | None = None,
    anyone: bool = False,
    private: bool = False,
) -> None:
    async with interaction.client.answering(interaction, private) as exchange:
        against = _opponent(interaction, opponent, anyone)
        if against is not THE_BOT and (level or private):
            raise RefusedError("refused.duel_level" if level else "refused.duel_private")
        request = NewGame(
            id=str(interaction.id),
            person=exchange.person,
            place=exchange.place,
            opponent=against,
            rules=BOARDS[board] if board else None,
            level=Level(level) if level else None,
            side={"me": Side.X, "opponent": Side.O}.get(first or ""),
        )
        await _start(exchange, request)


@app_commands.context_menu(name=words("menu.challenge"))
async def challenge(interaction: Interaction, opponent: discord.User) -> None:
    async with interaction.client.answering(interaction) as exchange:
        against = _opponent(interaction, opponent, anyone=False)
        await _start(
            exchange, NewGame(str(interaction.id), exchange.person, exchange.place, against)
        )


@slash("command.resume")
async def resume(interaction: Interaction) -> None:
    async with interaction.client.answering(interaction) as exchange:
        await boards.require_allowed_channel(exchange)
        here = exchange.place
        games = [
            game
            for game in await open_games_of(exchange.database, exchange.person.id)
            if game.status is Status.RUNNING
            and game.place.route == here.route
            and game.place.server in (here.server, EVERYWHERE)  # the bot may have joined since
        ]
        if not games:
            raise RefusedError("refused.nothing_to_resume")
        await boards.move_here(exchange, max(games, key=lambda g: g.place.channel == here.channel))


async def on_move(exchange: Exchange, key: ButtonId) -> None:
    games, person = exchange.context.games, exchange.person
    await boards.redraw_after(
        exchange, games.move(key.subject, key.step, person, key.cell, exchange.place)
    )


async def on_resign(exchange: Exchange, key: ButtonId) -> None:
    await boards.redraw_after(exchange, exchange.context.games.resign(key.subject, exchange.person))


async def on_leave(exchange: Exchange, key: ButtonId) -> None:
    """Asks first, if leaving would be a loss."""
    game, tr = await exchange.context.games.load(key.subject), exchange.tr
    if game.finished_at is not None or not game.has_moved(seat_of(game, exchange.person)):
        await on_resign(exchange, key)
        return
    # The question is a follow-up, so that this click's token can redraw the board afterwards.
    exchange.defer()
    exchange.display.keep_token(game.at(exchange.place), exchange.interaction, original=True)
    confirm = button(tr("button.yes_resign"), key._replace(action="concede"), ButtonStyle.red)
    await exchange.send(card(tr("game.ask_resign"), [confirm], accent=Accent.BAD), private=True)


async def on_concede(exchange: Exchange, key: ButtonId) -> None:
    try:
        game = await exchange.context.games.resign(key.subject, exchange.person)
    except OutOfDateError:
        await exchange.update(card(exchange.tr("refused.game_over"), accent=Accent.QUIET))
        return
    await exchange.display.show(game)
    await exchange.update(card(exchange.tr("game.you_resigned"), accent=Accent.QUIET))


async def on_accept(exchange: Exchange, key: ButtonId) -> None:
    await boards.redraw_after(
        exchange,
        duels.accept(exchange.context.games, key.subject, exchange.person, exchange.place),
    )


async def on_decline(exchange: Exchange, key: ButtonId) -> None:
    await boards.redraw_after(
        exchange, duels.decline(exchange.context.games, key.subject, exchange.person)
    )


async def on_rematch(exchange: Exchange, key: ButtonId) -> None:
    """Against the bot it takes the old game's message. A challenge needs a new one, to ping."""
    await boards.require_allowed_channel(exchange)
    game_id, _, choice = key.subject.partition("/")
    sent: Mapping[str, Any] = exchange.interaction.data or {}
    choice = choice or "".join(sent.get("values", ()))  # a button names it, or else a menu
    if choice and choice not in (*BOARDS, *Level):
        raise RefusedError("refused.unknown_button")
    request = NewGame(
        str(exchange.interaction.id),
        exchange.person,
        exchange.place,
        rules=BOARDS.get(choice),
        level=Level(choice) if choice in list(Level) else None,
    )
    try:
        game, is_new = await rematch(
            exchange.context.games, game_id, request, harder=key.action == "harder"
        )
    except OutOfDateError as stale:  # the opponent has deleted their data
        await boards.redraw(exchange, stale.game)
        return
    if game.level:
        await boards.redraw(exchange, game)
    elif is_new:
        await boards.post(exchange, game)
    # Without a message, the other player's press is about to post it.
    elif await exchange.display.show(game) is Delivery.SHOWN or not game.place.message:
        await exchange.send(exchange.tr("game.rematch_below"), private=True)
    else:
        await boards.post(exchange, game, ping=False)


EXTENSION = Extension(
    [play, resume, show_help, challenge],
    {
        "move": on_move,
        "resign": on_resign,
        "quit": on_leave,
        "cancel": on_leave,
        "concede": on_concede,
        "accept": on_accept,
        "decline": on_decline,
        "rematch": on_rematch,
        "harder": on_rematch,
        "switch": on_rematch,
    },
    every_second={"Uploading the emojis": keep_tiles_uploaded},
)
