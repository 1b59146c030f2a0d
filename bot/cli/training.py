"""`tinkertoe train`, `weights`, `rollback` and `reset`."""

from argparse import Namespace
from functools import partial

import numpy as np
from tqdm import tqdm

from bot.cli.streams import confirmed
from bot.db.database import Reader
from bot.db.schema import open_database
from bot.errors import UsageError
from bot.runtime.config import Settings
from bot.runtime.workers import run_here
from bot.training import text as words
from bot.training.steps import (
    CLASSIC_ENOUGH,
    TrainingSteps,
    classic_rounds,
    reset_board,
    roll_back,
    until_stored,
)
from bot.training.store import Kind, load_versions, load_weights, newest_versions
from learner.agents.levels import Level
from learner.game.rules import BOARDS, Rules, rules_named
from learner.variants import variant_for, variant_of


async def train_classic(
    training: TrainingSteps, rules: Rules, games: int = CLASSIC_ENOUGH, against: str | None = None
) -> None:
    with tqdm(total=games, desc="classic", unit=" games", disable=None) as bar:
        for size in classic_rounds(await training.games_trained(rules, Kind.CLASSIC), games):
            await until_stored(partial(training.train_classic, rules, size, against))
            bar.update(size)
    print(f"{rules.name} classic: trained for {words.games(games)}")


async def _train_network(training: TrainingSteps, rules: Rules, games: int, against: str) -> None:
    with tqdm(total=games, desc="easy to master", unit=" games", disable=None) as bar:
        for size in variant_for(rules).rounds(
            await training.games_trained(rules, Kind.CANDIDATE), games
        ):
            champion = await until_stored(
                partial(training.train_network, rules, size, against, bar.update)
            )
    await until_stored(partial(training.train_response, rules))
    print(f"{rules.name} easy to master: trained for {words.games(games)}")
    if champion.metadata.trained:
        print(
            f"In play is version {champion.version}: {words.describe_champion(champion.metadata)}"
        )
    else:
        print("No weights have gone into play yet; train for longer")


async def train(settings: Settings, arguments: Namespace) -> None:
    rules, games, level = rules_named(arguments.board or "3x3"), arguments.games, arguments.level
    if level == Level.PUPIL:
        raise UsageError("the pupil practises only after people's games: play it, or import some")
    if not variant_of(rules):
        if level not in (None, Level.CLASSIC):
            raise UsageError(f"only classic plays {rules.name}; {level} plays {', '.join(BOARDS)}")
        level = Level.CLASSIC
    async with open_database(settings) as database:
        training = TrainingSteps(database, run_here, np.random.default_rng(arguments.seed))
        if level in (None, Level.CLASSIC):
            count = games if level else min(games, CLASSIC_ENOUGH)
            await train_classic(training, rules, count, arguments.against)
        if level != Level.CLASSIC:
            await _train_network(training, rules, games, arguments.against or "self")


async def _list_weights(reader: Reader, rules: Rules) -> None:
    name = rules.name
    versions = await load_versions(reader, rules, Kind.CHAMPION) if variant_of(rules) else {}
    in_play = next((version for version, stored in versions.items() if stored), None)
    for version, stored in versions.items():
        mark = " (in play)" if version == in_play else ""
        state = words.describe_champion(stored.metadata) if stored else "damaged"
        print(f"{name} version {version}{mark}: {state}")
    classic = await load_weights(reader, rules, Kind.CLASSIC)
    if classic.version:
        print(f"{name} classic: {words.describe_classic(classic.metadata)}")
    elif not versions:
        print(f"{name}: not trained yet")


async def weights(settings: Settings, arguments: Namespace) -> None:
    async with open_database(settings) as database:
        own_boards = sorted({board for board, _ in await newest_versions(database)} - set(BOARDS))
        names = [arguments.board] if arguments.board else [*BOARDS, *own_boards]
        for name in names:
            await _list_weights(database, rules_named(name))


async def rollback(settings: Settings, arguments: Namespace) -> None:
    rules = BOARDS[arguments.board or "3x3"]
    async with open_database(settings) as database:
        version = await until_stored(partial(roll_back, database, rules, arguments.to))
        print(f"{rules.name} plays with the weights of version {version} again")
        training = TrainingSteps(database, run_here, np.random.default_rng(0))
        await until_stored(partial(training.train_response, rules))


async def reset(settings: Settings, arguments: Namespace) -> None:
    rules = rules_named(arguments.board or "3x3")
    question = f"Every level but the pupil forgets {rules.name}. Games and ratings stay."
    if not (arguments.yes or confirmed(question)):
        raise UsageError("nothing was reset; type yes, or add --yes")
    async with open_database(settings) as database:
        await until_stored(partial(reset_board, database, rules))
    print(f"{rules.name} starts again from nothing. Watch it learn with `winrate --level master`.")
