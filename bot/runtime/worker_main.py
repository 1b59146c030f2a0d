"""The child's side of a `Worker`: it runs the calls that it is sent, and beats while it works."""

import os
import pickle
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from typing import IO, Any

HEARTBEAT = 0.25
PACE = 0.05

# A result or a traceback, and whether the process is better replaced.
Reply = tuple[Any, str, bool]


def send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _has_compiled() -> bool:
    """That leaves 30 MB in use, which a new process that loads the same code does not need."""
    compiler = sys.modules.get("learner.compiler")
    return bool(compiler and compiler.has_compiled())


def _serve(share: float, nice: int) -> None:
    # The pipes are moved off the standard descriptors, where libraries would touch them.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    writing, working = threading.Lock(), threading.Event()
    checkpoint = time.monotonic(), 0.0

    def reply(message: object) -> None:
        try:
            with writing:
                send(replies, message)
        except OSError:  # the parent has gone
            os._exit(0)

    def beat() -> None:
        while working.wait():
            time.sleep(HEARTBEAT)
            reply(None)

    def keep_to_share(*_: object) -> None:
        nonlocal checkpoint
        (wall, cpu), cpu_now = checkpoint, time.process_time()
        time.sleep(max(0, (cpu_now - cpu) / share - (time.monotonic() - wall)))
        checkpoint = time.monotonic(), cpu_now

    def answer() -> Reply:
        job, args, kwargs = pickle.load(requests)
        try:
            return job(*args, **kwargs), "", _has_compiled()
        except Exception:
            return None, traceback.format_exc(), False
        finally:
            if share < 1:
                keep_to_share()

    # On Windows the parent sets the priority. It has no such timer, so the rest follows the job.
    if sys.platform != "win32":
        os.nice(nice)
        if share < 1:
            signal.signal(signal.SIGPROF, keep_to_share)
            signal.setitimer(signal.ITIMER_PROF, PACE, PACE)
    threading.Thread(target=beat, daemon=True).start()
    with suppress(EOFError, pickle.UnpicklingError):  # the parent went while it was sending
        while requests.peek():
            working.set()
            checkpoint = time.monotonic(), checkpoint[1]
            reply(answer())
            working.clear()
    os._exit(0)


if __name__ == "__main__":
    _serve(float(sys.argv[2]), int(sys.argv[3]))
