"""Jobs that need the network in play. It is large, so a worker caches it until it changes."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from bot.runtime.workers import Runner
from bot.training.in_play import WeightsInPlay
from learner.game.rules import Rules
from learner.ntuple.network import Network
from learner.variants import variant_of

Result = TypeVar("Result")
# Tells one set of weights from another. After a restore, a version number alone would not.
Label = tuple[int, int]

# In the worker.
_cache: dict[Rules, tuple[Label, Network]] = {}


class CacheMiss:
    """A worker's answer when it does not have the weights that a job needs."""


class NetworkRunner(NamedTuple):
    run: Runner
    in_play: WeightsInPlay

    async def __call__(self, rules: Rules, job: Callable[..., Result], *args: Any) -> Result:
        """Runs `job(*args, network=…)`, or `job(*args)` on a board that has no network."""
        if not variant_of(rules):
            return await self.run(job, *args)
        champion, network = self.in_play.champion(rules), self.in_play.network(rules)
        label = champion.version, id(champion.vector)
        result = await self.run(_run_if_cached, job, args, rules, label)
        if isinstance(result, CacheMiss):
            return await self.run(_cache_and_run, job, args, network, label)
        return result


def _run_if_cached(
    job: Callable[..., Result], args: Any, rules: Rules, label: Label
) -> Result | CacheMiss:
    cached_label, network = _cache.get(rules, (None, None))
    return job(*args, network=network) if cached_label == label else CacheMiss()


def _cache_and_run(job: Callable[..., Result], args: Any, network: Network, label: Label) -> Result:
    _cache[network.rules] = label, network
    return job(*args, network=network)
