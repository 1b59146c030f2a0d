import pytest

from bot.errors import RefusedError
from bot.runtime.clock import DAY
from bot.storage.puzzles import State
from learner.puzzles import solutions
from tests.support.table import ANN


async def test_puzzle_streaks_grow_by_the_day_and_break_on_a_gap(table):
    puzzles, streaks = table.services.puzzles, []
    for gap in (1, 1, 2):
        table.now += gap * DAY
        progress = await puzzles.progress(ANN.id)
        while progress.attempt.state is State.OPEN:
            click = (
                ANN.id,
                progress.daily.day,
                len(progress.attempt.moves),
                solutions(progress.remaining)[0],
            )
            progress = await puzzles.answer(*click)
            assert await puzzles.answer(*click) == progress
        streaks.append((progress.attempt.streak, progress.attempt.best_streak))
    assert streaks == [(1, 1), (2, 2), (1, 2)]
    table.now += DAY
    with pytest.raises(RefusedError, match="old_puzzle"):
        await puzzles.answer(*click)
