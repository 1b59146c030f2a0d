"""What the benchmarks share."""

import argparse
import asyncio
import tempfile
from contextlib import contextmanager

from bot.learning.brains import Brains
from tests.support.faults import opened
from tests.support.processes import Installation

TRAINING = {"3x3": 20_000, "4x4": 300_000, "5x5": 200_000, "vanishing": 200_000}


def options(description, **defaults):
    parser = argparse.ArgumentParser(description=description)
    for name, default in defaults.items():
        many = isinstance(default, list)
        parser.add_argument(
            f"--{name}",
            default=default,
            type=type(default[0] if many else default),
            nargs="+" if many else None,
        )
    return parser.parse_args()


@contextmanager
def installation(**settings):
    with tempfile.TemporaryDirectory() as directory:
        yield Installation(directory, **settings)


def stored_brain(tinkertoe, rules):
    async def load():
        async with opened(tinkertoe) as database:
            await (brains := Brains([rules])).refresh(database)
            return brains.brain(rules)

    return asyncio.run(load())


def train(tinkertoe, board, seed, games=None):
    tinkertoe("train", "--board", board, "--games", games or TRAINING[board], "--seed", seed)


def report(**figures):
    shown = (
        f"{name.replace('_', ' ')}: {round(v, 3) if isinstance(v, float) else v}"
        for name, v in figures.items()
    )
    print(*shown, sep=" | ", flush=True)
