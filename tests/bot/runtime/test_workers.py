"""Workers, periodic tasks and logs."""

import asyncio
import logging
import os
import signal
import time
from functools import partial

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.errors import RefusedError
from bot.runtime.clock import repeat
from bot.runtime.fair_queue import LONGEST_QUEUE, FairQueue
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
    # Ann was first, but the others wait for only one of her jobs. One that two want is done once.
    assert {"b0", "a4"} <= set(bench.done[:3]) and bench.done.index("b1") < bench.done.index("a3")
    assert len(bench.done) == len(set(bench.done)) and results[-3:] == ["b0", "b1", "a4"]
    assert sum(isinstance(result, RefusedError) for result in results) == 150 - MOST_AT_ONCE
    assert await shared.on_behalf_of("ann")(str, "later") == "later"


async def test_a_flood_of_slow_jobs_holds_up_no_other_kind_not_even_the_askers_own():
    worker = Worker("test", timeout=60)
    shared = SharedRunner(worker)
    await worker(os.getpid)
    slow = [
        asyncio.create_task(shared.on_behalf_of(f"p{n}")(partial(time.sleep, 1 + n / 1e6)))
        for n in range(LONGEST_QUEUE + 1)
    ]
    with pytest.raises(RefusedError, match="busy"):
        await slow.pop()
    quick = [shared.on_behalf_of(f"p{90 + n}")(partial(str, n)) for n in range(10)]
    assert await asyncio.gather(*quick) == list("0123456789")
    assert sum(job.done() for job in slow) == 1
    await worker.close()
    await asyncio.gather(*slow, return_exceptions=True)


@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 8) | st.none()), max_size=12))
def test_jobs_take_turns_in_each_kinds_order_whoever_gives_up(jobs):
    queue, running, done = FairQueue(), [], []

    async def work(number, kind):
        async with queue.turn(kind):
            assert not running
            running.append(number)
            try:
                await asyncio.sleep(0)
                done.append(number)
            finally:
                running.clear()

    async def main():
        tasks = [asyncio.create_task(work(n, kind)) for n, (kind, _) in enumerate(jobs)]
        for step in range(50):
            await asyncio.sleep(0)
            for task, (_, gives_up_at) in zip(tasks, jobs, strict=True):
                if gives_up_at == step:
                    task.cancel()
        assert all(task.done() and (task.cancelled() or not task.exception()) for task in tasks)

    asyncio.run(main())
    assert queue.is_empty and {n for n, job in enumerate(jobs) if job[1] is None} <= set(done)
    for kind in "abc":
        assert (of_kind := [n for n in done if jobs[n][0] == kind]) == sorted(of_kind)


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
