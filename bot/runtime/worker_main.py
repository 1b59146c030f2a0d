"""The child's side of a `Worker`: it runs the calls that it is sent, and beats while it works."""

import os
import pickle
import queue
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from typing import BinaryIO

HEADER = 8
HEARTBEAT = 1.0
PACE = 0.05


def frame(payload: bytes) -> bytes:
    return len(payload).to_bytes(HEADER) + payload


def _take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Moves the parent's pipes off the standard descriptors, where libraries would touch them.

    On Windows, loading numpy waits for ever if a thread is reading descriptor 0 (numpy#24290).
    """
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return requests, replies


def _serve(share: float, nice: int) -> None:
    requests, replies = _take_pipes()
    waiting: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    writing, working = threading.Lock(), threading.Event()
    checkpoint = time.monotonic(), 0.0

    def send(payload: bytes) -> None:
        with writing, suppress(OSError):
            replies.write(frame(payload))
            replies.flush()

    def listen() -> None:
        while header := requests.read(HEADER):
            request = requests.read(length := int.from_bytes(header))
            if len(request) == length:
                waiting.put(request)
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

    # On Windows the parent sets the priority. It has no such timer, so the rest follows the job.
    if sys.platform != "win32":
        os.nice(nice)
        if share < 1:
            signal.signal(signal.SIGPROF, keep_to_share)
            signal.setitimer(signal.ITIMER_PROF, PACE, PACE)
    for thread in (listen, beat):
        threading.Thread(target=thread, daemon=True).start()
    while True:
        request = waiting.get()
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
