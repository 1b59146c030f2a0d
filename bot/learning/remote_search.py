"""The bot's moves that take a search. They run in another process, and so hold up no click."""

import numpy as np
from numpy.random import Generator

from bot.runtime.batch import Batcher
from bot.runtime.workers import Runner
from learner.board import Position
from learner.brain import Brain, Level

# In the process that searches: the weights that it was last sent, which are large.
_last_sent: dict[int, Brain] = {}


def _search(label: int, brain: Brain | None, positions: list[Position], seed: int) -> list[int]:
    """Empty if this process does not have those weights."""
    if brain:
        _last_sent.clear()
        _last_sent[label] = brain
    rng, brain = np.random.default_rng(seed), _last_sent.get(label)
    return [brain.choose(Level.MASTER, position, rng) for position in positions] if brain else []


class Searcher:
    """Only `master` on 5x5 searches, so a batch is all for one board."""

    def __init__(self, run: Runner, rng: Generator) -> None:
        self.choose = Batcher[tuple[Brain, Position], int](self._choose_all)
        self._run = run
        self._rng = rng
        self._brain: Brain | None = None
        self._label = 0

    async def _choose_all(self, requests: list[tuple[Brain, Position]]) -> list[int]:
        brain, positions = requests[-1][0], [position for _, position in requests]
        seed = int(self._rng.integers(2**63))
        if not (
            self._brain and self._brain.safe is brain.safe and self._brain.appeal is brain.appeal
        ):
            self._brain, self._label = brain, id(brain)
        elif cells := await self._run(_search, self._label, None, positions, seed):
            return cells
        return await self._run(_search, self._label, brain, positions, seed)
