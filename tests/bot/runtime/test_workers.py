"""Workers, periodic tasks and logs."""

import asyncio
import logging
import os
import signal
import time

import psutil
import pytest

from bot.errors import RefusedError
from bot.runtime.clock import repeat
from bot.runtime.logs import Redacting
from bot.runtime.queues import MOST_AT_ONCE
from bot.runtime.workers import RESULTS_KEPT, SharedRunner, Worker, WorkerError
from tests.support.gateway import until


@pytest.mark.parametrize("fate", ["died", "hung", "overran", "failed"])
async def test_a_worker_that_goes_wrong_is_replaced(fate):
    worker = Worker("test", timeout=60)
    pid = await worker(os.getpid)
    job = {
        "died": (os._exit, 1),
        "hung": (os.kill, pid, signal.SIGSTOP),
        "overran": (time.sleep, 60),
        "failed": (int, "x"),
    }[fate]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("bot.runtime.workers.SILENCE", 0.1 if fate == "hung" else 60)
        patch.setattr(worker, "_timeout", 0.1 if fate == "overran" else 60)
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


async def test_an_idle_worker_ends_and_the_next_call_starts_another():
    worker = Worker("test", timeout=60, idle=0.01)
    await asyncio.gather(worker(os.getpid), worker(time.sleep, 0.1))
    pid = await worker(os.getpid)
    await until(lambda: not psutil.pid_exists(pid))
    assert await worker(os.getpid) != pid
    await worker.close()


async def test_a_worker_that_has_compiled_is_replaced_by_one_that_loads_the_code(
    monkeypatch, tmp_path
):
    (tmp_path / "sums.py").write_text(
        "import os, learner.compiler\n"
        "def one(): return 1\n"
        "def pid(): return os.getpid() * learner.compiler.kernel(one)()\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    worker = Worker("test", timeout=200)
    first, second, third = [await worker(eval, "__import__('sums').pid()") for _ in range(3)]
    assert first != second == third
    await worker.close()


async def test_a_worker_is_kept_from_the_token_its_own_pipes_and_ctrl_c(monkeypatch):
    monkeypatch.setenv("DISCORD_TOKEN", "secret")
    worker = Worker("test", timeout=60)
    assert await worker(os.getenv, "DISCORD_TOKEN") is None
    assert await worker(os.read, 0, 1) == b""
    assert await worker(os.write, 1, b"stray output") == 12
    assert await worker(os.getpgrp) != os.getpgrp()
    await worker.close()


class Bench:
    """A runner that does one job at a time, in the order that they came, as a worker does."""

    def __init__(self):
        self.done, self._lock = [], asyncio.Lock()

    async def __call__(self, job, *arguments):
        async with self._lock:
            await asyncio.sleep(0.005)
            self.done += arguments
            return job(*arguments)


async def test_people_take_turns_and_one_cannot_queue_without_end():
    shared = SharedRunner(bench := Bench())
    asked = [("ann", f"a{n}") for n in range(150)] + [("ben", "b0"), ("ben", "b1"), ("cat", "a4")]
    results = await asyncio.gather(
        *(shared.on_behalf_of(person)(str, job) for person, job in asked), return_exceptions=True
    )
    assert bench.done == ["a0", "b0", "a4", "a1", "b1", "a2", "a3"]
    assert sum(isinstance(result, RefusedError) for result in results) == 150 - MOST_AT_ONCE
    assert await shared.on_behalf_of("ann")(str, "later") == "later"


async def test_equal_jobs_are_done_once_while_they_run_and_just_after(monkeypatch):
    monkeypatch.setattr("bot.runtime.workers.RESULT_LIFE", 0.2)
    run = SharedRunner(bench := Bench()).on_behalf_of("ann")
    jobs = [asyncio.create_task(run(str, job)) for job in ["first"] * 75 + ["second"] * 75]
    await asyncio.sleep(0)
    jobs[0].cancel()
    assert await asyncio.gather(*jobs[1:]) == ["first"] * 74 + ["second"] * 75
    assert await run(str, "second") == "second" and bench.done == ["first", "second"]
    await asyncio.sleep(0.25)
    assert await run(str, "second") and len(bench.done) == 3


async def test_a_failure_is_not_kept_and_few_results_are():
    run = SharedRunner(bench := Bench()).on_behalf_of("ann")
    for _ in range(2):
        with pytest.raises(ValueError, match="invalid"):
            await run(int, "x")
    for number in [*range(RESULTS_KEPT + 1), 0]:
        await run(int, number)
    assert bench.done.count("x") == bench.done.count(0) == 2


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


def test_secrets_are_blanked_in_messages_and_tracebacks():
    error = OSError("abc.def /webhooks/1/xyz/messages postgresql://me:pw@host/db")
    record = logging.makeLogRecord(
        {"msg": "sent %s", "args": ("abc.def",), "exc_info": (OSError, error, None)}
    )
    text = Redacting("abc.def").format(record)
    assert "sent [token]" in text and not any(secret in text for secret in ("abc.def", "xyz", "pw"))
