"""The child's side of a `Worker`: it runs the calls that it is sent, and beats while it works."""

import ctypes
import os
import pickle
import platform
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from typing import IO

HEARTBEAT = "still working"
# Seconds between two heartbeats, and of CPU time between two rests.
BEAT_EVERY, REST_EVERY = 0.25, 0.05
# From glibc's malloc.h.
M_MMAP_THRESHOLD = -3


def return_freed_weights() -> None:
    """Once glibc has freed one array of weights, each thread would keep such blocks for good."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, 2**20)


def send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe, protocol=5)  # the first that does not copy an array to send it
    pipe.flush()


def _has_compiled() -> bool:
    compiler = sys.modules.get("learner.compiler")  # importing it would load numba
    return bool(compiler and compiler.has_compiled())


class Throttle:
    """Keeps this process to a share of one core, by sleeping."""

    def __init__(self, share: float) -> None:
        self._share = share
        self._rested_at = time.monotonic()
        self._cpu_then = 0.0
        # Windows has no such timer, so there the rest only follows each job.
        if share < 1 and sys.platform != "win32":
            signal.signal(signal.SIGPROF, lambda *_: self.rest())
            signal.setitimer(signal.ITIMER_PROF, REST_EVERY, REST_EVERY)

    def forget_idle_time(self) -> None:
        self._rested_at = time.monotonic()

    def rest(self) -> None:
        if self._share < 1:
            cpu = time.process_time()
            due = (cpu - self._cpu_then) / self._share
            time.sleep(max(0, due - (time.monotonic() - self._rested_at)))
            self._rested_at, self._cpu_then = time.monotonic(), cpu


class Child:
    """Answers each call with the fields of `workers.WorkerReply`, until its pipes close."""

    def __init__(self, share: float) -> None:
        # The pipes are moved off the standard descriptors, where libraries would touch them.
        self._requests = os.fdopen(os.dup(0), "rb")
        self._replies = os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._writing = threading.Lock()
        self._working = threading.Event()
        self._throttle = Throttle(share)

    def serve(self) -> None:
        threading.Thread(target=self._beat, daemon=True).start()
        with suppress(EOFError, pickle.UnpicklingError):  # the parent went while it was sending
            while self._requests.peek():
                self._working.set()
                self._throttle.forget_idle_time()
                self._send(self._answer())
                self._working.clear()
        os._exit(0)

    def _answer(self) -> tuple[object, str, bool]:
        job, args, kwargs = pickle.load(self._requests)
        try:
            return job(*args, **kwargs), "", _has_compiled()
        except Exception:
            return None, traceback.format_exc(), False
        finally:
            self._throttle.rest()

    def _beat(self) -> None:
        while self._working.wait():
            time.sleep(BEAT_EVERY)
            self._send(HEARTBEAT)

    def _send(self, message: object) -> None:
        try:
            with self._writing:
                send(self._replies, message)
        except OSError:  # the parent has gone
            os._exit(0)


if __name__ == "__main__":
    _name, share, nice = sys.argv[1:]  # the name is there for `ps`
    if sys.platform != "win32":  # where the parent has set the priority
        os.nice(int(nice))
    return_freed_weights()
    Child(float(share)).serve()
