"""/winrate and /brain: learning that players can see."""

from discord import app_commands

from bot.chat.client import Feature, Interaction
from bot.chat.commands.options import board_choices, board_or_default, level_choices, words
from bot.reports.brain import RECENT
from bot.reports.brain import brain as brain_report
from bot.reports.winrate import win_rate
from bot.storage.games import recent_games_of
from learner.board import BOARDS
from learner.brain import Level


@app_commands.command(description=words("command.winrate"))
@app_commands.describe(board=words("option.board"), level=words("option.level"))
@app_commands.choices(board=board_choices(), level=level_choices())
async def winrate(
    interaction: Interaction, board: str | None = None, level: str | None = None
) -> None:
    async with interaction.client.reporting(interaction) as exchange:
        rules = await board_or_default(exchange, board)
        scores = await exchange.services.scoreboard.scores(rules)
        report = await win_rate(
            exchange.voice, exchange.database, rules, scores, Level(level) if level else None
        )
        await exchange.send_picture(report, "winrate")


@app_commands.command(description=words("command.brain"))
@app_commands.describe(board=words("option.board"))
@app_commands.choices(board=board_choices())
async def brain(interaction: Interaction, board: str | None = None) -> None:
    async with interaction.client.reporting(interaction) as exchange:
        database, in_play = exchange.database, exchange.services.in_play
        recent = await recent_games_of(database, exchange.person.id, exchange.server, RECENT)
        boards = [board] if board else BOARDS
        game = next((game for game in recent if game.rules.name in boards), None)
        rules = game.rules if game else await board_or_default(exchange, board)
        report = await brain_report(exchange.voice, database, in_play, rules, game)
        await exchange.send_picture(report, "brain")


FEATURE = Feature([winrate, brain])
