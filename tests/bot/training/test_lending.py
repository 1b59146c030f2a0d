import pickle
from types import SimpleNamespace

import numpy as np

from bot.training.lending import Lender
from learner.game.rules import BOARDS


def total(more, safe):
    return safe.sum() + more


async def test_the_weights_are_sent_only_when_they_have_changed():
    sizes, stored = [], SimpleNamespace(version=1, vector=np.ones(10_000))

    async def run(job, *args):
        sizes.append(len(pickle.dumps(args)))
        return job(*args)

    lend = Lender(run, SimpleNamespace(safe=lambda rules: stored))
    for more in range(3):
        assert await lend(BOARDS["3x3"], total, more) == 10_000 + more
    stored.version, stored.vector = 2, np.zeros(10_000)
    assert await lend(BOARDS["3x3"], total, 3) == 3
    assert sum(size > 10_000 for size in sizes) == 2
