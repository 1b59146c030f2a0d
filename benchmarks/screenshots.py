"""Takes the screenshots in `docs/pictures`, from the demo in a real browser.

The bot starts from nothing. Scripted players, who see more or less far, play it as it learns.
"""

import asyncio
import time
from pathlib import Path

import numpy as np

from benchmarks.common import installation, options
from bot.chat.layouts import parse_button
from bot.runtime.config import Settings
from learner.brain import Level
from tests.support.browser import open_tab
from tests.support.demos import demo_here
from tests.support.walk import moves

PICTURES = Path(__file__).parents[1] / "docs" / "pictures"
# Each one borrows the moves of one of the bot's own levels.
PLAYERS = {
    "Ada": Level.HARD,
    "Kofi": Level.MEDIUM,
    "Mei": Level.MEDIUM,
    "Lars": Level.EASY,
    "Inés": Level.EASY,
}
WIDTH = 480


async def play(demo, seat, rng, level="medium"):
    """A whole game of Connect Four. Returns its message, and the game."""
    context = demo.app.client.context
    board = (await seat.slash(demo.channel, "play", board="connect4", level=level)).response
    while keys := {key.cell: key for key in (parse_button(m["custom_id"]) for m in moves(board))}:
        game_id = next(iter(keys.values())).subject
        position = (await context.games.load(game_id)).position
        cell = context.in_play.brain(position.rules).player(PLAYERS[seat.name])(position, rng)
        await seat.click(board, custom_id=str(keys[cell]))
    return board, await context.games.load(game_id)


async def take(settings, asked):
    rng, end = np.random.default_rng(asked.seed), time.monotonic() + 60 * asked.minutes
    async with demo_here(settings) as demo:
        world, channel = demo.world, demo.channel
        seats = [world.guild.add_member(world.create_user(name)) for name in PLAYERS]
        for rounds_left in range(asked.games, 0, -1):
            for seat in seats:
                await play(demo, seat, rng)
            await asyncio.sleep(max(0, end - time.monotonic()) / rounds_left)
        while True:  # a win with a well-filled board, which shows every kind of disc
            board, game = await play(demo, seats[0], rng)
            if game.position.winning_line() and 20 <= len(game.position.moves) <= 32:
                break
        shown = {
            "game": board,
            "review": (await seats[0].slash(channel, "review")).response,
            "leaderboard": (await seats[2].slash(channel, "leaderboard")).response,
            "winrate": (await seats[2].slash(channel, "winrate")).response,
        }
        demo.preview.viewers = (seats[0],)  # some answers are for her alone
        async with open_tab(demo.preview.url, WIDTH, 1400, scale=2) as tab:
            for name, message in shown.items():
                (asked.out / f"{name}.png").write_bytes(
                    await tab.photograph(tab.message(message.id))
                )
            assert await tab.problems() == []


def main():
    asked = options(__doc__, minutes=3.0, games=12, seed=1, out=PICTURES)
    with installation() as tinkertoe:
        asyncio.run(take(Settings(tinkertoe.data, self_play_cpu=1), asked))


if __name__ == "__main__":
    main()
