"""Searches in another process: with the right weights, and never late."""

import asyncio
from dataclasses import replace

import numpy as np
import pytest

from bot.runtime.workers import WorkerError, run_here
from bot.training import searcher as remote_search
from bot.training.searcher import Searcher
from learner.brain import Brain, Level
from learner.game.rules import BOARDS, Position

FIVE, CONNECT4 = BOARDS["5x5"], BOARDS["connect4"]
START = Position.after(FIVE, [12])


@pytest.fixture(autouse=True)
def _a_new_process(monkeypatch):
    monkeypatch.setattr(remote_search, "_loaded", {})


def noisy(rules, rng):
    brain = Brain.blank(rules)
    return replace(brain, safe=rng.normal(0, 0.03, len(brain.safe)).astype(brain.safe.dtype))


async def test_boards_asked_together_get_their_own_weights_which_are_sent_when_new(rng):
    sent = []

    async def run(job, *arguments):
        sent.extend(argument for argument in arguments if isinstance(argument, np.ndarray))
        return job(*arguments)

    searcher, positions = Searcher(run, rng), [START, Position.from_numbers(CONNECT4, [3, 3])]
    brains = [noisy(FIVE, rng), noisy(CONNECT4, rng)]
    for five, sendings in ((brains[0], 2), (brains[0], 2), (noisy(FIVE, rng), 3)):
        asked = list(zip((five, brains[1]), positions, strict=True))
        found = await asyncio.gather(*(searcher.shortlist(b, Level.MASTER, p) for b, p in asked))
        assert found == [(b.shortlist(Level.MASTER, p, rng), True) for b, p in asked]
        assert len(sent) == sendings


async def test_a_crowd_gets_smaller_searches_and_is_told(rng, monkeypatch):
    searcher, brain, efforts = Searcher(run_here, rng), noisy(FIVE, rng), []
    monkeypatch.setattr(remote_search, "BATCH_TIME", 1e-6)
    assert (await searcher.shortlist(brain, Level.MASTER, START)).full_strength
    monkeypatch.setattr(
        "learner.pattern_variant.PatternVariant.look_ahead",
        lambda self, safe, position, level, effort: efforts.append(effort) or {0: 0.0},
    )
    crowd = await asyncio.gather(*(searcher.shortlist(brain, Level.MASTER, START) for _ in "abc"))
    assert not any(found.full_strength for found in crowd) and 0 < min(efforts) <= max(efforts) < 1


async def test_nobody_waits_long_for_a_compiler(rng, monkeypatch):
    compiled = asyncio.Event()

    async def run(job, *arguments):
        await compiled.wait()
        return job(*arguments)

    monkeypatch.setattr(remote_search, "PATIENCE_AT_START", 0.05)
    searcher, brain = Searcher(run, rng), noisy(FIVE, rng)
    unsearched = brain.shortlist(Level.MASTER, START, rng, effort=0), False
    assert await searcher.shortlist(brain, Level.MASTER, START) == unsearched
    await asyncio.sleep(0.01)
    with pytest.raises(StopIteration) as at_once:
        searcher.shortlist(brain, Level.MASTER, START).send(None)
    assert at_once.value.value == unsearched
    compiled.set()
    await asyncio.sleep(0.01)
    assert (await searcher.shortlist(brain, Level.MASTER, START)).full_strength
    monkeypatch.setattr(remote_search, "PATIENCE", 0.01)
    monkeypatch.setattr(remote_search, "PATIENCE_AT_START", 3600)
    compiled.clear()
    assert await searcher.shortlist(brain, Level.MASTER, START) == unsearched
    compiled.set()


async def test_a_dead_process_costs_strength_unless_the_move_is_forced(rng):
    async def run(*_):
        raise WorkerError("the searcher process died")

    searcher, brain = Searcher(run, rng), Brain.blank(CONNECT4)
    for columns, full_strength in (([3], False), ([3, 0, 3, 0, 3], True)):
        position = Position.from_numbers(CONNECT4, columns)
        found = await searcher.shortlist(brain, Level.MASTER, position)
        assert found.shortlist.cells and found.full_strength is full_strength
