"""/review, and the Review button. Both answer privately."""

from discord import app_commands

from bot.chat.client import Extension, Interaction
from bot.chat.exchange import Exchange
from bot.chat.layouts import ButtonId
from bot.chat.options import words
from bot.errors import RefusedError
from bot.features.reviews.text import review as review_report
from bot.games.game import Game, Status
from bot.games.store import recent_games_of
from learner.review import learned_estimates, review_game


async def _send_review(exchange: Exchange, game: Game | None) -> None:
    # A review of a running game would be a solver at a player's elbow.
    if game is None or game.status is not Status.FINISHED:
        raise RefusedError("refused.nothing_to_review")
    context = exchange.context
    estimates = learned_estimates(context.in_play.brain(game.rules).safe, game.position)
    solve = context.solver.on_behalf_of(exchange.person.id)
    found = await solve(review_game, game.position, estimates=estimates)
    report = review_report(exchange.tr, game, found, game.side_of(exchange.person.id))
    exchange.private = True
    await exchange.send_picture(report, "review")


@app_commands.command(description=words("command.review"))
async def review(interaction: Interaction) -> None:
    async with interaction.client.answering(interaction, private=True) as exchange:
        games = await recent_games_of(exchange.database, exchange.person.id, exchange.server, 1)
        await _send_review(exchange, games[0] if games else None)


async def on_review(exchange: Exchange, key: ButtonId) -> None:
    await _send_review(exchange, await exchange.context.games.load(key.subject))


EXTENSION = Extension([review], {"review": on_review})
