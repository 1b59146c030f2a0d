"""`tinkertoe engine`: a position in, a move out."""

from argparse import Namespace

import numpy as np

from bot.cli.streams import read_line
from bot.db.schema import open_database
from bot.errors import UsageError
from bot.players.person import clean_name
from bot.pupil.store import PupilKey, load_pupil
from bot.runtime.config import Settings
from bot.training.in_play import WeightsInPlay
from bot.training.memories import MemoryKey, StoredMemory, load_memories
from learner.agents.agent import Agent
from learner.agents.levels import Level
from learner.game.notation import parse_position
from learner.game.rules import Rules, rules_named
from learner.variants import variant_of


def _level(rules: Rules, asked: str | None) -> Level:
    if variant_of(rules):
        return Level(asked or Level.MEDIUM)
    if asked not in (None, Level.CLASSIC):
        raise UsageError(f"{rules.name} is a board of your own, for the classic level only")
    return Level.CLASSIC


async def _agent(settings: Settings, arguments: Namespace, rules: Rules) -> Agent:
    level, in_play, memory = _level(rules, arguments.level), WeightsInPlay([rules]), StoredMemory()
    async with open_database(settings, or_empty=True) as database:
        if level is Level.PUPIL:
            return (await load_pupil(database, PupilKey(arguments.server, rules.name))).unpack()
        await in_play.refresh(database)
        if arguments.opponent:
            key = MemoryKey(clean_name(arguments.opponent), rules.name)
            (memory,) = await load_memories(database, [key])
    return in_play.player(rules, level, memory.skill.strength, memory.unpack().adjust)


async def engine(settings: Settings, arguments: Namespace) -> None:
    rules, rng = rules_named(arguments.board or "3x3"), np.random.default_rng(arguments.seed)
    agent = await _agent(settings, arguments, rules)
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
            print(*sorted(map(rules.number_of, agent.candidates(position))), flush=True)
        else:
            print(rules.number_of(agent(position, rng)), flush=True)
