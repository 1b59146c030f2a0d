"""Lending the weights in play to a worker. They are large, so it keeps them until they change."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from bot.runtime.workers import Runner, WorkerError
from bot.training.in_play import WeightsInPlay
from learner.game.rules import Rules
from learner.lms import Weights
from learner.variants import variant_of

Result = TypeVar("Result")
Label = tuple[int, int]

# In the worker.
_kept: dict[Rules, dict[Label, Weights]] = {}


class Lender(NamedTuple):
    run: Runner
    in_play: WeightsInPlay

    async def __call__(self, rules: Rules, job: Callable[..., Result], *args: Any) -> Result:
        """Runs `job(*args, safe=weights)`."""
        if not variant_of(rules):
            return await self.run(job, *args)
        stored = self.in_play.safe(rules)
        label = stored.version, id(stored.vector)
        try:
            return await self.run(_with_weights, rules, label, None, job, args)
        except (KeyError, WorkerError):  # the worker does not have these yet
            return await self.run(_with_weights, rules, label, stored.vector, job, args)


def _with_weights(
    rules: Rules, label: Label, sent: Weights | None, job: Callable[..., Result], args: Any
) -> Result:
    if sent is not None:
        _kept[rules] = {label: sent}
    return job(*args, safe=_kept[rules][label])
