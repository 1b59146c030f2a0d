"""The buttons of challenges and rematches."""

from bot.chat import boards
from bot.chat.buttons import ButtonId
from bot.chat.client import Feature
from bot.chat.exchange import Exchange
from bot.services import duels
from bot.services.deadlines import Delivery
from bot.services.playing import NewGame, OutOfDateError
from bot.services.rematches import rematch


async def on_accept(exchange: Exchange, key: ButtonId) -> None:
    await boards.redraw_after(
        exchange,
        duels.accept(exchange.services.games, key.subject, exchange.person, exchange.place),
    )


async def on_decline(exchange: Exchange, key: ButtonId) -> None:
    await boards.redraw_after(
        exchange, duels.decline(exchange.services.games, key.subject, exchange.person)
    )


async def on_rematch(exchange: Exchange, key: ButtonId) -> None:
    """Against the bot it takes the old game's message. A challenge needs a new one, to ping."""
    await boards.require_allowed_channel(exchange)
    request = NewGame(str(exchange.interaction.id), exchange.person, exchange.place)
    try:
        game, is_new = await rematch(
            exchange.services.games, key.subject, request, harder=key.action == "harder"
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
        await exchange.send(exchange.voice("game.rematch_below"), private=True)
    else:
        await boards.post(exchange, game, ping=False)


FEATURE = Feature(
    buttons={
        "accept": on_accept,
        "decline": on_decline,
        "rematch": on_rematch,
        "harder": on_rematch,
    }
)
