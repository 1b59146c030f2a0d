"""/play and /resume, and the buttons of games and challenges."""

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
from bot.features.play.rematches import on_harder, on_rematch, on_switch, on_try_again
from bot.games import duels
from bot.games.game import Status
from bot.games.service import NewGame, OutOfDateError, seat_of
from bot.games.store import open_games_of
from bot.locales.translator import language_for
from bot.players.person import ANYONE, EVERYWHERE, THE_BOT, Person
from learner.agents.levels import Level
from learner.game.rules import BOARDS, Side

SIDES = {"me": Side.X, "opponent": Side.O}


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
            side=SIDES[first] if first else None,
        )
        await _start(exchange, request)


@app_commands.context_menu(name=words("menu.challenge"))
async def challenge(interaction: Interaction, opponent: discord.User) -> None:
    async with interaction.client.answering(interaction) as exchange:
        against = _opponent(interaction, opponent, anyone=False)
        request = NewGame(str(interaction.id), exchange.person, exchange.place, against)
        await _start(exchange, request)


async def on_teach(exchange: Exchange, key: ButtonId) -> None:
    """Whoever presses gets a game in a new message. After a private game, that is private too."""
    rules = BOARDS.get(key.subject)
    under_a_game = rules is not None  # the button of /help names no board
    place = exchange.place._replace(message=0, private=under_a_game and exchange.place.private)
    request = NewGame(str(exchange.interaction.id), exchange.person, place, rules=rules)
    await _start(exchange, request._replace(level=Level.PUPIL))


async def on_play(exchange: Exchange, key: ButtonId) -> None:
    """Whoever presses gets a game in a new message, at a level that can score in an event."""
    settings = await exchange.context.games.server_settings(exchange.server)
    request = NewGame(
        id=str(exchange.interaction.id),
        person=exchange.person,
        place=exchange.place._replace(message=0),
        rules=BOARDS.get(key.subject),
        level=settings.level if settings.level.rated else Level.EVEN,
    )
    await _start(exchange, request)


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
        in_this_channel = [game for game in games if game.place.channel == here.channel]
        await boards.move_here(exchange, (in_this_channel or games)[0])


async def on_move(exchange: Exchange, key: ButtonId) -> None:
    games = exchange.context.games
    moving = games.move(key.subject, key.step, exchange.person, key.cell, exchange.place)
    await boards.redraw_after(exchange, moving)


async def on_cancel(exchange: Exchange, key: ButtonId) -> None:
    leaving = exchange.context.games.resign(key.subject, exchange.person, only_if_free=True)
    await boards.redraw_after(exchange, leaving)


async def on_resign(exchange: Exchange, key: ButtonId) -> None:
    """Asks the player whether they mean it."""
    game, tr = await exchange.context.games.load(key.subject), exchange.tr
    side = seat_of(game, exchange.person)
    if game.finished_at is not None:
        await boards.catch_up(exchange, game)
        return
    if not game.has_moved(side):
        raise RefusedError("refused.cancel_instead")
    # The question is a follow-up, so that this click's token can redraw the board afterwards.
    exchange.defer()
    exchange.display.keep_token(game.at(exchange.place), exchange.interaction, original=True)
    yes = button(tr("button.yes_resign"), key._replace(action="concede"), ButtonStyle.red)
    no = button(tr("button.no_resign"), key._replace(action="playon"))
    question = tr("game.ask_resign_rated" if game.is_rated else "game.ask_resign")
    await exchange.send(card(question, [yes, no], accent=Accent.BAD), private=True)


async def on_play_on(exchange: Exchange, key: ButtonId) -> None:
    await exchange.update(card(exchange.tr("game.not_resigned"), accent=Accent.QUIET))


async def on_concede(exchange: Exchange, key: ButtonId) -> None:
    try:
        game = await exchange.context.games.resign(key.subject, exchange.person)
    except OutOfDateError:
        await exchange.update(card(exchange.tr("refused.game_over"), accent=Accent.QUIET))
        return
    await exchange.display.show(game)
    await exchange.update(card(exchange.tr("game.you_resigned"), accent=Accent.QUIET))


async def on_accept(exchange: Exchange, key: ButtonId) -> None:
    games = exchange.context.games
    try:
        game = await duels.accept(games, key.subject, exchange.person, exchange.place)
    except OutOfDateError as stale:
        await boards.catch_up(exchange, stale.game)
    else:
        await boards.begin_in_place(exchange, game)


async def on_decline(exchange: Exchange, key: ButtonId) -> None:
    games = exchange.context.games
    declining = duels.end_challenge(games, key.subject, exchange.person, Status.DECLINED)
    await boards.redraw_after(exchange, declining)


async def on_withdraw(exchange: Exchange, key: ButtonId) -> None:
    games = exchange.context.games
    withdrawing = duels.end_challenge(games, key.subject, exchange.person, Status.WITHDRAWN)
    await boards.redraw_after(exchange, withdrawing)


EXTENSION = Extension(
    [play, resume, show_help, challenge],
    {
        "move": on_move,
        "cancel": on_cancel,
        "quit": on_resign,
        "playon": on_play_on,
        "concede": on_concede,
        "accept": on_accept,
        "decline": on_decline,
        "withdraw": on_withdraw,
        "rematch": on_rematch,
        "harder": on_harder,
        "again": on_try_again,
        "switch": on_switch,
        "teach": on_teach,
        "play": on_play,
    },
    every_second={"Uploading the emojis": keep_tiles_uploaded},
)
