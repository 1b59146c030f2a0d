"""`tinkertoe export` and `import`. Both stream."""

import io
import json
import shutil
import sys
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np
from tqdm import tqdm

from bot.domain.game_json import game_to_json
from bot.errors import UsageError
from bot.learning.in_play import WeightsInPlay
from bot.learning.steps import TrainingSteps, until_stored
from bot.runtime.config import Settings
from bot.runtime.env_file import encoding_of
from bot.runtime.workers import run_here
from bot.services.importing import import_games, read_games
from bot.storage.games import finished_games
from bot.storage.schema import open_database
from bot.wiring.services import build_results
from learner.board import BOARDS


async def export(settings: Settings, arguments: Namespace) -> None:
    async with open_database(settings) as database:
        async for game in finished_games(database):
            print(json.dumps(game_to_json(game)))


@contextmanager
def _rereadable(name: str) -> Iterator[IO[str]]:
    """The file as text. A pipe is spooled to disk, since it is read twice."""
    with ExitStack() as stack:
        try:
            raw: IO[bytes] = (
                sys.stdin.buffer if name == "-" else stack.enter_context(Path(name).open("rb"))
            )
        except OSError as error:
            raise UsageError(f"cannot read {name}: {error.strerror}") from None
        if name == "-" or not raw.seekable():
            shutil.copyfileobj(raw, spool := stack.enter_context(tempfile.TemporaryFile()))
            raw = spool
        raw.seek(0)
        encoding = encoding_of(raw.read(2))
        raw.seek(0)
        yield io.TextIOWrapper(raw, encoding, errors="replace")


async def import_(settings: Settings, arguments: Namespace) -> None:
    with _rereadable(arguments.file) as file:
        total = sum(1 for _ in read_games(file))
        file.seek(0)
        async with open_database(settings) as database:
            games = tqdm(read_games(file), total=total, unit=" games", disable=None)
            await (in_play := WeightsInPlay()).refresh(database)
            stored = await import_games(database, build_results(database, in_play), games)
            training = TrainingSteps(database, run_here, np.random.default_rng(0))
            for rules in BOARDS.values():
                await until_stored(partial(training.rehearse, rules))
    print(f"Games imported and learned: {stored:,}. Already known: {total - stored:,}.")
