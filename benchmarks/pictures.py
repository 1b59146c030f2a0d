"""Redraws the pictures in `docs/pictures`, from what the product prints and posts.

The players are simulated. Messages come from the real bot through the stand-in, and are drawn here
in roughly the way that Discord shows them.
"""

import asyncio
import re
from pathlib import Path

import numpy as np

from benchmarks.common import games_with, import_games, installation, options, stored_brain, train
from bot.pictures.canvas import (
    BLUE,
    GREEN,
    GREY,
    INK,
    MARGIN,
    MUTED,
    ORANGE,
    PAPER,
    Canvas,
    text_width,
)
from learner.board import BOARDS
from learner.notation import parse_position
from learner.opponents import blocker
from tests.support.people import User
from tests.support.processes import Bot
from tests.support.skilled import of_skill
from tests.support.standin import StandIn

PICTURES = Path(__file__).parents[1] / "docs" / "pictures"
THREE = BOARDS["3x3"]
BUTTON_COLOURS = {1: BLUE, 2: GREY, 3: GREEN, 4: ORANGE}


def draw_arrow(canvas, x, y):
    canvas.line([(x + 2, y), (x + 23, y)], INK, 2)
    canvas.line([(x + 16, y - 6), (x + 23, y), (x + 16, y + 6)], INK, 2)


def draw_message(command, message):
    lines = message.text.splitlines()
    canvas, y = Canvas(120 + 38 * len(lines) + 76 * len(message.rows), command), 106
    for line in lines:
        x, small = MARGIN, line.startswith("-# ")
        for index, part in enumerate(line.removeprefix("-# ").split("**")):
            text, size, bold = re.sub(r"\\(.)", r"\1", part), 20 if small else 26, index % 2 == 1
            before, arrow, _ = text.partition("→")
            if arrow:  # the font has none
                draw_arrow(canvas, x + text_width(before, size), y)
                text = text.replace("→", " " * 4)
            canvas.text((x, y), text, size, MUTED if small else INK, bold=bold)
            x += text_width(text, size, bold)
        y += 38
    for row in message.rows:
        x = MARGIN
        for button in row:
            width = max(100, text_width(button["label"], 28, True) + 48)
            canvas.box((x, y), (x + width, y + 64), BUTTON_COLOURS[button["style"]], 10)
            canvas.text(
                (x + width / 2, y + 32),
                button["label"],
                28,
                INK if button["style"] == 2 else PAPER,
                "mm",
                bold=True,
            )
            x += width + 12
        y += 76
    return canvas.png()


def ten_days_of_beginners(tinkertoe, rng):
    for day in range(15, 25):
        games = games_with(THREE, stored_brain(tinkertoe, THREE), blocker, 300, rng)
        import_games(tinkertoe, THREE, games, f"beginner {day}", day)


async def in_discord(tinkertoe, rng):
    async with StandIn(check_shapes=False) as standin, Bot(standin, tinkertoe):
        users = [User(standin, f"Player {n}") for n in range(1, 7)]
        for name in ("winrate", "brain"):
            (PICTURES / f"{name}.png").write_bytes((await users[0].command(name)).files[0])
        for user, skill, games in zip(
            users, (0.9, 0.1, 0.6, 0.3, 0.8, 0.5), (31, 24, 18, 27, 4, 12), strict=True
        ):
            for _ in range(games):
                board = await user.command("play")
                while board.free:
                    await user.click(
                        board, of_skill(skill)(parse_position(THREE, board.board), rng)
                    )
        (PICTURES / "leaderboard.png").write_bytes(
            draw_message("/leaderboard", await users[2].command("leaderboard"))
        )
        while "Tinkertoe wins" not in board.text or "master" not in board.text:
            board = await users[1].command("play", level="master")
            while board.free:
                await users[1].click(board, blocker(parse_position(THREE, board.board), rng))
        (PICTURES / "game.png").write_bytes(draw_message("/play level:master", board))
        (PICTURES / "review.png").write_bytes((await users[1].click(board, "Review")).files[0])


def main():
    options(__doc__)
    rng = np.random.default_rng(1)
    with installation() as tinkertoe:
        tinkertoe("experiment", "--out", PICTURES / "experiment.png")
        train(tinkertoe, "3x3", 1)
        ten_days_of_beginners(tinkertoe, rng)
        train(tinkertoe, "3x3", 2, 80_000)
        asyncio.run(in_discord(tinkertoe, rng))


if __name__ == "__main__":
    main()
