"""Reading JSON values from a stream of any length: one a line, or all in one array."""

import json
import re
from collections.abc import Iterator
from typing import IO

LONGEST_VALUE = 65_536
TOO_LONG = f"longer than {LONGEST_VALUE} characters"
# What may stand between two values, as far as the end of a line.
GAP = re.compile(r"[ \t\r,\[\]\ufeff\x1a]*\n?")


class JsonStream:
    """Iterating raises `ValueError` at a fault. `line` is where the latest value began."""

    def __init__(self, file: IO[str]) -> None:
        self.line = 1
        self._file = file
        self._text, self._at = "", 0

    def __iter__(self) -> Iterator[object]:
        while self._read_ahead():
            gap = GAP.match(self._text, self._at)
            if gap and gap.group():
                self._advance_to(self._within_limit(gap.end()))
            else:
                value, end = self._decode()
                yield value
                self._advance_to(end)

    def _read_ahead(self) -> bool:
        """Holds more than the longest value, unless the stream ends. False if nothing is left."""
        if len(self._text) - self._at <= LONGEST_VALUE:
            self._text = self._text[self._at :] + self._file.read(LONGEST_VALUE + 1)
            self._at = 0
        return bool(self._text)

    def _decode(self) -> tuple[object, int]:
        try:
            value, end = json.JSONDecoder().raw_decode(self._text, self._at)
        except (ValueError, RecursionError) as error:
            cut_short = len(self._text[self._at :].partition("\n")[0]) > LONGEST_VALUE
            cause = f"not JSON ({getattr(error, 'msg', 'too large').removesuffix(' at')})"
            raise ValueError(f"{cause}, or {TOO_LONG}" if cut_short else cause) from None
        if "\ufffd" in self._text[self._at : end]:
            raise ValueError("unreadable characters; save the file as UTF-8")
        return value, self._within_limit(end)

    def _within_limit(self, end: int) -> int:
        if end - self._at > LONGEST_VALUE:
            raise ValueError(TOO_LONG)
        return end

    def _advance_to(self, end: int) -> None:
        self.line += self._text.count("\n", self._at, end)
        self._at = end
