"""`tinkertoe train`, `weights` and `rollback`."""

from argparse import Namespace
from functools import partial

import numpy as np
from tqdm import tqdm

from bot.learning.in_play import is_strong
from bot.learning.steps import TrainingSteps, roll_back, until_stored
from bot.runtime.config import Settings
from bot.runtime.workers import run_here
from bot.storage.schema import open_database
from bot.storage.weights import Kind, Stored, load_versions, load_weights
from learner.board import BOARDS
from learner.brain import Level
from learner.schedule import classic_rounds, rounds

# With no --level, classic trains too, for no more games than it can use.
CLASSIC_ALONGSIDE = 2000


def _audit(safe: Stored) -> str:
    holes = "no holes" if is_strong(safe) else f"{safe.notes['holes']:,} holes or more"
    return f"after {safe.notes['trained']:,} games, the audit found {holes}"


async def train(settings: Settings, arguments: Namespace) -> None:
    rules, games = BOARDS[arguments.board or "3x3"], arguments.games
    async with open_database(settings) as database:
        training = TrainingSteps(database, run_here, np.random.default_rng(arguments.seed))
        if arguments.level in (None, Level.CLASSIC):
            count = games if arguments.level else min(games, CLASSIC_ALONGSIDE)
            with tqdm(total=count, desc="classic", unit=" games") as bar:
                for size in classic_rounds(
                    await training.games_trained(rules, Kind.CLASSIC), count
                ):
                    await training.train_classic(rules, size, arguments.against or "fixed")
                    bar.update(size)
            print(f"{rules.name} classic: trained for {count:,} games")
        if arguments.level != Level.CLASSIC:
            with tqdm(total=games, desc="patterns", unit=" games") as bar:
                for size in rounds(rules, await training.games_trained(rules, Kind.DRAFT), games):
                    against = arguments.against or "self"
                    await until_stored(
                        partial(training.train_patterns, rules, size, against, bar.update)
                    )
            await until_stored(partial(training.rehearse, rules))
            safe = await load_weights(database, rules, Kind.SAFE)
            print(f"{rules.name} easy, medium and master: trained for {games:,} games")
            print(f"In play is version {safe.version}: {_audit(safe)}")


async def weights(settings: Settings, arguments: Namespace) -> None:
    async with open_database(settings) as database:
        for name in [arguments.board] if arguments.board else BOARDS:
            versions = await load_versions(database, BOARDS[name], Kind.SAFE)
            in_play = next((version for version, stored in versions.items() if stored), None)
            for version, stored in versions.items():
                mark = " (in play)" if version == in_play else ""
                print(f"{name} version {version}{mark}: {_audit(stored) if stored else 'damaged'}")
            if not versions:
                print(f"{name}: not trained yet")


async def rollback(settings: Settings, arguments: Namespace) -> None:
    rules = BOARDS[arguments.board or "3x3"]
    async with open_database(settings) as database:
        version = await roll_back(database, rules, arguments.to)
    print(f"{rules.name} plays with the weights of version {version} again")
