"""The one look of every message: a card, with buttons whose ids say all that a click needs."""

import re
from collections.abc import Sequence
from enum import IntEnum
from itertools import groupby
from typing import Any, NamedTuple

from discord import ButtonStyle, MediaGalleryItem, ui

Layout = ui.LayoutView
Button = ui.Button[Layout]
# A line of text, a row of buttons, or any other component.
Part = str | Sequence[Button] | ui.Item[Any]

SHAPE = re.compile(r"ttt:([a-z]{1,12}):([0-9a-z/]{0,60}):([0-9]{1,9}):([0-9]{1,2})")


class Accent(IntEnum):
    """The colour of a card's edge."""

    PLAIN = 0x5865F2  # something to read, or a move to make
    GOOD = 0x23A55A  # won, solved, done
    BAD = 0xDA373C  # lost, wrong, refused
    QUIET = 0x949BA4  # drawn, or over without a result
    GOLD = 0xF0B232  # rankings, events and challenges


class ButtonId(NamedTuple):
    """All that a click needs, so that buttons outlive the process.

    For a move: the game's id, the revision that the player saw, and the cell.
    """

    action: str
    subject: str = ""
    step: int = 0
    cell: int = 0

    def __str__(self) -> str:
        return f"ttt:{self.action}:{self.subject}:{self.step}:{self.cell}"


def parse_button(text: str) -> ButtonId | None:
    match = SHAPE.fullmatch(text)
    return ButtonId(match[1], match[2], int(match[3]), int(match[4])) if match else None


def button(
    label: str | None,
    key: ButtonId | str,
    style: ButtonStyle = ButtonStyle.grey,
    disabled: bool = False,
    emoji: str | None = None,
) -> Button:
    return ui.Button(label=label, custom_id=str(key), style=style, disabled=disabled, emoji=emoji)


def picture(name: str, alt_text: str) -> Part:
    """Shows the file `name`, which is uploaded with the message."""
    return ui.MediaGallery(MediaGalleryItem(f"attachment://{name}", description=alt_text))


def card(*parts: Part, accent: Accent = Accent.PLAIN) -> Layout:
    """A message of these parts. Adjacent lines share a component, and empty parts are left out."""
    box = ui.Container[Layout](accent_colour=accent.value)
    present = [part for part in parts if part]
    for is_text, adjacent in groupby(present, lambda part: isinstance(part, str)):
        if is_text:
            box.add_item(ui.TextDisplay("\n".join(map(str, adjacent))))
        else:
            for part in adjacent:
                box.add_item(part if isinstance(part, ui.Item) else ui.ActionRow(*part))
    layout = Layout(timeout=None).add_item(box)
    layout.stop()  # clicks are routed by id, so discord.py need not keep it
    return layout
