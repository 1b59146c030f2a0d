"""`tinkertoe engine`: a position in, a move out."""

from argparse import Namespace

import numpy as np

from bot.cli.streams import read_line
from bot.learning.in_play import WeightsInPlay
from bot.runtime.config import Settings
from bot.storage.schema import has_database, open_database
from learner.board import BOARDS
from learner.brain import Level
from learner.notation import parse_position


async def engine(settings: Settings, arguments: Namespace) -> None:
    rules, level = BOARDS[arguments.board or "3x3"], Level(arguments.level or Level.MEDIUM)
    in_play, rng = WeightsInPlay([rules]), np.random.default_rng(arguments.seed)
    if has_database(settings):
        async with open_database(settings) as database:
            await in_play.refresh(database)
    brain = in_play.brain(rules)
    while True:
        try:
            if (line := read_line()) is None:
                return
            position = parse_position(rules, line)
        except ValueError as error:
            print(f"error: {error}", flush=True)
            continue
        if position.outcome:
            print(position.outcome.winner or "draw", flush=True)
        elif arguments.all:
            print(*brain.candidates(level, position), flush=True)
        else:
            print(brain.choose(level, position, rng), flush=True)
