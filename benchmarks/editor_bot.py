"""The baseline: a bot in plain discord.py that only edits the message, with boards of our sizes.

It shares no code with `bot`, so that it stays the same yardstick when that changes.
Start it only through `benchmarks.load`, which points it at the stand-in.
"""

import gc
import os

import discord
from discord import ui

# The buttons in each row, and as many clicks as the simulated players make against Tinkertoe.
ROWS = {"3x3": [3] * 3, "4x4": [4] * 4, "5x5": [5] * 5, "vanishing": [3] * 3, "connect4": [4, 3]}
CLICKS_A_GAME = {"3x3": 3, "4x4": 7, "5x5": 6, "vanishing": 5, "connect4": 7}
DISCS = "\n".join(["⚪" * 7] * 7)


def view(board, step):
    box, over = ui.Container(ui.TextDisplay(f"Move {step}")), step >= CLICKS_A_GAME[board]
    if board == "connect4":
        box.add_item(ui.TextDisplay(DISCS))
    ids = (f"ttt:move:{board}:{step}:{cell}" for cell in range(sum(ROWS[board])))
    for width in ROWS[board]:
        row = [ui.Button(label="·", custom_id=next(ids), disabled=over) for _ in range(width)]
        box.add_item(ui.ActionRow(*row))
    box.add_item(ui.ActionRow(ui.Button(label="Resign", custom_id=f"ttt:quit:{board}:{step}:0")))
    layout = ui.LayoutView(timeout=None).add_item(box)
    layout.stop()
    return layout


class Editor(discord.Client):
    async def on_interaction(self, interaction):
        if interaction.type is discord.InteractionType.component:
            _, _, board, step, _ = interaction.custom_id.split(":")
            await interaction.response.edit_message(view=view(board, int(step) + 1))
        else:
            await interaction.response.send_message(
                view=view(interaction.data["options"][0]["value"], 0)
            )


if __name__ == "__main__":
    assert discord.http.Route.BASE.startswith("http://127.0.0.1:")
    gc.freeze()
    gc.set_threshold(200_000)
    Editor(intents=discord.Intents(guilds=True), max_messages=None).run(os.environ["DISCORD_TOKEN"])
