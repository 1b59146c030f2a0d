"""The buttons and the menu of a finished game, which lead to the next."""

from collections.abc import Mapping
from typing import Any

from bot.chat.display import Token
from bot.chat.exchange import Exchange
from bot.chat.layouts import ButtonId
from bot.errors import RefusedError
from bot.features.play import boards
from bot.games.deadlines import Delivery
from bot.games.duels import rematch
from bot.games.service import NewGame, OutOfDateError, seat_of
from learner.agents.levels import Level
from learner.game.rules import BOARDS


async def on_rematch(exchange: Exchange, key: ButtonId) -> None:
    """Against the bot it takes the old game's message. A challenge needs a new one, to ping."""
    await boards.require_allowed_channel(exchange)
    games, tr = exchange.context.games, exchange.tr
    game_id, _, choice = key.subject.partition("/")
    if choice and choice not in (*BOARDS, *Level):
        raise RefusedError("refused.unknown_button")
    rules, level = BOARDS.get(choice), Level(choice) if choice in list(Level) else None
    request = NewGame(
        str(exchange.interaction.id), exchange.person, exchange.place, rules=rules, level=level
    )
    try:
        game, is_new, as_asked = await rematch(games, game_id, request, key.action == "harder")
    except OutOfDateError as stale:  # the opponent has deleted their data
        await boards.redraw(exchange, stale.game)
        return
    if game.level:
        await boards.redraw(exchange, game)
    elif is_new:
        await boards.post(exchange, game)
    # Without a message, the other player's press is about to post it.
    elif await exchange.display.show(game) is Delivery.SHOWN or not game.place.message:
        note = "game.rematch_there" if as_asked else "game.rematch_differs"
        link = boards.link_to(exchange, game)
        await exchange.send(tr(note, board=tr.board_name(game.rules), link=link), private=True)
    else:
        await boards.post(exchange, game, ping=False)


async def on_switch(exchange: Exchange, key: ButtonId) -> None:
    """A menu keeps its choice, which cannot be made again, until its message is edited."""
    sent: Mapping[str, Any] = exchange.interaction.data or {}
    if not (choice := "".join(sent.get("values", ()))):
        await on_rematch(exchange, key)
        return
    games = exchange.context.games
    seat_of(game := await games.load(key.subject), exchange.person)
    exchange.defer()  # so that this click's token can edit the menu's message
    try:
        await on_rematch(exchange, key._replace(subject=f"{game.id}/{choice}"))
    except RefusedError as refusal:
        await exchange.refuse(refusal.key, **refusal.details)
        raise
    finally:
        if not exchange.answered_in_original:
            view = exchange.display.view(await games.load(game.id))
            await Token(exchange.interaction, game.place.message, is_original=True).edit(view)
