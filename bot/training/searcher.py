"""The bot's moves that take a search. They run in another process, and so hold up no click."""

import asyncio
import logging
import math
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from bot.errors import TinkertoeError
from bot.runtime.queues import Batcher
from bot.runtime.workers import IDLE_LIFE, Runner
from learner.brain import Brain, Level
from learner.definition import Shortlist
from learner.game.rules import Position, Rules
from learner.lms import Weights
from learner.variants import variant_for

log = logging.getLogger(__name__)

# Seconds that the searches of one batch share. A move may also wait for the batch before its own.
BATCH_TIME = 0.25
# Seconds until a move is made with no search: usually, and when the process may have to start.
PATIENCE, PATIENCE_AT_START = 0.8, 2.0
LEAST_EFFORT = 0.01
# The share of its error that the estimate of a search's time loses at each move.
RATE = 0.2


class Searched(NamedTuple):
    shortlist: Shortlist
    full_strength: bool


class Question(NamedTuple):
    level: Level
    position: Position
    wanted_until: float


@dataclass
class Loaded:
    """A board's weights in the process that searches, and the seconds that a full search takes."""

    label: int
    safe: Weights
    seconds: float = 0.0


# The weights are large, so they are sent only when they change.
_loaded: dict[Rules, Loaded] = {}


def _load(rules: Rules, label: int, safe: Weights) -> None:
    """The first search loads or compiles the code, so its time says nothing about the others."""
    if rules not in _loaded:
        variant_for(rules).admitted_moves(safe, Position(rules), effort=LEAST_EFFORT)
        _loaded[rules] = Loaded(label, safe)
    _loaded[rules].label, _loaded[rules].safe = label, safe


def _search(
    rules: Rules, label: int, questions: list[Question], seconds: float, seed: int
) -> list[Searched] | None:
    """Shares `seconds` among the questions. None if this process does not have those weights."""
    if not (loaded := _loaded.get(rules)) or loaded.label != label:
        return None
    variant, rng, answers = variant_for(rules), np.random.default_rng(seed), []
    end = time.monotonic() + seconds
    for number, (level, position, _) in enumerate(questions):
        started = time.monotonic()
        allowed = (end - started) / (len(questions) - number)
        in_time = len(questions) == 1 or loaded.seconds <= allowed
        effort = 1.0 if in_time else max(allowed / max(loaded.seconds, 1e-6), LEAST_EFFORT)
        shortlist = variant.shortlist(loaded.safe, position, level, rng, effort)
        loaded.seconds += RATE * (time.monotonic() - started - effort * loaded.seconds)
        answers.append(Searched(shortlist, in_time or _is_forced(position)))
    return answers


def _is_forced(position: Position) -> bool:
    """Then no search is made, at any effort."""
    return len(position.options()) == 1 or bool(position.winning_cells())


class Searcher:
    """Under load each search shrinks. If the process is late or fails, there is no search."""

    def __init__(self, run: Runner, rng: Generator) -> None:
        self._run = run
        self._rng = rng
        self._weights: dict[Rules, Weights] = {}
        self._labels: dict[Rules, int] = {}
        self._answer = Batcher[Question, Searched | None](self._answer_batch)
        self._batch_began = math.inf
        self._ready_until: dict[Rules, float] = {}
        self._warming: dict[Rules, asyncio.Task[Searched | None]] = {}

    def prepare(self, brain: Brain, rules: Rules) -> None:
        """Has the process start and load the weights, ahead of the first move."""
        self._use(brain, rules)
        if rules not in self._warming or self._warming[rules].done():
            unwanted = Question(Level.MASTER, Position(rules), wanted_until=0)
            self._warming[rules] = asyncio.create_task(self._answer(unwanted))

    async def shortlist(self, brain: Brain, level: Level, position: Position) -> Searched:
        self._use(brain, position.rules)
        now = time.monotonic()
        patience = PATIENCE if now < self._ready_until.get(position.rules, 0) else PATIENCE_AT_START
        # A batch that is already this late is waiting for the compiler, and nobody joins it.
        if not _is_forced(position) and now - self._batch_began < patience:
            with suppress(TimeoutError):
                async with asyncio.timeout(patience):
                    if searched := await self._answer(Question(level, position, now + patience)):
                        return searched
        return Searched(brain.shortlist(level, position, self._rng, effort=0), _is_forced(position))

    def _use(self, brain: Brain, rules: Rules) -> None:
        if self._weights.get(rules) is not brain.safe:
            self._weights[rules], self._labels[rules] = brain.safe, self._draw()

    def _draw(self) -> int:
        return int(self._rng.integers(2**63))

    async def _answer_batch(self, batch: list[Question]) -> list[Searched | None]:
        """The boards share the time equally."""
        self._batch_began = time.monotonic()
        boards = dict.fromkeys(question.position.rules for question in batch)
        answers: dict[Question, Searched] = {}
        wanted = [question for question in batch if question.wanted_until > self._batch_began]
        try:
            for rules in boards:
                questions = [question for question in wanted if question.position.rules == rules]
                found = await self._ask(rules, questions, BATCH_TIME / len(boards))
                answers |= dict(zip(questions, found or (), strict=False))
                self._ready_until[rules] = time.monotonic() + IDLE_LIFE
        except TinkertoeError as error:
            log.warning("Moving without a search, because %s", error)
        finally:
            self._batch_began = math.inf
        return [answers.get(question) for question in batch]

    async def _ask(
        self, rules: Rules, questions: list[Question], seconds: float
    ) -> list[Searched] | None:
        safe, label, seed = self._weights[rules], self._labels[rules], self._draw()
        if (found := await self._run(_search, rules, label, questions, seconds, seed)) is not None:
            return found
        await self._run(_load, rules, label, safe)
        return await self._run(_search, rules, label, questions, seconds, seed)
