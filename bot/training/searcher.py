"""The bot's moves that take a search. They run in another process, and so hold up no click."""

import asyncio
import logging
import time
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from bot.errors import TinkertoeError
from bot.runtime.workers import IDLE_LIFE, Runner
from learner.board import Position, Rules
from learner.brain import Brain, Level
from learner.definition import Shortlist
from learner.model import Weights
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
    for number, (level, position) in enumerate(questions):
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
        self._waiting: dict[Rules, dict[asyncio.Future[Searched | None], Question]] = {}
        self._batch_began = 0.0
        self._ready_until: dict[Rules, float] = {}
        self._task: asyncio.Task[None] | None = None

    def prepare(self, brain: Brain, rules: Rules) -> None:
        """Has the process start and load the weights, ahead of the first move."""
        if self._weights.get(rules) is not brain.safe:
            self._weights[rules], self._labels[rules] = brain.safe, self._draw()
        self._waiting.setdefault(rules, {})
        if self._task is None or self._task.done():
            self._batch_began = time.monotonic()
            self._task = asyncio.create_task(self._answer_all())

    async def shortlist(self, brain: Brain, level: Level, position: Position) -> Searched:
        self.prepare(brain, position.rules)
        now = time.monotonic()
        patience = PATIENCE if now < self._ready_until.get(position.rules, 0) else PATIENCE_AT_START
        # A batch that is already this late is waiting for the compiler, and nobody joins it.
        if not _is_forced(position) and now - self._batch_began < patience:
            answer = asyncio.Future[Searched | None]()
            self._waiting[position.rules][answer] = Question(level, position)
            await asyncio.wait([answer], timeout=patience)
            answer.cancel()
            if not answer.cancelled() and (searched := answer.result()):
                return searched
        return Searched(brain.shortlist(level, position, self._rng, effort=0), _is_forced(position))

    def _draw(self) -> int:
        return int(self._rng.integers(2**63))

    async def _answer_all(self) -> None:
        """A batch is all that one board has waiting. The boards take turns."""
        while self._waiting:
            seconds, rules = BATCH_TIME / len(self._waiting), next(iter(self._waiting))
            batch = {a: asked for a, asked in self._waiting.pop(rules).items() if not a.done()}
            self._batch_began = time.monotonic()
            try:
                found = await self._ask(rules, list(batch.values()), seconds)
                self._ready_until[rules] = time.monotonic() + IDLE_LIFE
            except TinkertoeError as error:
                log.warning("Moving without a search, because %s", error)
                found = None
            for answer, searched in zip_longest(batch, found or ()):
                if not answer.done():
                    answer.set_result(searched)

    async def _ask(
        self, rules: Rules, questions: list[Question], seconds: float
    ) -> list[Searched] | None:
        safe, label, seed = self._weights[rules], self._labels[rules], self._draw()
        if (found := await self._run(_search, rules, label, questions, seconds, seed)) is not None:
            return found
        await self._run(_load, rules, label, safe)
        return await self._run(_search, rules, label, questions, seconds, seed)
