import asyncio
import os

import pytest

from bot.runtime.clock import DAY, HOUR, MINUTE, SECOND, SteadyClock, wall_clock
from tests.support.faults import opened
from tests.support.people import MANAGE_SERVER, User, duel
from tests.support.table import X_WINS

BOOTED, YEAR = 1_800_000_000_000, 365 * DAY


class Machine:
    def __init__(self, error=0):
        self.uptime, self.error = 0, error
        self.clock = SteadyClock(lambda: self.true + self.error, lambda: self.uptime)

    @property
    def true(self):
        return BOOTED + self.uptime

    def errors_over(self, span):
        """How far off the clock is, read every second."""
        found = set()
        for _ in range(span // SECOND):
            self.uptime += SECOND
            found.add(self.clock() - self.true)
        return found


@pytest.mark.parametrize(
    ("error", "span"),
    [(MINUTE, 7 * SECOND), (YEAR, 7 * SECOND), (3 * YEAR, 50 * MINUTE), (-YEAR, 30 * MINUTE)],
)
def test_a_jump_that_does_not_last_is_never_seen_however_often_it_comes(error, span):
    machine = Machine()
    for machine.error in (error, 0) * 10:
        assert machine.errors_over(span) == {0}


@pytest.mark.parametrize(
    ("error", "span"),
    [(SECOND, 0), (8 * HOUR, MINUTE), (-HOUR, MINUTE), (57 * YEAR, HOUR)],
)
def test_a_change_that_lasts_is_followed(error, span):
    machine = Machine()
    machine.error = error
    machine.errors_over(span)
    assert machine.errors_over(MINUTE) == {error}


@pytest.mark.parametrize(("error", "waits"), [(YEAR, True), (-YEAR, True), (0, False)])
async def test_a_start_long_after_the_last_run_lets_the_clock_be_set(monkeypatch, error, waits):
    machine = Machine(error)

    async def sleep(seconds):
        machine.uptime += seconds * SECOND
        machine.error *= seconds < 7

    monkeypatch.setattr(asyncio, "sleep", sleep)
    await machine.clock.start(last_seen=BOOTED - HOUR)
    assert bool(machine.uptime) == waits and machine.errors_over(MINUTE) == {0}


async def test_a_game_and_its_event_take_no_notice_of_a_year_ahead(launch, standin, tinkertoe):
    (error := tinkertoe.directory / "clock").touch()
    await launch(CLOCK_FILE=error).start()
    ann = User(standin, "Ann", rights=MANAGE_SERVER)
    await ann.command("event start", name="Cup", length="1d")
    os.truncate(error, YEAR // SECOND)
    assert "+2 points" in (await duel(ann, User(standin), X_WINS)).text
    async with opened(tinkertoe) as database:
        dates = "SELECT finished_at FROM games UNION SELECT since FROM allowances"
        assert max(moment for (moment,) in await database.fetch(dates)) <= wall_clock()
