"""/brain."""

from bot.chat.client import Extension, Interaction
from bot.chat.options import board_or_default, slash
from bot.features.brain.text import RECENT, brain_report
from bot.games.store import recent_games_of
from bot.players.person import EVERYWHERE


@slash("command.brain")
async def brain(interaction: Interaction, board: str | None = None) -> None:
    async with interaction.client.reporting(interaction) as exchange:
        database, in_play, player = exchange.database, exchange.context.in_play, exchange.person.id
        rules = await board_or_default(exchange, board)
        recent = await recent_games_of(database, player, EVERYWHERE, RECENT)
        game = next((game for game in recent if game.rules == rules), None)
        report = await brain_report(exchange.tr, database, in_play, rules, player, game)
        await exchange.send_picture(report, "brain")


EXTENSION = Extension([brain])
