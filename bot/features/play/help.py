"""/help."""

from discord import app_commands

from bot.chat.client import Interaction
from bot.chat.layouts import card
from bot.chat.options import LEVELS, words
from learner.board import BOARDS


@app_commands.command(name="help", description=words("command.help"))
async def show_help(interaction: Interaction) -> None:
    async with interaction.client.answering(interaction, private=True) as exchange:
        tr = exchange.tr
        names = [command.name for command in interaction.client.tree.get_commands()]
        lines = [
            tr("help.intro"),
            tr.bold(tr("help.boards")),
            *(f"- {tr(f'choice.board.{board}')}" for board in BOARDS),
            tr.bold(tr("help.levels")),
            *(f"- {tr(f'choice.level.{level}')}" for level in LEVELS),
            tr.bold(tr("help.commands")),
            *(f"`/{name}` {tr(f'command.{name}')}" for name in names),
            "",
            tr("help.rating"),
        ]
        await exchange.send(card(*lines))
