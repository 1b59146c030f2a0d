"""What the benchmarks share."""

import argparse
import asyncio
import json
import tempfile
from contextlib import contextmanager

from bot.training.in_play import WeightsInPlay
from learner.agents.levels import Level
from learner.game.match import play_match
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
            await (in_play := WeightsInPlay([rules])).refresh(database)
            return in_play.brain(rules)

    return asyncio.run(load())


def train(tinkertoe, board, seed, games=None):
    tinkertoe("train", "--board", board, "--games", games or TRAINING[board], "--seed", seed)


def games_with(rules, brain, person, count, rng):
    games = play_match(rules, brain.player(Level.MASTER), person, count, rng)
    return [(side, final.moves, *outcome) for side, final, outcome in games]


def import_games(tinkertoe, rules, games, name, day=25, numbered=False):
    """`games` are the bot's side, the moves, and the outcome's two parts.

    `name` plays them all, or if `numbered`, another person plays each.
    """
    lines = (
        {
            "id": f"{name}-{number}",
            "board": rules.name,
            "level": "master",
            side: "bot",
            side.other: f"{name}-{number}" if numbered else name,
            "moves": moves,
            "result": winner or "draw",
            "ended": ended,
            "finished_at": f"2026-12-{day}T10:00:00Z",
        }
        for number, (side, moves, winner, ended) in enumerate(games)
    )
    tinkertoe("import", "-", stdin="\n".join(map(json.dumps, lines)))


def report(**figures):
    shown = (
        f"{name.replace('_', ' ')}: {round(v, 3) if isinstance(v, float) else v}"
        for name, v in figures.items()
    )
    print(*shown, sep=" | ", flush=True)
