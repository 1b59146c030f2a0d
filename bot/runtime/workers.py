"""Child processes for heavy work, so that it never holds up a click.

Calls and results are pickled over pipes. The child exits when its pipes close, so it cannot outlive
its parent, even one that is killed. `ProcessPoolExecutor`'s do, and it cannot end a job in hand.
"""

import asyncio
import os
import pickle
import subprocess
import sys
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from hashlib import blake2b
from typing import Any, NamedTuple, ParamSpec, Protocol, TypeVar, cast

from bot.errors import TinkertoeError
from bot.runtime import worker_main
from bot.runtime.fair_queue import FairQueue
from bot.runtime.queues import PersonLimiter

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Seconds after which a worker is ended: with no work, and with no heartbeat.
IDLE_LIFE, SILENCE = 60.0, 20.0
# The last is from a pipe that was closed on this side.
BROKEN_PIPE = OSError, EOFError, pickle.UnpicklingError, ValueError
# A shared result is kept for so many seconds, if it is among the latest few.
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


def kind_of(job: Callable[..., object], args: Sequence[object]) -> tuple[str, ...]:
    """The names of a job's function, and of any that it is given to run."""
    names = []
    for function in filter(callable, (job, *args)):
        while isinstance(function, partial):
            function = function.func
        named = function if hasattr(function, "__qualname__") else type(function)
        names.append(f"{getattr(named, '__module__', '')}.{named.__qualname__}")
    return tuple(names)


class SharedRunner:
    """A runner that people take turns at. Equal jobs are done once, so jobs must be pure."""

    def __init__(self, run: Runner) -> None:
        self._run = run
        self._turns = PersonLimiter()
        self._recent: dict[bytes, asyncio.Future[Any]] = {}

    def on_behalf_of(self, person: str) -> Runner:
        """A person's jobs of one kind go one at a time."""

        async def run(
            job: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
        ) -> Result:
            key = blake2b(pickle.dumps((job, args, kwargs), protocol=5)).digest()
            start = partial(self._run, job, *args, **kwargs)
            if key in self._recent:
                return cast(Result, await self._result(key, start))
            async with self._turns.take(f"{person} {kind_of(job, args)}", key):
                return cast(Result, await self._result(key, start))

        return run

    async def _result(self, key: bytes, start: Callable[[], Awaitable[object]]) -> object:
        """Starts the job, unless an equal one is running or has just run."""
        if key not in self._recent:
            self._recent[key] = asyncio.ensure_future(start())
            self._recent[key].add_done_callback(partial(self._keep_briefly, key))
        # One caller who gives up must not cancel it for the others.
        return await asyncio.shield(self._recent[key])

    def _keep_briefly(self, key: bytes, job: asyncio.Future[Any]) -> None:
        if job.cancelled() or job.exception():
            self._recent.pop(key, None)
        else:
            job.get_loop().call_later(RESULT_LIFE, self._recent.pop, key, None)
        finished = [other for other, kept in self._recent.items() if kept.done()]
        for oldest in finished[:-RESULTS_KEPT]:
            del self._recent[oldest]


class WorkerError(TinkertoeError):
    """The child died, hung or failed. The next call starts a new one."""


class WorkerReply(NamedTuple):
    """The child's answer to a call."""

    result: object
    traceback: str
    # Compiling leaves 30 MB in use, which a new process that loads the code does not need.
    has_compiled: bool


def _apart_from_parent(nice: int) -> dict[str, Any]:
    """Ctrl-C is for the parent, which then ends the child."""
    if sys.platform == "win32":
        priority = subprocess.BELOW_NORMAL_PRIORITY_CLASS if nice else 0
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | priority}
    return {"process_group": 0}


class Worker:
    """A child process that runs one call at a time, within `share` of one core.

    It starts at the first call, and ends after `idle` seconds without one.
    """

    def __init__(
        self, name: str, timeout: float, share: float = 1, nice: int = 0, idle: float = IDLE_LIFE
    ) -> None:
        self._name, self._share, self._nice = name, share, nice
        self._timeout, self._idle_life = timeout / share, idle
        # It pickles straight to and from the pipes, so large weights are not held twice.
        self._thread = ThreadPoolExecutor(1)
        self._queue = FairQueue()
        self._closed = False
        self._idle: asyncio.TimerHandle | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._reaping: Future[Any] | None = None

    async def __call__(
        self, job: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        if self._idle:
            self._idle.cancel()
        try:
            async with self._queue.turn(kind_of(job, args)):
                reply = await self._exchange((job, args, kwargs))
                if reply.has_compiled:
                    self._kill()
        finally:
            if self._queue.is_empty:
                self._idle = asyncio.get_running_loop().call_later(self._idle_life, self._kill)
        if reply.traceback:
            raise WorkerError(f"the {self._name} process failed:\n{reply.traceback}")
        return cast(Result, reply.result)

    async def _exchange(self, request: object) -> WorkerReply:
        if self._closed:
            raise WorkerError(f"the {self._name} process has been closed")
        try:
            if not self._process or self._process.poll() is not None:
                self._kill()
                self._process = self._start()
            requests, replies = self._process.stdin, self._process.stdout
            async with asyncio.timeout(self._timeout):
                await self._in_thread(worker_main.send, requests, request)
                while True:
                    message = await self._in_thread(pickle.load, replies)
                    if message != worker_main.HEARTBEAT:
                        return WorkerReply(*message)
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
        if self._process:
            self._process.kill()
            # In the thread, it comes after any read of the pipes that is still under way.
            self._reaping = self._thread.submit(self._process.communicate)
            self._process = None

    async def close(self) -> None:
        """Ends the child for good. The call in hand, and any that wait, fail at once."""
        self._closed = True
        self._kill()
        if self._reaping:
            with suppress(*BROKEN_PIPE):
                await asyncio.wrap_future(self._reaping)
