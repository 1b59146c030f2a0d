"""The baseline: a bot that only edits the message. It has Tinkertoe's boards, and no memory.

Start it only through `benchmarks.load`, which points it at the stand-in.
"""

import gc
import os

import discord

from bot.chat.boards import board_layout
from bot.chat.layouts import ButtonId, button, parse_button
from learner.board import BOARDS, Position

# As many as the simulated players make against Tinkertoe.
CLICKS_A_GAME = {"3x3": 3, "4x4": 7, "5x5": 6, "vanishing": 5, "connect4": 7}
EMPTY = {name: Position(rules) for name, rules in BOARDS.items()}


def view(board, step):
    key, resign = ButtonId("move", board, step), button("Resign", ButtonId("quit", board, step))
    return board_layout(EMPTY[board], key, step < CLICKS_A_GAME[board], [f"Move {step}"], [resign])


class Editor(discord.Client):
    async def on_interaction(self, interaction):
        if interaction.type is discord.InteractionType.component:
            key = parse_button(interaction.custom_id)
            await interaction.response.edit_message(view=view(key.subject, key.step + 1))
        else:
            await interaction.response.send_message(
                view=view(interaction.data["options"][0]["value"], 0)
            )


if __name__ == "__main__":
    assert discord.http.Route.BASE.startswith("http://127.0.0.1:")
    gc.freeze()
    gc.set_threshold(200_000)
    Editor(intents=discord.Intents(guilds=True), max_messages=None).run(os.environ["DISCORD_TOKEN"])
