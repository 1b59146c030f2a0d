"""Lending the network in play to a worker. It is large, so the worker keeps it until it changes."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from bot.runtime.workers import Runner
from bot.training.in_play import WeightsInPlay
from learner.game.rules import Rules
from learner.ntuple.network import Network
from learner.variants import variant_of

Result = TypeVar("Result")
Label = tuple[int, int]

# In the worker.
_kept: dict[Rules, tuple[Label, Network]] = {}


class Lender(NamedTuple):
    run: Runner
    in_play: WeightsInPlay

    async def __call__(self, rules: Rules, job: Callable[..., Result], *args: Any) -> Result:
        """Runs `job(*args, network=…)`."""
        if not variant_of(rules):
            return await self.run(job, *args)
        stored, network = self.in_play.champion(rules), self.in_play.network(rules)
        label = stored.version, id(stored.vector)
        done = await self.run(_if_kept, rules, label, job, args)
        return done[0] if done else await self.run(_keeping, network, label, job, args)


def _if_kept(rules: Rules, label: Label, job: Callable[..., Result], args: Any) -> list[Result]:
    """No result if this process does not have those weights."""
    kept_label, network = _kept.get(rules, (None, None))
    return [job(*args, network=network)] if kept_label == label else []


def _keeping(network: Network, label: Label, job: Callable[..., Result], args: Any) -> Result:
    _kept[network.rules] = label, network
    return job(*args, network=network)
