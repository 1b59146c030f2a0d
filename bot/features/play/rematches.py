"""The buttons and the menu of a finished game, which lead to the next."""

from collections.abc import Mapping
from typing import Any

from bot.chat.display import Token
from bot.chat.exchange import Exchange
from bot.chat.layouts import ButtonId, card
from bot.errors import RefusedError
from bot.features.play import boards
from bot.games.deadlines import Delivery
from bot.games.game import Game
from bot.games.rematches import next_level, rematch, try_again
from bot.games.service import NewGame, OutOfDateError, seat_of
from bot.pupil.notes import has_milestone, lesson_ply
from learner.agents.levels import Level
from learner.game.rules import BOARDS, Rules


async def on_rematch(exchange: Exchange, key: ButtonId) -> None:
    await _play_again(exchange, await exchange.context.games.load(key.subject))


async def on_harder(exchange: Exchange, key: ButtonId) -> None:
    old = await exchange.context.games.load(key.subject)
    await _play_again(exchange, old, level=next_level(old))


async def on_switch(exchange: Exchange, key: ButtonId) -> None:
    """A rematch on another board or level: from the menu, or from a button whose id names it."""
    game_id, _, named_by_button = key.subject.partition("/")
    old = await exchange.context.games.load(game_id)
    sent: Mapping[str, Any] = exchange.interaction.data or {}
    if sent.get("values"):
        await _switch_from_menu(exchange, old, sent["values"][0])
    else:
        await _switch(exchange, old, named_by_button)


async def _switch_from_menu(exchange: Exchange, old: Game, choice: str) -> None:
    """Also clears the menu, which keeps its choice until its message is edited."""
    seat_of(old, exchange.person)
    exchange.defer()  # so that this click's token can edit the menu's message
    try:
        await _switch(exchange, old, choice)
    except RefusedError as refusal:
        await exchange.refuse(refusal.key, **refusal.details)
        raise
    finally:
        if not exchange.answered_in_original:
            view = exchange.display.view(await exchange.context.games.load(old.id))
            await Token(exchange.interaction, old.place.message, is_original=True).edit(view)


async def _switch(exchange: Exchange, old: Game, choice: str) -> None:
    if choice in BOARDS:
        await _play_again(exchange, old, rules=BOARDS[choice])
    elif choice in list(Level):
        await _play_again(exchange, old, level=Level(choice))
    else:
        raise RefusedError("refused.unknown_button")


async def _play_again(
    exchange: Exchange, old: Game, rules: Rules | None = None, level: Level | None = None
) -> None:
    """Starts a rematch. Against the bot it takes the old message, unless that has news to keep."""
    await boards.require_allowed_channel(exchange)
    reuses_message = old.level is not None and not has_milestone(old)
    place = exchange.place if reuses_message else exchange.place._replace(message=0)
    request = NewGame(
        str(exchange.interaction.id), exchange.person, place, rules=rules, level=level
    )
    try:
        game, is_new = await rematch(exchange.context.games, old.id, request)
    except OutOfDateError as stale:  # the opponent has deleted their data
        await boards.redraw(exchange, stale.game)
        return
    if reuses_message:
        await boards.begin_in_place(exchange, game)
    elif is_new:
        await boards.post(exchange, game)
    elif game.rules == (rules or old.rules):
        await _point_to(exchange, game, "game.rematch_there")
    else:
        await _point_to(exchange, game, "game.rematch_differs")


async def on_try_again(exchange: Exchange, key: ButtonId) -> None:
    """The new game gets a message of its own, so that the lesson stays above it."""
    await boards.require_allowed_channel(exchange)
    games = exchange.context.games
    lost = await games.load(key.subject)
    ply = lesson_ply(lost)
    if ply is None:
        raise RefusedError("refused.unknown_button")
    request = NewGame(str(exchange.interaction.id), exchange.person, exchange.place)
    game, is_new = await try_again(games, lost, ply, request)
    if is_new:
        await boards.post(exchange, game)
    else:
        await _point_to(exchange, game, "game.rematch_there")


async def _point_to(exchange: Exchange, game: Game, note: str) -> None:
    """Links to a game that an earlier press made, or posts it again if its board is gone."""
    delivery = await exchange.display.show(game)
    # A game with no message is about to get one, from the press that made it.
    if delivery is Delivery.SHOWN or not game.place.message:
        tr, link = exchange.tr, boards.link_to(exchange, game)
        pointer = tr(note, board=tr.board_name(game.rules), link=link)
        others = await boards.other_games(exchange, game)
        await exchange.send(card(pointer, *others.on_card, *others.in_private), private=True)
    else:
        await boards.post(exchange, game, ping=False)
