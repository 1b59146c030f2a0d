"""What the player types, from a pipe or at a terminal."""

import asyncio
import os
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from threading import Thread

from bot.cli.streams import CHUNK, read_line

# Shows a prompt, and gives the answer. None is the end of input, or Ctrl-C.
Ask = Callable[[str], Awaitable[str | None]]


async def ask_pipe(prompt: str) -> str | None:
    with suppress(KeyboardInterrupt):
        print(prompt, end="", flush=True)
        if (line := read_line()) is not None:
            return line
    print()
    return None


async def ask_terminal(prompt: str) -> str | None:
    """Leaves the event loop free meanwhile. After None, it must not be asked again."""
    loop, typed = asyncio.get_running_loop(), asyncio.Queue[bytes]()

    def deliver(line: bytes) -> None:
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(typed.put_nowait, line)

    def listen() -> None:
        # A terminal gives one line to a read. A thread left in `sys.stdin` would spoil the exit.
        try:
            deliver(os.read(sys.stdin.fileno(), CHUNK))
        except OSError:
            deliver(b"")

    on_interrupt = signal.signal(signal.SIGINT, lambda *_: deliver(b""))
    try:
        print(prompt, end="", flush=True)
        Thread(target=listen, daemon=True).start()
        line = await typed.get()
    finally:
        signal.signal(signal.SIGINT, on_interrupt)
    if not line:
        print()
    return line.decode(sys.stdin.encoding, "replace").strip() if line else None
