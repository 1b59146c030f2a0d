"""/help."""

from discord import app_commands

from bot.chat.client import Extension, Interaction
from bot.chat.layouts import layout
from bot.chat.options import LEVELS, words
from learner.board import BOARDS


@app_commands.command(name="help", description=words("command.help"))
async def show_help(interaction: Interaction) -> None:
    async with interaction.client.answering(interaction, private=True) as exchange:
        voice = exchange.voice
        names = [command.name for command in interaction.client.tree.get_commands()]
        lines = [
            voice("help.intro"),
            voice.bold(voice("help.boards")),
            *(f"- {voice(f'choice.board.{board}')}" for board in BOARDS),
            voice.bold(voice("help.levels")),
            *(f"- {voice(f'choice.level.{level}')}" for level in LEVELS),
            voice.bold(voice("help.commands")),
            *(f"`/{name}` {voice(f'command.{name}')}" for name in names),
            "",
            voice("help.rating"),
        ]
        await exchange.send(view=layout([], lines))


EXTENSION = Extension([show_help])
