"""Workers, chores, logins and logs."""

import asyncio
import logging
import os
import signal
import time

import pytest

from bot.chat.logins import CrashCount, budget_wait
from bot.runtime.logs import Redacting
from bot.runtime.periodic import repeat
from bot.runtime.workers import Worker, WorkerError
from tests.support.gateway import until


@pytest.mark.parametrize("fate", ["died", "hung", "overran", "failed"])
async def test_a_worker_that_goes_wrong_is_replaced(fate):
    worker = Worker("test", timeout=4 if fate == "overran" else 60, silence=3)
    pid = await worker(os.getpid)
    job = {
        "died": (os._exit, 1),
        "hung": (os.kill, pid, signal.SIGSTOP),
        "overran": (time.sleep, 60),
        "failed": (int, "x"),
    }[fate]
    with pytest.raises(WorkerError, match=fate.replace("overran", "hung")):
        await worker(*job)
    assert (await worker(os.getpid) == pid) == (fate == "failed")
    await worker.close()


async def test_closing_a_busy_worker_fails_its_calls():
    worker = Worker("test", timeout=600)
    await worker(os.getpid)
    calls = asyncio.gather(*(worker(time.sleep, 600) for _ in range(3)), return_exceptions=True)
    await asyncio.sleep(0.05)
    await worker.close()
    assert [type(result) for result in await calls] == [WorkerError] * 3


async def test_a_worker_is_not_given_the_token(monkeypatch):
    monkeypatch.setenv("DISCORD_TOKEN", "secret")
    worker = Worker("test", timeout=60)
    assert await worker(os.getenv, "DISCORD_TOKEN") is None
    await worker.close()


async def test_a_chore_outlives_its_failures_and_logs_a_lasting_one_once(caplog):
    calls = []

    async def step():
        calls.append(None)
        if len(calls) < 4:
            raise OSError("the same again")

    task = asyncio.create_task(repeat("Testing", step, 0.001))
    await until(lambda: len(calls) > 5)
    task.cancel()
    assert caplog.text.count("Testing failed") == 1


def test_the_wait_doubles_with_each_crash_until_a_good_run_or_a_new_token(tmp_path):
    def run(token="token"):
        return CrashCount(tmp_path / "crashes.json", token)

    assert [run().begin(0) for _ in range(12)] == [0, 0, 0, 5, 10, 20, 40, 80, 160, 320, 640, 900]
    assert run().begin(600_000) == 300 and run("new").begin(600_000) == 0
    for _ in range(5):
        (good := run()).begin(0)
    good.clear()
    assert run().begin(0) == 0


def test_a_crash_loop_never_uses_up_the_days_logins():
    remaining, left = 1000, 24 * 3600.0
    while (left := left - 1 - budget_wait(1000, remaining, int(left * 1000), 1)) > 0:
        remaining -= 1
    assert remaining >= 0


def test_secrets_are_blanked_in_messages_and_tracebacks():
    error = OSError("abc.def /webhooks/1/xyz/messages postgresql://me:pw@host/db")
    record = logging.makeLogRecord(
        {"msg": "sent %s", "args": ("abc.def",), "exc_info": (OSError, error, None)}
    )
    text = Redacting("abc.def").format(record)
    assert "sent [token]" in text and not any(secret in text for secret in ("abc.def", "xyz", "pw"))
