"""Reading lines and writing files, for the commands."""

import sys
from pathlib import Path

from bot.errors import UsageError

LONGEST_LINE = 1000


class LineTooLongError(ValueError):
    def __init__(self) -> None:
        super().__init__(f"the line is longer than {LONGEST_LINE} characters")


def read_line() -> str | None:
    """The next line of stdin, or None at its end. An overlong one is skipped, not held."""
    line = sys.stdin.readline(LONGEST_LINE + 1)
    if len(line.rstrip("\n")) > LONGEST_LINE:
        while line and not line.endswith("\n"):
            line = sys.stdin.readline(65_536)
        raise LineTooLongError
    return line.strip("\ufeff \t\r\n") if line else None


def save_picture(path: Path, png: bytes) -> None:
    try:
        path.write_bytes(png)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
    print(f"Drew {path}", file=sys.stderr)
