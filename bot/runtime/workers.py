"""Child processes for heavy work, so that it never holds up a click.

Calls and results are pickled over pipes. The child exits when its pipes close, so it cannot outlive
its parent, even one that is killed. `ProcessPoolExecutor`'s do, and it cannot end a job in hand.
"""

import asyncio
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial
from hashlib import blake2b
from typing import Any, ParamSpec, Protocol, TypeVar, cast

from bot.errors import RefusedError, TinkertoeError
from bot.runtime import worker_main
from bot.runtime.queues import PersonLimiter

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Seconds after which a worker is ended: with no work, and with no heartbeat.
IDLE_LIFE, SILENCE = 60.0, 20.0
# The last is from a pipe that was closed on this side.
BROKEN_PIPE = OSError, EOFError, pickle.UnpicklingError, ValueError
LONGEST_QUEUE = 200
RESULT_LIFE = 60.0
RESULTS_KEPT = 64


class Runner(Protocol):
    """Where a job runs: in a `Worker`, or with `run_here`."""

    async def __call__(
        self, job: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result: ...


async def run_here(
    job: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    return job(*args, **kwargs)


# For a job that starts an event loop of its own.
run_in_thread = cast(Runner, asyncio.to_thread)


class SharedRunner:
    """A runner that people take turns at. Equal jobs are done once, so jobs must be pure."""

    def __init__(self, run: Runner) -> None:
        self._run = run
        self._turns = PersonLimiter()
        self._recent: dict[bytes, asyncio.Future[Any]] = {}

    def on_behalf_of(self, person: str) -> Runner:
        async def run(
            job: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
        ) -> Result:
            key = blake2b(pickle.dumps((job, args, kwargs))).digest()
            is_known = key in self._recent
            async with nullcontext() if is_known else self._turns.take(person, key):
                if key not in self._recent:
                    self._recent[key] = asyncio.ensure_future(self._run(job, *args, **kwargs))
                    self._recent[key].add_done_callback(partial(self._keep_briefly, key))
                # One caller who gives up must not cancel it for the others.
                return cast(Result, await asyncio.shield(self._recent[key]))

        return run

    def _keep_briefly(self, key: bytes, job: asyncio.Future[Any]) -> None:
        if job.cancelled() or job.exception():
            self._recent.pop(key, None)
        else:
            job.get_loop().call_later(RESULT_LIFE, self._recent.pop, key, None)
        for old in [old for old, kept in self._recent.items() if kept.done()][:-RESULTS_KEPT]:
            del self._recent[old]


class WorkerError(TinkertoeError):
    """The child died, hung or failed. The next call starts a new one."""


def _apart_from_parent(nice: int) -> dict[str, Any]:
    """Ctrl-C is for the parent, which then ends the child."""
    if sys.platform == "win32":
        priority = subprocess.BELOW_NORMAL_PRIORITY_CLASS if nice else 0
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | priority}
    return {"process_group": 0}


class Worker:
    """Runs one call at a time, within a share of one core. It lives only while it is needed."""

    def __init__(
        self, name: str, timeout: float, share: float = 1, nice: int = 0, idle: float = IDLE_LIFE
    ) -> None:
        self._name, self._share, self._nice = name, share, nice
        self._timeout, self._idle_life = timeout / share, idle
        # It pickles straight to and from the pipes, so large weights are not held twice.
        self._thread = ThreadPoolExecutor(1)
        self._lock = asyncio.Lock()
        self._queued = 0
        self._closed = False
        self._idle: asyncio.TimerHandle | None = None
        self._process: subprocess.Popen[bytes] | None = None

    async def __call__(
        self, job: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        if self._queued >= LONGEST_QUEUE:
            raise RefusedError("refused.busy")
        self._queued += 1
        if self._idle:
            self._idle.cancel()
        try:
            async with self._lock:
                result, failure, is_spent = await self._exchange((job, args, kwargs))
                if is_spent:
                    self._kill()
        finally:
            self._queued -= 1
            if not self._queued:
                self._idle = asyncio.get_running_loop().call_later(self._idle_life, self._kill)
        if failure:
            raise WorkerError(f"the {self._name} process failed:\n{failure}")
        return cast(Result, result)

    async def _exchange(self, request: object) -> worker_main.Reply:
        if self._closed:
            raise WorkerError(f"the {self._name} process has been closed")
        try:
            if not self._process or self._process.poll() is not None:
                self._kill()
                self._process = self._start()
            requests, replies, reply = self._process.stdin, self._process.stdout, None
            async with asyncio.timeout(self._timeout):
                await self._in_thread(worker_main.send, requests, request)
                while reply is None:  # a heartbeat
                    reply = await self._in_thread(pickle.load, replies)
                return cast(worker_main.Reply, reply)
        except BaseException as error:
            self._kill()
            if isinstance(error, BROKEN_PIPE):
                fate = "hung" if isinstance(error, TimeoutError) else "died"
                raise WorkerError(f"the {self._name} process {fate}") from error
            raise

    async def _in_thread(self, work: Callable[..., Any], *args: object) -> Any:
        async with asyncio.timeout(SILENCE):
            return await asyncio.wrap_future(self._thread.submit(work, *args))

    def _start(self) -> subprocess.Popen[bytes]:
        secrets = "DISCORD_TOKEN", "DATABASE_URL"
        environment = {name: value for name, value in os.environ.items() if name not in secrets}
        arguments = worker_main.__name__, self._name, str(self._share), str(self._nice)
        return subprocess.Popen(
            [sys.executable, "-P", "-m", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment | {"OPENBLAS_NUM_THREADS": "1"},
            **_apart_from_parent(self._nice),
        )

    def _kill(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            self._thread.submit(process.communicate)

    async def close(self) -> None:
        """Ends the child for good. The call in hand, and any that wait, fail at once."""
        self._closed = True
        self._kill()
        await asyncio.wrap_future(self._thread.submit(int))  # it comes after the child's end
