from argparse import Namespace

from bot.app.tasks import PeriodicTasks
from bot.runtime.clock import MINUTE
from tests.support.table import X_WINS


async def test_the_log_says_what_was_played_and_learned_after_a_minute_and_then_hourly(
    table, settings, caplog
):
    caplog.set_level("INFO", "bot.app")
    periodic = PeriodicTasks(settings, Namespace(context=table.context), None, None)
    for games, wait in ((2, MINUTE), (1, 30 * MINUTE), (0, 30 * MINUTE)):
        for _ in range(games):
            await table.duel(X_WINS)
        table.now += wait
        await periodic.report()
    first, second = caplog.messages
    assert "last 1 min: 2. " in first and "last 60 min: 1. " in second and "self-play" in second
