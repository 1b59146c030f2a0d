"""/help."""

from discord import app_commands

from bot.chat.client import Interaction
from bot.chat.commands.options import words


@app_commands.command(name="help", description=words("command.help"))
async def show_help(interaction: Interaction) -> None:
    async with interaction.client.answering(interaction, private=True) as exchange:
        voice = exchange.voice
        names = [command.name for command in interaction.client.tree.get_commands()]
        commands = [f"`/{name}` {voice(f'command.{name}')}" for name in names]
        await exchange.send(
            "\n".join([voice("help.intro"), "", *commands, "", voice("help.rating")])
        )
