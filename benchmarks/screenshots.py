"""Takes the screenshots in `docs/pictures`, from the demo in a real browser.

The bot starts from nothing. A script in Host's seat plays it, and then the simulated members.
The browser needs a font with emoji.
"""

import asyncio
from pathlib import Path

import numpy as np

from benchmarks.common import installation, options
from bot.chat.layouts import ButtonId
from bot.pupil.notes import PRACTICE, lesson_ply
from bot.runtime.config import Settings
from learner.game.match import blocker
from learner.textbook.opponents import fixed_player
from tests.support.browser import open_tab
from tests.support.demos import demo_here

PICTURES = Path(__file__).parents[1] / "docs" / "pictures"
WIDTH = 480
REPORTS = "winrate", "brain", "leaderboard", "review"


async def play_the_pupil(demo, rng):
    """Returns the game once the pupil has learned it."""
    world, games = demo.world, demo.app.client.context.games
    command = world.host.slash(world.channel, "play", board="connect4", level="pupil")
    card = (await world.act(command)).response.message
    game = await games.load(str(card.interaction_metadata.id))
    while not game.finished_at:
        cell = (fixed_player if rng.random() < 0.8 else blocker)(game.position, rng)
        await world.press(world.host, card.id, str(ButtonId("move", game.id, game.revision, cell)))
        game = await games.load(game.id)
    while game.annotation(PRACTICE) is None:
        await asyncio.sleep(0.2)
        game = await games.load(game.id)
    return game


async def beat_the_pupil(demo, rng):
    """Returns the message of a win on a well-filled board, which gave the pupil a lesson."""
    for _ in range(50):
        game = await play_the_pupil(demo, rng)
        if lesson_ply(game) is not None and 9 <= len(game.moves) <= 34:
            return game.place.message
    raise SystemExit("The pupil was too strong for the script: try another --seed")


async def take(settings, asked):
    async with demo_here(settings) as demo:
        await demo.welcome()
        game = await beat_the_pupil(demo, np.random.default_rng(asked.seed))
        async with open_tab(demo.address, WIDTH, 1400, scale=2) as tab:
            await tab.photograph(tab.message(game), asked.out / "game.png")
            for _ in range(asked.presses):  # the pauses are for self-play, and the chart's timeline
                await asyncio.gather(demo.members.play(), asyncio.sleep(asked.pause))
            for name in REPORTS:
                await tab.photograph(await tab.type(f"/{name}"), asked.out / f"{name}.png")
            assert await tab.problems() == []


def main():
    asked = options(__doc__, presses=3, pause=30.0, seed=1, out=PICTURES)
    with installation() as tinkertoe:
        asyncio.run(take(Settings(tinkertoe.data, self_play_cpu=1), asked))


if __name__ == "__main__":
    main()
