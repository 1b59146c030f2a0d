"""The buttons of challenges and rematches."""

from bot import duels
from bot.chat.buttons import ButtonId
from bot.chat.commands.play import redraw_after, require_allowed_channel
from bot.chat.exchange import Exchange
from bot.deadlines import Delivery


async def on_accept(exchange: Exchange, key: ButtonId) -> None:
    await redraw_after(exchange, duels.accept(exchange.service, key.key, exchange.person))


async def on_decline(exchange: Exchange, key: ButtonId) -> None:
    await redraw_after(exchange, duels.decline(exchange.service, key.key, exchange.person))


async def on_rematch(exchange: Exchange, key: ButtonId) -> None:
    await require_allowed_channel(exchange)
    display = exchange.client.display
    game, is_new = await duels.rematch(exchange.service, key.key, exchange.person, exchange.place)
    if is_new:
        await display.post(exchange, game)
    elif await display.show(game) is Delivery.SHOWN:
        await exchange.send(exchange.voice("game.rematch_below"), private=True)
    else:
        await display.post(exchange, game, ping=False)
