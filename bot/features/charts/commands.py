"""/winrate, and the button that turns from one of its views to the other."""

import discord
from discord import ButtonStyle, ui

from bot.chat.client import Extension, Interaction
from bot.chat.exchange import Exchange
from bot.chat.layouts import ButtonId, Layout, button, card
from bot.chat.options import board_or_default, slash
from bot.errors import RefusedError
from bot.features.charts.service import load_chart
from bot.features.charts.text import win_rate
from learner.agents.levels import Level
from learner.game.rules import BOARDS, Rules

VIEWS = {Level.PUPIL: "button.chart_pupil", Level.MASTER: "button.chart_practice"}


async def _chart(
    exchange: Exchange, rules: Rules, level: Level | None
) -> tuple[Layout, discord.File]:
    tr = exchange.tr
    chart = await load_chart(exchange.context, exchange.database, rules, exchange.server, level)
    buttons = [button(tr("button.teach"), ButtonId("teach", rules.name), ButtonStyle.green)]
    for view, label in VIEWS.items():
        if view is not chart.level and (view is not Level.PUPIL or chart.pupil.games):
            subject = f"{rules.name}/{view}/{exchange.person.id}"
            buttons.append(button(tr(label), ButtonId("chart", subject)))
    report = win_rate(tr, chart)
    sentence, _, small_print = report.text.partition("\n")
    shown, file = await exchange.paint(report, "winrate")
    return card(sentence, ui.Separator(visible=False), shown, small_print, buttons), file


@slash("command.winrate")
async def winrate(
    interaction: Interaction, board: str | None = None, level: str | None = None
) -> None:
    async with interaction.client.reporting(interaction) as exchange:
        rules = await board_or_default(exchange, board)
        message, file = await _chart(exchange, rules, Level(level) if level else None)
        await exchange.send(message, file=file)


async def on_turn(exchange: Exchange, key: ButtonId) -> None:
    """A chart is in its caller's language, so others get their own."""
    match key.subject.split("/"):
        case [board, view, caller] if board in BOARDS and view in VIEWS:
            message, file = await _chart(exchange, BOARDS[board], Level(view))
            if caller == exchange.person.id:
                await exchange.update(message, file)
            else:
                await exchange.send(message, file=file, private=True)
        case _:
            raise RefusedError("refused.unknown_button")


EXTENSION = Extension([winrate], {"chart": on_turn})
