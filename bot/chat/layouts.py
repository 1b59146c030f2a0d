"""The one look of every message: a card, with buttons whose ids say all that a click needs."""

import re
from collections.abc import Sequence
from enum import IntEnum
from itertools import groupby
from typing import Any, NamedTuple

from discord import ButtonStyle, ComponentType, MediaGalleryItem, ui

# As Discord's JSON. Building discord.py's objects for a board would slow every click.
Button = dict[str, Any]
Layout = ui.LayoutView
# A line of text, a row of buttons, or any other component.
Part = str | Sequence[Button] | ui.Item[Any]

TEXT, ROW = ComponentType.text_display.value, ComponentType.action_row.value
CONTAINER = ComponentType.container.value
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
    label: str, key: ButtonId | str, style: ButtonStyle = ButtonStyle.grey, disabled: bool = False
) -> Button:
    return {
        "type": ComponentType.button.value,
        "style": style.value,
        "label": label,
        "custom_id": str(key),
        "disabled": disabled,
    }


def picture(name: str, alt_text: str) -> Part:
    """Shows the file `name`, which is uploaded with the message."""
    return ui.MediaGallery(MediaGalleryItem(f"attachment://{name}", description=alt_text))


class _Card(Layout):
    """A view of ready JSON. Clicks are routed by id, so discord.py need not keep it."""

    def __init__(self, box: dict[str, Any]) -> None:
        super().__init__(timeout=None)
        self._box = box
        self.stop()

    def to_components(self) -> list[dict[str, Any]]:
        return [self._box]

    def has_components_v2(self) -> bool:
        return True


def card(*parts: Part, accent: Accent = Accent.PLAIN) -> Layout:
    """Lines that follow each other share a component. Empty parts are left out."""
    inside: list[dict[str, Any]] = []
    for is_text, run in groupby(filter(None, parts), lambda part: isinstance(part, str)):
        if is_text:
            inside.append({"type": TEXT, "content": "\n".join(map(str, run))})
        else:
            inside += (
                p.to_component_dict() if isinstance(p, ui.Item) else {"type": ROW, "components": p}
                for p in run
            )
    return _Card({"type": CONTAINER, "accent_color": accent.value, "components": inside})
