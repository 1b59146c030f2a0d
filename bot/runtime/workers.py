"""Child processes for heavy work, so that it never holds up a click.

Calls and results are pickled over the child's standard input and output. The child exits when
its input closes, so it cannot outlive its parent, even one that is killed.
"""

import asyncio
import os
import pickle
import queue
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import ParamSpec, Protocol, TypeVar, cast

from bot.errors import RefusedError, TinkertoeError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

HEADER = 8
HEARTBEAT = 1.0
IDLE_LIFE = 60.0
LONGEST_QUEUE = 200
PACE = 0.05


class Runner(Protocol):
    """Where a job runs: in a `Worker`, or with `run_here`."""

    async def __call__(
        self, job: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result: ...


async def run_here(
    job: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    return job(*args, **kwargs)


class SharedRunner:
    """A runner that people take turns at."""

    def __init__(self, run: Runner) -> None:
        self._run = run

    def on_behalf_of(self, person: str) -> Runner:
        return self._run


class WorkerError(TinkertoeError):
    """The child died, hung or failed. The next call starts a new one."""


def _frame(payload: bytes) -> bytes:
    return len(payload).to_bytes(HEADER) + payload


class Worker:
    """Runs one call at a time, within a share of one core. It starts on demand."""

    def __init__(
        self, name: str, timeout: float, share: float = 1, nice: int = 0, silence: float = 20
    ) -> None:
        self._command = [sys.executable, "-P", "-m", __name__, name, str(share), str(nice)]
        self._name = name
        self._timeout = timeout / share
        self._silence = silence
        self._lock = asyncio.Lock()
        self._queued = 0
        self._closed = False
        self._last_used = 0.0
        self._process: asyncio.subprocess.Process | None = None

    async def __call__(
        self, job: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        if self._queued >= LONGEST_QUEUE:
            raise RefusedError("refused.busy")
        self._queued += 1
        try:
            async with self._lock:
                succeeded, result = await self._exchange(pickle.dumps((job, args, kwargs)))
        finally:
            self._queued -= 1
            self._last_used = time.monotonic()
        if not succeeded:
            raise WorkerError(f"the {self._name} process failed:\n{result}")
        return cast(Result, result)

    async def _exchange(self, request: bytes) -> tuple[bool, object]:
        if self._closed:
            raise WorkerError(f"the {self._name} process has been closed")
        try:
            if self._process is None or self._process.returncode is not None:
                self._process = await self._start()
            assert self._process.stdin and self._process.stdout
            self._process.stdin.write(_frame(request))
            async with asyncio.timeout(self._timeout):
                length = 0
                while not length:  # an empty frame is a heartbeat
                    async with asyncio.timeout(self._silence):
                        length = int.from_bytes(await self._process.stdout.readexactly(HEADER))
                return cast(
                    tuple[bool, object],
                    pickle.loads(await self._process.stdout.readexactly(length)),
                )
        except BaseException as error:
            await self._stop()
            if isinstance(error, OSError | EOFError):
                fate = "hung" if isinstance(error, TimeoutError) else "died"
                raise WorkerError(f"the {self._name} process {fate}") from error
            raise

    async def _start(self) -> asyncio.subprocess.Process:
        secrets = "DISCORD_TOKEN", "DATABASE_URL"
        environment = {name: value for name, value in os.environ.items() if name not in secrets}
        return await asyncio.create_subprocess_exec(
            *self._command,
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env=environment | {"OPENBLAS_NUM_THREADS": "1"},
            process_group=0,  # Ctrl-C is for the parent, which then ends the child
        )

    async def stop_if_idle(self) -> None:
        if not self._queued and time.monotonic() - self._last_used > IDLE_LIFE:
            await self._stop()

    async def close(self) -> None:
        """Ends the child for good. The call in hand, and any that wait, fail at once."""
        self._closed = True
        self._kill()
        async with self._lock:
            await self._stop()

    def _kill(self) -> None:
        with suppress(ProcessLookupError):
            if self._process:
                self._process.kill()

    async def _stop(self) -> None:
        self._kill()
        process, self._process = self._process, None
        if process:
            await process.communicate()


def _serve(share: float, nice: int) -> None:
    """The child's side."""
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    sys.stdout = sys.stderr
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    writing, working = threading.Lock(), threading.Event()
    checkpoint = time.monotonic(), 0.0

    def send(payload: bytes) -> None:
        with writing, suppress(OSError):
            replies.write(_frame(payload))
            replies.flush()

    def listen() -> None:
        while header := sys.stdin.buffer.read(HEADER):
            request = sys.stdin.buffer.read(length := int.from_bytes(header))
            if len(request) == length:
                requests.put(request)
        os._exit(0)

    def beat() -> None:
        while working.wait():
            send(b"")
            time.sleep(HEARTBEAT)

    def keep_to_share(*_: object) -> None:
        nonlocal checkpoint
        (wall, cpu), cpu_now = checkpoint, time.process_time()
        time.sleep(max(0, (cpu_now - cpu) / share - (time.monotonic() - wall)))
        checkpoint = time.monotonic(), cpu_now

    # Windows has neither priorities nor timers of this kind; there the rest comes after the job.
    if sys.platform != "win32":
        os.nice(nice)
        if share < 1:
            signal.signal(signal.SIGPROF, keep_to_share)
            signal.setitimer(signal.ITIMER_PROF, PACE, PACE)
    for thread in (listen, beat):
        threading.Thread(target=thread, daemon=True).start()
    while True:
        request = requests.get()
        working.set()
        checkpoint = time.monotonic(), checkpoint[1]
        try:
            job, args, kwargs = pickle.loads(request)
            reply = pickle.dumps((True, job(*args, **kwargs)))
        except Exception:
            reply = pickle.dumps((False, traceback.format_exc()))
        if share < 1:
            keep_to_share()
        working.clear()
        send(reply)


if __name__ == "__main__":
    _serve(float(sys.argv[2]), int(sys.argv[3]))
