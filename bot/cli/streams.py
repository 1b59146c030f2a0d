"""Reading lines, from a pipe or a terminal, and writing pictures."""

import asyncio
import os
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from threading import Thread

from bot.errors import UsageError
from bot.runtime.disk import write_whole

LONGEST_LINE = 1000
MOST_SKIPPED = 250_000_000
CHUNK = 65_536


class LineTooLongError(ValueError):
    def __init__(self) -> None:
        super().__init__(f"the line is longer than {LONGEST_LINE} characters")


class LineReader:
    """Gives the next line of stdin, or None at its end.

    An overlong line is refused as soon as it passes the limit, and its rest is skipped later.
    """

    def __init__(self) -> None:
        self._mid_line = False

    def __call__(self) -> str | None:
        if self._mid_line:
            self._skip_rest()
        line = sys.stdin.readline(LONGEST_LINE + 1)
        self._mid_line = len(line.rstrip("\n")) > LONGEST_LINE
        if self._mid_line:
            raise LineTooLongError
        return line.strip("\ufeff \t\r\n") if line else None

    def _skip_rest(self) -> None:
        for _ in range(MOST_SKIPPED // CHUNK):
            if sys.stdin.readline(CHUNK)[-1:] in ("", "\n"):
                return
        raise UsageError(f"the input has no line end; a line may have {LONGEST_LINE} characters")


read_line = LineReader()


def confirmed(question: str) -> bool:
    print(question, "Type yes to go on: ", end="", file=sys.stderr, flush=True)
    try:
        return (read_line() or "").lower() in ("y", "yes")
    except ValueError:
        return False


def save_picture(path: Path, png: bytes) -> None:
    try:
        if path.is_file() and path.suffix.lower() not in (".png", ".gif"):
            with path.open("rb") as file:
                if file.read(4) not in (b"", b"\x89PNG", b"GIF8"):
                    raise UsageError(f"{path} is not a picture, and was left as it is")
        write_whole(path, png)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
    print(f"Drew {path}", file=sys.stderr)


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
