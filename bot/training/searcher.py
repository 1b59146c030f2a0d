"""The bot's moves that take a search. They run in another process, and so hold up no click."""

import asyncio
import logging
import math
import time
from contextlib import suppress
from typing import NamedTuple

from bot.errors import TinkertoeError
from bot.runtime.queues import Batcher
from bot.runtime.workers import IDLE_LIFE
from bot.training.network_runner import NetworkRunner
from learner.game.rules import Position, Rules
from learner.ntuple.network import Network

log = logging.getLogger(__name__)

# Seconds that the searches of one batch share. A move may also wait for the batch before its own.
BATCH_TIME = 0.25
# Seconds until a move is made with no search: usually, and when the process may have to start.
TIMEOUT, TIMEOUT_AT_START = 0.8, 2.0
LEAST_BUDGET = 0.01
# The share of its error that the estimate of a search's time loses at each move.
RATE = 0.2

# In the process that searches: the seconds that a full search takes.
_full_time: dict[Rules, float] = {}


class Searched(NamedTuple):
    near_greedy: list[int]
    full_strength: bool


class Question(NamedTuple):
    position: Position
    wanted_until: float


def _search(positions: list[Position], seconds: float, network: Network) -> list[Searched]:
    """Searches each position, within `seconds` for them all."""
    rules = network.rules
    if rules not in _full_time:
        # The first search loads or compiles the code, so its time says nothing about the others.
        network.near_greedy(Position(rules), LEAST_BUDGET)
        _full_time[rules] = 0
    end, answers = time.monotonic() + seconds, []
    for number, position in enumerate(positions):
        started, full = time.monotonic(), _full_time[rules]
        allowed = (end - started) / (len(positions) - number)
        in_time = len(positions) == 1 or full <= allowed
        budget = 1.0 if in_time else max(allowed / max(full, 1e-6), LEAST_BUDGET)
        answers.append(Searched(network.near_greedy(position, budget), in_time))
        _full_time[rules] += RATE * (time.monotonic() - started - budget * full)
    return answers


class Searcher:
    """Asks a worker. Under load each search shrinks. If it is late or fails, there is none."""

    def __init__(self, run: NetworkRunner) -> None:
        self._run = run
        self._answer = Batcher[Question, Searched | None](self._answer_batch)
        self._batch_began = math.inf
        self._ready_until: dict[Rules, float] = {}
        self._warming: dict[Rules, asyncio.Task[Searched | None]] = {}

    def prepare(self, rules: Rules) -> None:
        """Has the process start and load the weights, ahead of the first move."""
        if rules not in self._warming or self._warming[rules].done():
            unwanted = Question(Position(rules), wanted_until=0)
            self._warming[rules] = asyncio.create_task(self._answer(unwanted))

    async def search(self, network: Network, position: Position) -> Searched:
        now = time.monotonic()
        is_ready = now < self._ready_until.get(position.rules, 0)
        timeout = TIMEOUT if is_ready else TIMEOUT_AT_START
        # A batch that is already this late is waiting for the compiler, and nobody joins it.
        if not position.is_forced() and now - self._batch_began < timeout:
            with suppress(TimeoutError):
                async with asyncio.timeout(timeout):
                    searched = await self._answer(Question(position, now + timeout))
                if searched:
                    return searched
        return Searched(network.near_greedy(position, budget=0), position.is_forced())

    async def _answer_batch(self, batch: list[Question]) -> list[Searched | None]:
        """Searches the positions that are still wanted. The boards share the time equally."""
        self._batch_began = time.monotonic()
        boards = dict.fromkeys(position.rules for position, _ in batch)
        answers: dict[Position, Searched] = {}
        wanted = [position for position, until in batch if until > self._batch_began]
        try:
            for rules in boards:
                positions = [position for position in wanted if position.rules == rules]
                found = await self._run(rules, _search, positions, BATCH_TIME / len(boards))
                answers |= dict(zip(positions, found, strict=True))
                self._ready_until[rules] = time.monotonic() + IDLE_LIFE
        except TinkertoeError as error:
            log.warning("Moving without a search, because %s", error)
        finally:
            self._batch_began = math.inf
        return [answers.get(position) for position, _ in batch]
