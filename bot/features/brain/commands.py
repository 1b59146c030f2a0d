"""/brain."""

from discord import app_commands

from bot.chat.client import Extension, Interaction
from bot.chat.options import board_choices, board_or_default, words
from bot.features.brain.text import RECENT
from bot.features.brain.text import brain as brain_report
from bot.games.store import recent_games_of
from learner.board import BOARDS


@app_commands.command(description=words("command.brain"))
@app_commands.describe(board=words("option.board"))
@app_commands.choices(board=board_choices())
async def brain(interaction: Interaction, board: str | None = None) -> None:
    async with interaction.client.reporting(interaction) as exchange:
        database, in_play = exchange.database, exchange.context.in_play
        recent = await recent_games_of(database, exchange.person.id, exchange.server, RECENT)
        boards = [board] if board else BOARDS
        game = next((game for game in recent if game.rules.name in boards), None)
        rules = game.rules if game else await board_or_default(exchange, board)
        report = await brain_report(exchange.tr, database, in_play, rules, game)
        await exchange.send_picture(report, "brain")


EXTENSION = Extension([brain])
