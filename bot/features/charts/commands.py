"""/winrate."""

from functools import cache

from discord import ui

from bot.chat.client import Extension, Interaction
from bot.chat.layouts import card
from bot.chat.options import board_or_default, slash
from bot.context import Context
from bot.features.charts.scoreboard import Scoreboard
from bot.features.charts.text import win_rate
from learner.brain import Level


@cache
def _scoreboard(context: Context) -> Scoreboard:
    return Scoreboard(context.in_play, context.measurer)


@slash("command.winrate")
async def winrate(
    interaction: Interaction, board: str | None = None, level: str | None = None
) -> None:
    async with interaction.client.reporting(interaction) as exchange:
        rules = await board_or_default(exchange, board)
        only = Level(level) if level else None
        record = await _scoreboard(exchange.context).record(exchange.database, rules, only)
        report = await win_rate(exchange.tr, exchange.database, rules, record, only)
        headline, _, small_print = report.text.partition("\n")
        chart, file = await exchange.paint(report, "winrate")
        await exchange.send(
            card(headline, ui.Separator(visible=False), chart, small_print), file=file
        )


EXTENSION = Extension([winrate])
