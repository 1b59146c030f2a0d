"""Reading lines and writing files, for the commands."""

import sys
from pathlib import Path

from bot.errors import UsageError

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


def save_picture(path: Path, png: bytes) -> None:
    try:
        path.write_bytes(png)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
    print(f"Drew {path}", file=sys.stderr)
