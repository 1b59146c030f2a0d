"""Button ids. A button's id holds all that a click needs, so buttons outlive the process."""

import re
from typing import NamedTuple

SHAPE = re.compile(r"ttt:([a-z]{1,12}):([0-9a-z/]{0,60}):([0-9]{1,9}):([0-9]{1,2})")


class ButtonId(NamedTuple):
    """For a move: the game's id, the revision that the player saw, and the cell."""

    action: str
    subject: str = ""
    step: int = 0
    cell: int = 0

    def __str__(self) -> str:
        return f"ttt:{self.action}:{self.subject}:{self.step}:{self.cell}"


def parse_button(text: str) -> ButtonId | None:
    match = SHAPE.fullmatch(text)
    return ButtonId(match[1], match[2], int(match[3]), int(match[4])) if match else None
