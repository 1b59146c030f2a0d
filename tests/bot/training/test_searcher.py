"""Searches in another process: with the right weights, and never late."""

import asyncio
from dataclasses import replace
from types import SimpleNamespace

import pytest

from bot.runtime.workers import WorkerError, run_here
from bot.training import network_runner
from bot.training import searcher as remote_search
from bot.training.network_runner import NetworkRunner
from bot.training.searcher import Searcher
from learner import BOARDS, Position, variant_of
from learner.ntuple.network import Network
from tests.support.trained import noise

FIVE, CONNECT4 = BOARDS["5x5"], BOARDS["connect4"]
START = Position(FIVE, [12])


@pytest.fixture
def networks(monkeypatch):
    """The weights in play, which no other process has yet."""
    monkeypatch.setattr(remote_search, "_full_time", {})
    monkeypatch.setattr(network_runner, "_cache", {})
    monkeypatch.setattr(remote_search, "TIMEOUT", 3600)
    monkeypatch.setattr(remote_search, "TIMEOUT_AT_START", 3600)
    return {rules: noise(variant_of(rules)) for rules in (FIVE, CONNECT4)}


def runner(run, networks):
    def champion(rules):
        return SimpleNamespace(version=networks[rules].weights[0], vector=networks[rules].weights)

    return NetworkRunner(run, SimpleNamespace(champion=champion, network=networks.get))


async def test_boards_asked_together_get_their_own_weights_which_are_sent_when_new(networks):
    async def run(job, *arguments):
        sent.extend(argument for argument in arguments if isinstance(argument, Network))
        return job(*arguments)

    sent, searcher = [], Searcher(runner(run, networks))
    positions = [START, Position.from_numbers(CONNECT4, [3, 3])]
    for five, sendings in (
        (networks[FIVE], 2),
        (networks[FIVE], 2),
        (noise(variant_of(FIVE), 1), 3),
    ):
        networks[FIVE] = five
        found = await asyncio.gather(*(searcher.search(networks[p.rules], p) for p in positions))
        assert found == [(networks[p.rules].near_greedy(p), True) for p in positions]
        assert len(sent) == sendings


async def test_a_job_that_fails_is_run_once(networks):
    def job(network):
        runs.append(network)
        raise KeyError

    runs, run = [], runner(run_here, networks)
    for count in (1, 2):
        with pytest.raises(KeyError):
            await run(FIVE, job)
        assert len(runs) == count


async def test_a_crowd_gets_smaller_searches_and_is_told(networks, monkeypatch):
    def search(network, position, budget):
        budgets.append(budget)
        return {0: 0.0}

    budgets, searcher = [], Searcher(runner(run_here, networks))
    network = networks[FIVE] = replace(networks[FIVE], search=search)
    monkeypatch.setattr(remote_search, "BATCH_TIME", 1e-9)
    assert (await searcher.search(network, START)).full_strength and budgets[-1] == 1
    crowd = await asyncio.gather(*(searcher.search(network, START.play(c)) for c in range(3)))
    assert not any(found.full_strength for found in crowd) and 0 < max(budgets[-3:]) < 1


async def test_nobody_waits_long_for_a_compiler(networks, monkeypatch):
    async def run(job, *arguments):
        await compiled.wait()
        return job(*arguments)

    compiled, searcher, network = asyncio.Event(), Searcher(runner(run, networks)), networks[FIVE]
    unsearched = network.near_greedy(START, budget=0), False
    monkeypatch.setattr(remote_search, "TIMEOUT_AT_START", 0.01)
    for _ in range(2):
        assert await searcher.search(network, START) == unsearched
    compiled.set()
    monkeypatch.setattr(remote_search, "TIMEOUT_AT_START", 3600)
    assert (await searcher.search(network, START)).full_strength
    monkeypatch.setattr(remote_search, "TIMEOUT", 0.01)
    compiled.clear()
    assert await searcher.search(network, START) == unsearched
    compiled.set()


async def test_a_dead_process_costs_strength_unless_the_move_is_forced(networks):
    async def run(*_):
        raise WorkerError("the searcher process died")

    searcher = Searcher(runner(run, networks))
    for columns, full_strength in (([3], False), ([3, 0, 3, 0, 3], True)):
        found = await searcher.search(networks[CONNECT4], Position.from_numbers(CONNECT4, columns))
        assert found.near_greedy and found.full_strength is full_strength
