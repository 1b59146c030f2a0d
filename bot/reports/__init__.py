"""What the bot says about games, players and itself. Both front ends use these."""

from collections.abc import Callable
from typing import NamedTuple


class Illustrated(NamedTuple):
    """`draw` returns a PNG. It is slow, and can be sent to another process."""

    text: str
    alt_text: str
    draw: Callable[[], bytes]
