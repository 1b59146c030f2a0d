"""`tinkertoe export` and `import`. Both stream."""

import json
import sys
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import IO

import numpy as np
from tqdm import tqdm

from bot.app.wiring import build_context, load_formats
from bot.db.schema import open_database
from bot.errors import UsageError
from bot.features.transfer.json_format import exported
from bot.features.transfer.service import import_games, read_games
from bot.games.game import Game
from bot.games.store import finished_games
from bot.integrity.inspection import set_aside_damage
from bot.runtime.clock import wall_clock
from bot.runtime.config import Settings
from bot.runtime.disk import as_text
from bot.runtime.workers import run_here
from bot.training.in_play import WeightsInPlay
from bot.training.steps import TrainingSteps, until_stored
from learner.game.rules import BOARDS


def _write(game: Game, file: IO[str]) -> None:
    print(json.dumps(exported(game)), file=file)


async def export(settings: Settings, arguments: Namespace) -> None:
    async with open_database(settings) as database:
        # Beforehand, since lines that have been written cannot be taken back.
        await set_aside_damage(database, load_formats(), wall_clock())
        async for game in finished_games(database):
            _write(game, sys.stdout)


@contextmanager
def _checked(name: str, now: int) -> Iterator[tuple[int, Iterator[Game]]]:
    """Reads the input through, then gives its games and their number. A pipe's are spooled."""
    with ExitStack() as stack:
        try:
            raw = stack.enter_context(open(0 if name == "-" else name, "rb"))  # noqa: PTH123
        except OSError as error:
            raise UsageError(f"cannot read {name}: {error.strerror}") from None
        file: IO[str] = as_text(raw)
        is_pipe = name == "-" or not raw.seekable()
        spool = stack.enter_context(tempfile.TemporaryFile("w+")) if is_pipe else None
        total = 0
        for game in read_games(file, now):
            total += 1
            if spool:
                _write(game, spool)
        file = spool or file
        file.seek(0)
        yield total, read_games(file, now)


async def import_(settings: Settings, arguments: Namespace) -> None:
    with _checked(arguments.file, wall_clock()) as (total, games):
        async with open_database(settings) as database:
            shown = tqdm(games, total=total, unit=" games", disable=None)
            in_play = WeightsInPlay()
            await in_play.refresh(database)
            stored = await import_games(build_context(database, in_play), shown)
            training = TrainingSteps(database, run_here, np.random.default_rng(0))
            for rules in BOARDS.values():
                await until_stored(partial(training.train_response, rules))
    print(f"Games imported and learned: {stored:,}. Already known: {total - stored:,}.")
