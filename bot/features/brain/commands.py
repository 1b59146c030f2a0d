"""The button that shows `classic`'s weights."""

from bot.chat.client import Extension
from bot.chat.exchange import Exchange
from bot.chat.layouts import ButtonId
from bot.errors import RefusedError
from bot.features.brain.text import classic_weights
from learner.game.rules import BOARDS


async def on_weights(exchange: Exchange, key: ButtonId) -> None:
    if not (rules := BOARDS.get(key.subject)):
        raise RefusedError("refused.unknown_button")
    exchange.private, weights = True, exchange.context.in_play.classic(rules).vector
    await exchange.send_picture(classic_weights(exchange.tr, rules, weights), "weights")


EXTENSION = Extension(buttons={"weights": on_weights})
